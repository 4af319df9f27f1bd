"""This used to put a project's tags in order, whatever they were called."""

from packaging.version import parse

tags = ["1.10", "nightly", "1.2"]
print(sorted(tags, key=parse))
