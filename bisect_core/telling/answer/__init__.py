"""The sentences of a hunt's answer, with one module for each kind of finding."""
