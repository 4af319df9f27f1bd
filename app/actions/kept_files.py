"""The files that a hunt's runs wrote: lists them, compares those of the two sides, and saves them."""

import logging
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from app.hunt.saved_hunts import Hunt
from bisect_core.evidence.file_differences import FileDifference
from bisect_core.findings.signs import Edit, PrintsOther
from bisect_core.model.written_files import ListedFile, WrittenFile, portable_path
from bisect_core.telling.problems import report_problems
from bisect_core.telling.run_words import History
from bisect_core.viewing.view import Side, View
from envs.renditions import content_comparison

logger = logging.getLogger(__name__)

_MOST_COMPARED_FILES = 20
_RUNS_SEARCHED_FOR_NOISE = 10


def listed(hunt: Hunt, history: History) -> list[ListedFile]:
    """Return each version of each file that these runs wrote, the latest first."""
    runs = [run for _, runs_of_a_build in history for run in runs_of_a_build]
    writers: dict[WrittenFile, list[int]] = {}
    for number, run in reversed(list(enumerate(runs, start=1))):
        for file in run.load().files:
            writers.setdefault(replace(file, rendition=""), []).insert(0, number)
    files = [ListedFile(file, tuple(numbers), hunt.keeps(file)) for file, numbers in writers.items()]
    return sorted(files, key=lambda one: one.file.path)


def differences(hunt: Hunt, view: View, *, only_the_symptom: bool = False) -> list[FileDifference]:
    """Compare the files of the two sides. The symptom's comes first."""
    if not view.sides:
        return []
    good, bad = ({file.path: file for file in side.seen.files} for side in view.sides)
    symptom_path, edit = _file_symptom(view)
    paths = [path for path in good | bad if path == symptom_path]
    if not only_the_symptom:
        paths += [
            path for path in good | bad if path != symptom_path and _differ(good.get(path), bad.get(path))
        ]
    if not paths:
        return []

    repeats = _repeats(hunt, view.sides[0])
    found = []
    for path in paths[:_MOST_COMPARED_FILES]:
        others = [files.get(path) for files in repeats]
        difference = _difference(
            hunt, (good.get(path), bad.get(path)), others, edit if path == symptom_path else None
        )
        if difference.is_symptom or not _is_noise(difference):
            found.append(difference)
    return found


def save(hunt: Hunt, candidate: str | None, folder: Path) -> int:
    """Save the files of one candidate, or else those of both sides. Return how many there are."""
    if candidate:
        return _save_all(_candidates_contents(hunt, hunt.label(candidate)), folder)
    return _save_all(_sides_contents(hunt), folder)


def symptom_contents(difference: FileDifference) -> dict[str, bytes]:
    """Return one file of each side, and the picture of their difference, by the names to save them under."""
    contents = _difference_picture(difference)
    for name, file in (("good", difference.good), ("bad", difference.bad)):
        if file:
            contents |= _named_contents(name, [file])
    return contents


def _candidates_contents(hunt: Hunt, label: str) -> dict[str, bytes]:
    """Return the latest version of each file under its own path, and earlier ones under `run-N`."""
    contents: dict[str, bytes] = {}
    for one in listed(hunt, hunt.history(label)):
        content = hunt.with_content(one.file).content
        if content is None:
            continue
        name = portable_path(one.file.path)
        if name in contents:
            name = f"run-{one.runs[-1]}/{name}"
        contents[name] = content
    return contents


def _sides_contents(hunt: Hunt) -> dict[str, bytes]:
    """Return all that the two sides wrote, under `good` and `bad`, and the pictures of what differs."""
    view = hunt.view()
    contents: dict[str, bytes] = {}
    for name, side in zip(("good", "bad"), view.sides or (), strict=False):
        contents |= _named_contents(name, map(hunt.with_content, side.seen.files))
    for difference in differences(hunt, view):
        contents |= _difference_picture(difference)
    return contents


def _named_contents(folder: str, files: Iterable[WrittenFile]) -> dict[str, bytes]:
    return {
        f"{folder}/{portable_path(file.path)}": file.content for file in files if file.content is not None
    }


def _difference_picture(difference: FileDifference) -> dict[str, bytes]:
    """Return the picture of a difference by its name, or nothing if the files are no pictures."""
    if not (difference.content and difference.content.pictures):
        return {}
    name = re.sub(r"(\.png)?$", ".png", portable_path(difference.path), count=1)
    return {f"difference/{name}": difference.content.pictures.difference}


def _file_symptom(view: View) -> tuple[str | None, Edit | None]:
    sign = view.sign
    if isinstance(sign, PrintsOther) and sign.key.startswith("file:"):
        return sign.key.removeprefix("file:"), sign.edit
    return None, None


def _differ(good: WrittenFile | None, bad: WrittenFile | None) -> bool:
    if good and bad and good.rendition == bad.rendition:
        return False
    return any(file.is_a_result for file in (good, bad) if file)


def _repeats(hunt: Hunt, side: Side) -> list[dict[str, WrittenFile]]:
    """Return the files of the side's latest runs that ended as its typical one did."""
    runs = hunt.log.usual_runs(side.build.recipe)[-_RUNS_SEARCHED_FOR_NOISE:]
    observations = [run.load() for run in reversed(runs)]
    alike = [seen for seen in observations if seen.exit_status == side.seen.exit_status]
    return [{file.path: file for file in seen.files} for seen in alike]


def _difference(
    hunt: Hunt,
    sides: tuple[WrittenFile | None, WrittenFile | None],
    repeats: list[WrittenFile | None],
    edit: Edit | None,
) -> FileDifference:
    good, bad = (file and hunt.with_content(file) for file in sides)
    path = next(file.path for file in sides if file)
    is_symptom = edit is not None
    content = None
    if good and bad:
        again = next((file for file in repeats if file and file.rendition != good.rendition), good)
        content = content_comparison.compare(good, bad, hunt.with_content(again), edit)
    is_steady = all(file == good for file in repeats)
    return FileDifference(
        path=path, good=good, bad=bad, is_symptom=is_symptom, is_steady=is_steady, content=content
    )


def _is_noise(difference: FileDifference) -> bool:
    if difference.content:
        return difference.content.is_only_noise
    return not difference.is_steady


def _save_all(contents: Mapping[str, bytes], folder: Path) -> int:
    """Write all of the files, or none if one would replace another. Return how many there are."""
    if not contents:
        raise report_problems.no_files_kept()
    try:
        for name, content in contents.items():
            _refuse_to_replace(folder, name, content)
        logger.info("Saving %d files in %s", len(contents), folder)
        for name, content in contents.items():
            path = folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if not path.exists():
                path.write_bytes(content)
    except OSError as error:
        raise report_problems.cannot_save_files(str(folder), error.strerror) from None
    return len(contents)


def _refuse_to_replace(folder: Path, name: str, content: bytes) -> None:
    path = folder / name
    leads_outside = not path.resolve().is_relative_to(folder.resolve())
    is_taken = path.exists() and not (path.is_file() and path.read_bytes() == content)
    if leads_outside or is_taken:
        raise report_problems.file_in_the_way(str(path))
