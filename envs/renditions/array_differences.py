"""Finds where two sets of arrays or two pictures differ."""

import io
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from bisect_core.evidence.file_differences import (
    MOST_MISMATCHES,
    Address,
    Aspect,
    ContentDifference,
    Mismatch,
    NumericGap,
    Pictures,
    Telltale,
    Unit,
)
from bisect_core.telling.notes import rendition_notes
from envs.renditions.array_files import Arrays, index_of, is_numeric, shape_text
from envs.renditions.image_files import Pixels, size_text
from envs.renditions.summaries import shortened

_MARK_COLOUR = np.array([230, 0, 90])
_FAINTEST_MARK = 0.35  # so that a change by one shade can be seen
_BACKDROP_STRENGTH = 0.15
_OPACITY = 3  # the channel


@dataclass
class _Found:
    differing: int = 0
    total: int = 0
    outlines: list[Mismatch] = field(default_factory=list)  # shapes and types, which come first
    values: list[tuple[float, Mismatch, Telltale]] = field(default_factory=list)  # with their distances
    telltales: list[Telltale] = field(default_factory=list)
    gaps: list[NumericGap] = field(default_factory=list)


def compare_arrays(good: Arrays, bad: Arrays, again: Arrays) -> ContentDifference:
    """`again` is from another run of the good side. What differs there is left out, unless that is all."""
    everything = _search(good, bad, good)
    steady = _search(good, bad, again)
    has_steady = bool(steady.differing or steady.outlines)
    found = steady if has_steady else everything
    values = sorted(found.values, key=lambda value: -value[0])[:MOST_MISMATCHES]
    telltales = found.telltales + [telltale for _, _, telltale in values]
    return ContentDifference(
        unit=Unit.VALUE,
        differing=found.differing,
        total=found.total,
        mismatches=(*found.outlines, *(mismatch for _, mismatch, _ in values)),
        gap=max(found.gaps, key=lambda gap: gap.size, default=None),
        telltale=next(iter(telltales), None),
        omits_noise=has_steady and steady.differing < everything.differing,
        is_only_noise=not has_steady and everything.differing > 0,
    )


def compare_pictures(good: list[Pixels], bad: list[Pixels], again: list[Pixels]) -> ContentDifference:
    """Compare the first frame that differs."""
    shared = range(min(len(good), len(bad)))
    frame = next((one for one in shared if not np.array_equal(good[one], bad[one])), 0)
    before = good[frame]
    after = bad[frame]
    distances = _pixel_distances(before, after)
    steady = distances
    if frame < len(again) and again[frame].shape == before.shape == after.shape:
        steady = np.where(_pixel_distances(before, again[frame]) > 0, 0, distances)

    mismatches = []
    telltale = None
    if len(good) != len(bad):
        mismatches.append(Mismatch("frames", str(len(good)), str(len(bad))))
    if before.shape[:2] != after.shape[:2]:
        mismatches.append(Mismatch("size", size_text(before), size_text(after)))
        telltale = Telltale(Aspect.SHAPE, (frame,), before.shape[1::-1], after.shape[1::-1])
    elif distances.any() and before.shape == after.shape:
        y, x = index_of(distances, int((steady if steady.any() else distances).argmax()))
        mismatches.append(Mismatch(f"pixel ({x}, {y})", _colour(before[y, x]), _colour(after[y, x])))
        telltale = _pixel_telltale((frame, x, y), before[y, x], after[y, x])
    return ContentDifference(
        unit=Unit.PIXEL,
        differing=int(np.count_nonzero(distances)),
        total=distances.size,
        mismatches=tuple(mismatches),
        telltale=telltale,
        pictures=Pictures(_png(_visible(before)), _png(_visible(after)), _png(_marked(before, distances))),
        is_only_noise=bool(distances.any() and not steady.any()),
    )


def _search(good: Arrays, bad: Arrays, again: Arrays) -> _Found:
    found = _Found()
    for name in good | bad:
        before = good.get(name)
        after = bad.get(name)
        if before is None or after is None or before.shape != after.shape:
            found.outlines.append(Mismatch(rendition_notes.shape_of(name), _shape(before), _shape(after)))
            if before is not None:
                found.telltales.append(Telltale(Aspect.SHAPE, (name,), before.shape, None))
            continue
        if before.dtype.name != after.dtype.name:
            found.outlines.append(
                Mismatch(rendition_notes.dtype_of(name), before.dtype.name, after.dtype.name)
            )
            found.telltales.append(Telltale(Aspect.DTYPE, (name,), before.dtype.name, after.dtype.name))
        _add_values(found, name, before, after, again.get(name, before))
    return found


def _add_values(found: _Found, name: str, good: NDArray[Any], bad: NDArray[Any], again: NDArray[Any]) -> None:
    differs = _unequal(good, bad)
    if again.shape == good.shape:
        differs &= ~_unequal(good, again)
    places = np.flatnonzero(differs)
    found.total += good.size
    found.differing += len(places)

    before = good.reshape(-1)[places]
    after = bad.reshape(-1)[places]
    distances = np.full(len(places), np.inf)
    if is_numeric(good) and is_numeric(bad):
        wide = np.result_type(good, bad, np.float64)
        with np.errstate(all="ignore"):
            distances = np.abs(after.astype(wide) - before.astype(wide))
        distances[np.isnan(distances)] = np.inf

    def label(one: int) -> str:
        return f"{name}{index_of(good, places[one])}"

    for one in np.argsort(-distances, kind="stable")[:MOST_MISMATCHES]:
        mismatch = Mismatch(label(one), shortened(str(before[one])), shortened(str(after[one])))
        address: Address = (name, *index_of(good, places[one]))
        telltale = Telltale(Aspect.VALUE, address, before[one].item(), after[one].item())
        found.values.append((float(distances[one]), mismatch, telltale))
    is_finite = np.isfinite(distances)
    if is_finite.any() and np.isrealobj(before) and np.isrealobj(after):
        widest = int(np.where(is_finite, distances, -1).argmax())
        found.gaps.append(NumericGap(label(widest), float(before[widest]), float(after[widest])))


def _unequal(first: NDArray[Any], second: NDArray[Any]) -> NDArray[np.bool_]:
    """Two NaNs count as equal."""
    both_missing = (first != first) & (second != second)
    return np.asarray((first != second) & ~both_missing)


def _shape(array: NDArray[Any] | None) -> str | None:
    return None if array is None else shape_text(array)


def _pixel_distances(good: Pixels, bad: Pixels) -> NDArray[np.float32]:
    """Return the largest gap among each pixel's channels. One that a picture lacks is as far as can be."""
    if good.dtype != bad.dtype:
        good = _visible(good)
        bad = _visible(bad)
    height, width = np.minimum(good.shape[:2], bad.shape[:2])
    before = good[:height, :width]
    after = bad[:height, :width]
    distances = np.full(np.maximum(good.shape[:2], bad.shape[:2]), 255, dtype=np.float32)
    distances[:height, :width] = np.nan_to_num(np.maximum(before, after) - np.minimum(before, after)).max(
        axis=2
    )
    return distances


def _pixel_telltale(place: tuple[int, int, int], good: Pixels, bad: Pixels) -> Telltale:
    if good.dtype != np.uint8:
        return Telltale(Aspect.VALUE, place, good.item(), bad.item())
    channel = int(np.abs(good.astype(int) - bad).argmax())
    if good[_OPACITY] != bad[_OPACITY]:
        channel = _OPACITY
    return Telltale(Aspect.VALUE, (*place, channel), good[channel].item(), bad[channel].item())


def _colour(pixel: Pixels) -> str:
    if pixel.dtype != np.uint8:
        return str(pixel.item())
    return "#" + pixel.tobytes().hex().removesuffix("ff")


def _visible(pixels: Pixels) -> Pixels:
    """Return RGBA bytes. A deeper grey is stretched from black to white."""
    if pixels.dtype == np.uint8:
        return pixels
    finite = np.nan_to_num(pixels[..., 0], posinf=0, neginf=0)
    grey = (finite - finite.min()) / (np.ptp(finite) or 1) * 255
    return np.array(Image.fromarray(grey.astype(np.uint8)).convert("RGBA"))


def _marked(good: Pixels, distances: NDArray[np.float32]) -> Pixels:
    """Draw the pixels that differ over a faint copy of the good picture, the stronger the more they do."""
    grey, opacity = np.moveaxis(np.asarray(Image.fromarray(_visible(good)).convert("LA"), np.float32), 2, 0)
    picture = np.full((*distances.shape, 3), 255, dtype=np.uint8)
    faint = 255 - (255 - grey) * opacity / 255 * _BACKDROP_STRENGTH
    picture[: good.shape[0], : good.shape[1]] = faint[..., np.newaxis]
    differs = distances > 0
    strength = _FAINTEST_MARK + (1 - _FAINTEST_MARK) * distances[differs] / (distances.max() or 1)
    picture[differs] = 255 - strength[:, np.newaxis] * (255 - _MARK_COLOUR)
    return picture


def _png(pixels: Pixels) -> bytes:
    data = io.BytesIO()
    Image.fromarray(pixels).save(data, "PNG", compress_level=1)
    return data.getvalue()
