"""Angular bins."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from wtheta.errors import InputError

MAX_BINS = 500


@dataclass(frozen=True)
class Bins:
    """Bins of great-circle separation, in arcmin. Each holds its lower edge.

    `Bins(3, 300, 30)` are logarithmic. See also `linear` and `from_edges`.
    """

    min: float
    max: float
    count: int
    given: Sequence[float] | None = None
    """Every edge, unless they are logarithmic."""

    def __post_init__(self) -> None:
        if not (0 < self.min < self.max <= 180 * 60 and 1 <= self.count <= MAX_BINS):
            raise InputError(
                f"Cannot make {self.count} bins from {self.min:g}′ to {self.max:g}′. "
                f"Give 0 < minimum < maximum ≤ 10800 arcmin, and 1 to {MAX_BINS} bins."
            )
        if self.given is not None:
            object.__setattr__(self, "given", tuple(map(float, self.given)))

    @classmethod
    def linear(cls, low: float, high: float, count: int) -> Self:
        """Of equal width."""
        return cls.from_edges(np.linspace(low, high, cls(low, high, count).count + 1).tolist())

    @classmethod
    def from_edges(cls, edges: Sequence[float]) -> Self:
        """Between any increasing angles."""
        if np.ndim(edges) != 1 or len(edges) < 2 or not (np.diff(edges) > 0).all():
            raise InputError("Give two or more bin edges in arcmin, each larger than the last.")
        return cls(float(edges[0]), float(edges[-1]), len(edges) - 1, edges)

    @property
    def edges(self) -> np.ndarray:
        if self.given is not None:
            return np.array(self.given)
        return np.geomspace(self.min, self.max, self.count + 1)

    @property
    def centres(self) -> np.ndarray:
        """The geometric mean of each bin's edges; for bins of equal width, the plain mean."""
        low, high = self.edges[:-1], self.edges[1:]
        even = self.given is not None and np.allclose(high - low, high[0] - low[0], atol=0)
        return (low + high) / 2 if even else np.sqrt(low * high)

    def between(self, low: float, high: float) -> np.ndarray:
        """Whether each bin's centre lies in a range."""
        return (self.centres > low) & (self.centres < high)

    @property
    def judged(self) -> np.ndarray:
        """The bins over which corrections are judged: J21's 7–100′, or all if none lies there."""
        inside = self.between(7, 100)
        return inside if inside.any() else ~inside
