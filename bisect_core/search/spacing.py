"""Where to look while there is no belief to go by."""

from itertools import pairwise


def strides(start: int, floor: int) -> list[int]:
    """Positions before `start`, ever further apart, down to `floor`."""
    places, stride = list[int](), 1
    while start > floor:
        start, stride = max(start - stride, floor), stride * 2
        places.append(start)
    return places


def spread(low: int, high: int, most: int) -> list[int]:
    """Positions between two others, each in the middle of the widest gap so far."""
    edges, places = [low, high], list[int]()
    while len(places) < min(most, high - low - 1):
        before, after = max(pairwise(edges), key=lambda gap: (gap[1] - gap[0], gap))
        places.append((before + after) // 2)
        edges = sorted([*edges, places[-1]])
    return places
