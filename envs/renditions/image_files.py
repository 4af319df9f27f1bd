"""Pictures, by their pixels."""

import math
import warnings
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageSequence

from envs.renditions.summaries import SUMMARY_WIDTH, blocks, checksum, sums

Pixels = NDArray[Any]  # rows × columns × RGBA bytes, or rows × columns × one deeper grey

_MOST_PIXELS = 64_000_000
# Pillow would hand some other formats to outside programs.
_IMAGE_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP", "PPM", "ICO")
_CHANNEL_NAMES = ("red", "green", "blue", "opacity")
_MOST_TILES_A_SIDE = 8


def read_frames(stream: IO[bytes]) -> list[Pixels]:
    frames = []
    pixel_count = 0
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(stream, formats=_IMAGE_FORMATS) as image:
            for frame in ImageSequence.Iterator(image):
                pixel_count += frame.width * frame.height
                if pixel_count > _MOST_PIXELS:
                    raise MemoryError
                frames.append(_pixels(frame))
    except Image.DecompressionBombError:
        raise MemoryError from None
    return frames


def size_text(pixels: Pixels) -> str:
    return f"{pixels.shape[1]}×{pixels.shape[0]}"


def image_lines(frames: list[Pixels], room: int) -> Iterator[str]:
    yield f"size {size_text(frames[0])}"
    yield f"frames {len(frames)}"
    for number, pixels in enumerate(frames, start=1):
        prefix = f"frame {number}: " if number > 1 else ""
        for line in _frame_lines(pixels, room // len(frames)):
            yield prefix + line


def _frame_lines(pixels: Pixels, room: int) -> Iterator[str]:
    if pixels.dtype == np.uint8:
        colours = np.sort(pixels.view(np.uint32), axis=None)
        yield f"colours {np.count_nonzero(np.diff(colours)) + 1}"
        for channel, name in enumerate(_CHANNEL_NAMES):
            yield f"mean {name} {pixels[..., channel].mean():.2f}"

    tiles_a_side = min(math.isqrt(room // SUMMARY_WIDTH), _MOST_TILES_A_SIDE)
    for rows in blocks(pixels.shape[0], tiles_a_side):
        for columns in blocks(pixels.shape[1], tiles_a_side):
            span = f"({columns.start}, {rows.start}) to ({columns.stop - 1}, {rows.stop - 1})"
            yield f"pixels {span}: {_tile_summary(pixels[rows, columns])}"


def _tile_summary(tile: Pixels) -> str:
    if tile.dtype != np.uint8:
        return sums(tile.reshape(-1))
    return f"mean {tile[..., :3].mean():.2f}, {checksum(tile.tobytes())}"


def _pixels(frame: Image.Image) -> Pixels:
    """A palette is only a way to store colours, so every picture of 8 bits becomes RGBA."""
    if frame.mode.startswith(("I", "F")):
        return np.asarray(frame, dtype=np.float64)[..., np.newaxis]
    pixels = np.array(frame.convert("RGBA"))
    # Encoders are free to change the colour of a pixel that cannot be seen.
    pixels[pixels[..., 3] == 0] = 0
    return pixels
