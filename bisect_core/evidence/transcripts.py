"""A run's output, as it is shown to people."""

import re

from bisect_core.model.runs import Observation

_FOLDER_NAMES = ("<env>", "<python>/lib/python3", "<tmp>")


def transcript(seen: Observation) -> str:
    """Both streams of a run."""
    text = "\n".join(stream.rstrip("\n") for stream in (seen.stdout, seen.stderr) if stream)
    return shortened(text, seen)


def shortened(text: str, seen: Observation) -> str:
    """Without colour codes, and with short names for the folders that are ours."""
    for folder, name in zip(seen.folders, _FOLDER_NAMES, strict=False):
        text = text.replace(folder, name)
    text = re.sub(r"<env>[/\\]venv\S*?site-packages", "<site-packages>", text)
    text = re.sub(r"(?<![^\s\"])[^\s\"]*[/\\]firstbad-\w+[/\\]script[/\\]", "", text)  # a copy of the script
    return re.sub(r"\x1b\[[\d;]*[A-Za-z]|\0", "", text)
