"""Opens a finished hunt of format 1, which saved its result and its log, but no conclusion.

The conclusion is worked out from those two alone. No stage is run, so no change to one can alter it.
"""
