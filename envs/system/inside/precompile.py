"""Compiles the sources that a file lists, one a line, at a low priority."""

import importlib.util
import os
import py_compile
import sys
import warnings


def main(listing: str) -> None:
    if sys.platform != "win32":
        os.nice(10)
    # A warning of the compiler is part of what a release does, so such a file is left to the run.
    warnings.simplefilter("error")
    with open(listing, "rb") as file:
        sources = [os.fsdecode(line) for line in file.read().splitlines()]
    for source in sources:
        if not os.path.exists(importlib.util.cache_from_source(source)):
            py_compile.compile(source)  # it only prints what does not compile


if __name__ == "__main__":
    main(sys.argv[1])
