"""Copied into every tested environment, whose interpreters (Python 3.6+) import it as they start.

Outside a run it does nothing. In a run it loads as little as it can, and leaves the rest until the script
imports the module that it concerns.
"""

import os

if os.environ.get("FIRSTBAD_OWN_MODULES"):
    from _firstbad import own_modules

    own_modules.start()

if os.environ.get("FIRSTBAD_REPORT"):
    from _firstbad import witness

    witness.start()
