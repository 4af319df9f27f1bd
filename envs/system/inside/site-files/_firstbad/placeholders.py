"""Stands in for the names that borrowed binaries lack, so that a commit can at least be imported.

A run that uses one is reported, and is no verdict, even if the error is caught.
"""

import sys

from _firstbad import witness

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import FrameType, ModuleType
    from typing import NoReturn
else:
    from _frozen_importlib import ModuleSpec

# getattr and hasattr are not among these, since code that uses them expects that a name may be missing.
READING_A_NAME = ("IMPORT_FROM", "LOAD_ATTR", "LOAD_METHOD")
USES = (
    "call bool len iter contains getitem setitem instancecheck int float index str format lt le gt ge neg "
    "add radd sub rsub mul rmul truediv rtruediv floordiv rfloordiv mod rmod and rand"
)


def use(placeholder: type, *_: object, **__: object) -> "NoReturn":
    witness.report("lacked " + placeholder.__name__)
    raise NotImplementedError("the borrowed binaries lack " + placeholder.__name__)


def is_the_packages(frame: "FrameType") -> bool:
    return frame.f_code.co_filename.startswith(witness.SITE)


class Placeholder(type):
    """A class, so that a module can derive from it or name it in an annotation."""

    __hash__ = type.__hash__

    def __eq__(cls, other: object) -> bool:
        if is_the_packages(sys._getframe(1)):
            use(cls)
        return cls is other

    def __getattr__(cls, name: str) -> object:
        if name.startswith("__") or not is_the_packages(sys._getframe(1)):
            raise AttributeError(name)
        use(cls)


for operation in USES.split():
    setattr(Placeholder, "__%s__" % operation, use)


def fill_in(module: "ModuleType") -> None:
    def missing(name: str) -> object:
        from opcode import opname

        caller = sys._getframe(1)
        is_read = opname[caller.f_code.co_code[caller.f_lasti]] in READING_A_NAME
        if name.startswith("__") or not (is_read and is_the_packages(caller)):
            raise AttributeError("module %r has no attribute %r" % (module.__name__, name))
        return Placeholder(module.__name__ + "." + name, (), {})

    vars(module).setdefault("__getattr__", missing)


class AbsentModules:
    """The last import hook. It makes the extension modules that only a build of the commit would have."""

    def __init__(self, names: "list[str]") -> None:
        self._names = names

    def find_spec(self, name: str, path: object = None, target: object = None) -> object:
        return ModuleSpec(name, self) if name in self._names else None  # type: ignore[arg-type]

    def create_module(self, spec: object) -> None:
        return None

    def exec_module(self, module: "ModuleType") -> None:
        fill_in(module)


def start(borrowed: "list[str]", absent: "list[str]") -> None:
    if not witness.REPORT:  # in a shell, nothing else is watched
        witness.ADAPTERS.clear()
        sys.meta_path.insert(0, witness.AfterImport())  # type: ignore[arg-type]
    witness.ADAPTERS.update(dict.fromkeys(borrowed, "placeholders.fill_in"))
    sys.meta_path.append(AbsentModules(absent))  # type: ignore[arg-type]
