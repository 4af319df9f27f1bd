"""Other causes than the searched package's code: the interpreter, an install, or another package."""
