"""Angular bins."""

from dataclasses import dataclass

import numpy as np

from wtheta.errors import InputError

MAX_BINS = 500


@dataclass(frozen=True)
class Bins:
    """Logarithmic bins of great-circle separation, in arcmin. Each holds its lower edge."""

    min: float
    max: float
    count: int

    def __post_init__(self) -> None:
        if not (0 < self.min < self.max <= 180 * 60 and 1 <= self.count <= MAX_BINS):
            raise InputError(
                f"Cannot make {self.count} bins from {self.min:g}′ to {self.max:g}′. "
                f"Give 0 < minimum < maximum ≤ 10800 arcmin, and 1 to {MAX_BINS} bins."
            )

    @property
    def edges(self) -> np.ndarray:
        return np.geomspace(self.min, self.max, self.count + 1)

    @property
    def centres(self) -> np.ndarray:
        """The geometric mean of each bin's edges."""
        return np.sqrt(self.edges[:-1] * self.edges[1:])

    def between(self, low: float, high: float) -> np.ndarray:
        """Whether each bin's centre lies in a range."""
        return (self.centres > low) & (self.centres < high)

    @property
    def judged(self) -> np.ndarray:
        """The bins over which corrections are judged: J21's 7–100′, or all if none lies there."""
        inside = self.between(7, 100)
        return inside if inside.any() else ~inside
