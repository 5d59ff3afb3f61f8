"""Numbers that stand for "no value" in a map or a column."""

from collections.abc import Sequence
from itertools import product

import numpy as np

MOST_MARKERS = 3
"""At each end of the range."""
FAR, FAR_IF_USUAL = 3, 0.5
"""How far a marker lies from the other values, in units of their whole range."""
COMMON = 10
"""A marker that is not a round number is this many times as common as other values."""
HUGE = (2**15 - 1, 2**16 - 1, 2**31 - 1, 2**32 - 1)


def find_markers(values: np.ndarray) -> list[float]:
    """Repeated values that lie far from all others, such as 99 or −9999 in a depth map.

    Among whole numbers, which are flags or counts, only the usual markers are taken for any.
    """
    distinct, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    ends = sorted(product(range(MOST_MARKERS + 1), repeat=2), key=sum, reverse=True)
    for low, high in ends:
        rest = slice(low, max(low, len(distinct) - high))
        outer = [*range(low), *range(rest.stop, len(distinct))]
        others, typical = (
            distinct[rest].astype(float),
            np.median(counts[rest][::97] if rest.stop > low else 1),
        )
        if len(others) > 1 and all(
            counts[k] > 1 and _is_marker(float(distinct[k]), counts[k] / typical, others)
            for k in outer
        ):
            return [float(distinct[k]) for k in outer]
    return []


def is_marked(values: np.ndarray, markers: Sequence[float]) -> np.ndarray:
    """Compared in single precision, in which a header's number and a map's may differ."""
    with np.errstate(over="ignore"):
        return np.isin(values.astype(np.float32), np.array(markers, np.float32))


def _is_marker(value: float, commonness: float, others: np.ndarray) -> bool:
    least, most = others[0], others[-1]
    distance = max(least - value, value - most)
    usual = set(f"{abs(value):.0f}") == {"9"} or set(f"{abs(value):g}") <= set("9.")
    usual = (usual and abs(value) > 90) or abs(value) in HUGE or (value <= -1 and least >= 0)
    sampled = others[:: max(1, len(others) // 1000)]
    if (sampled == sampled.round()).all():
        return usual and distance > 2 * (most - least + 1)
    if usual and value == round(value):
        return distance > FAR_IF_USUAL * (most - least)
    is_round = np.isclose(float(f"{value:.3e}"), value, rtol=1e-7, atol=0) or abs(value) > 1e30
    return distance > FAR * (most - least) and bool(is_round or commonness > COMMON)
