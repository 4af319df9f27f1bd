"""Runs the saved copy of a script as if it lay where the original does (Python 3.6+).

usage: launcher.py COPY ORIGINAL FOLDER [ARG…]
"""

import sys
import types


def main() -> None:
    copy, original, folder = sys.argv[1:4]
    sys.argv[:4] = [original]
    sys.path[0] = folder

    script = types.ModuleType("__main__")
    script.__file__ = original
    vars(script)["__builtins__"] = __builtins__  # the module, where `exec` would put a dict
    # Python empties a module that nothing refers to, and this one is still running.
    sys.modules["_firstbad_launcher"] = sys.modules["__main__"]
    sys.modules["__main__"] = script

    try:
        with open(copy, encoding="utf-8") as source:
            exec(compile(source.read(), copy, "exec"), script.__dict__)
    except Exception as error:
        # Leave this file out of the traceback, which must read as the script's own.
        assert error.__traceback__
        below_us = error.__traceback__.tb_next
        sys.last_value = error.with_traceback(below_us)  # as Python does for an uncaught one
        sys.excepthook(type(error), error, below_us)
        sys.exit(1)


if __name__ == "__main__":
    main()
