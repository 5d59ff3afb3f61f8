"""The redshift bins of the synthetic survey like DES."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from wtheta.sky.redshifts import Redshifts

PHOTO_Z_SCATTER = 0.03


class LensBin(NamedTuple):
    low: float
    high: float
    density: float
    """Galaxies per arcmin²."""
    strength: float
    """The multiple of the survey's systematic that it suffers."""

    @property
    def redshifts(self) -> Redshifts:
        """The true n(z) of galaxies whose photometric redshifts fill the bin evenly."""
        width = PHOTO_Z_SCATTER * (1 + (self.low + self.high) / 2)
        z = np.linspace(self.low - 4 * width, self.high + 4 * width, 101)
        return Redshifts(z, ndtr((z - self.low) / width) - ndtr((z - self.high) / width))


BINS = {
    "1": LensBin(0.2, 0.4, 0.12, 0.4),
    "2": LensBin(0.4, 0.55, 0.1, 0.6),
    "3": LensBin(0.55, 0.7, 0.11, 0.8),
    "4": LensBin(0.7, 0.85, 0.15, 1),
    "5": LensBin(0.85, 1.0, 0.1, 1.2),
}
