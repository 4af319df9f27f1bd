"""A run's output, as it is shown to people."""

import re

from bisect_core.model.runs import Observation

_FOLDER_NAMES = ("<env>", "<python>/lib/python3", "<tmp>")  # in the order of `Observation.folders`
_SITE_PACKAGES = re.compile(r"<env>[/\\]venv\S*?site-packages")
_FOLDER_OF_A_COPIED_SCRIPT = re.compile(r"(?<![^\s\"])[^\s\"]*[/\\]firstbad-\w+[/\\]script[/\\]")
_TERMINAL_CODE = re.compile(r"\x1b\[[\d;]*[A-Za-z]|\0")


def transcript(seen: Observation) -> str:
    """Return both streams of a run as one text."""
    streams = [stream.rstrip("\n") for stream in (seen.stdout, seen.stderr) if stream]
    return shortened("\n".join(streams), seen)


def shortened(text: str, seen: Observation) -> str:
    """Return the text without colour codes, and with short names for the folders that are ours."""
    for folder, name in zip(seen.folders, _FOLDER_NAMES, strict=False):
        text = text.replace(folder, name)
    text = _SITE_PACKAGES.sub("<site-packages>", text)
    text = _FOLDER_OF_A_COPIED_SCRIPT.sub("", text)
    return _TERMINAL_CODE.sub("", text)
