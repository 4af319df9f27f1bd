"""Where to look while there is no belief to go by."""

from itertools import pairwise

MOST_SAMPLED = 16  # releases between two ends that are alike


def strides(start: int, floor: int) -> list[int]:
    """Return positions before `start`, ever further apart, down to `floor`."""
    places = []
    stride = 1
    while start > floor:
        start = max(start - stride, floor)
        places.append(start)
        stride *= 2
    return places


def spread(low: int, high: int, most: int) -> list[int]:
    """Return positions between two others, each in the middle of the widest gap so far."""
    edges = [low, high]
    places: list[int] = []
    while len(places) < min(most, high - low - 1):
        before, after = max(pairwise(edges), key=lambda gap: (gap[1] - gap[0], gap))
        places.append((before + after) // 2)
        edges = sorted([*edges, places[-1]])
    return places
