"""Tracers by their rank in area, which no unit, tail or outlier can change."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import ndtri

SCORES = np.linspace(-3.5, 3.5, 256, dtype=np.float32)
"""The normal score that each value of a byte stands for."""
TAIL = 2.8
"""The score beyond which a tracer's own values are clipped."""


class Ranked(NamedTuple):
    """One tracer in a byte for each pixel. Pixels with equal values stay equal."""

    codes: np.ndarray
    """Places in `SCORES`."""
    values: np.ndarray
    """The tracer's own value at each score."""
    standard: np.ndarray
    """The same, clipped, with mean 0 and variance 1 over the area."""

    @classmethod
    def of(cls, values: np.ndarray, areas: np.ndarray) -> Self:
        # Single precision joins values that differ only by the rounding of an average.
        distinct, index = np.unique(values.astype(np.float32), return_inverse=True)
        shares = np.bincount(index, areas) / areas.sum(dtype=float)
        scores = ndtri((np.cumsum(shares) - shares / 2).clip(1e-9, 1 - 1e-9))
        codes = np.interp(scores, SCORES, np.arange(len(SCORES))).round().astype(np.uint8)
        clipped = np.interp(SCORES.clip(-TAIL, TAIL), scores, distinct)
        weights = np.bincount(codes, shares, len(SCORES))
        clipped -= weights @ clipped
        standard = clipped / (np.sqrt(weights @ clipped**2) or 1)
        return cls(codes[index], np.interp(SCORES, scores, distinct), standard.astype(np.float32))

    def at(self, scores: np.ndarray) -> np.ndarray:
        """The tracer's own values at some scores."""
        return np.interp(scores, SCORES, self.values)

    def scores(self) -> np.ndarray:
        """In each pixel."""
        return SCORES.take(self.codes)

    def standardised(self) -> np.ndarray:
        """In each pixel."""
        return self.standard.take(self.codes)
