"""Catalogue magnitudes, with their special values sorted out, as colours and errors."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from wtheta.errors import InputError
from wtheta.magnitudes import FAILURE, NON_DETECTION

UNMEASURED_VARIANCE = 1e6
"""In mag². So wide an error marginalises over a band, and links the colours on either side."""

PLAUSIBLE_LIMITS = (10, 40)


def as_floats(values: ArrayLike) -> np.ndarray:
    """A native float64 array with NaN for masked entries."""
    return np.asarray(np.ma.filled(np.ma.asarray(values, dtype=float), np.nan))


def is_magnitude(mag: np.ndarray) -> np.ndarray:
    """Whether each value is a measurement, and not 99, −99 or NaN."""
    return (mag > FAILURE) & (mag < NON_DETECTION)


@dataclass(frozen=True, eq=False)
class Photometry:
    """Magnitudes of shape (N, bands), from blue to red, and a total magnitude of shape (N,).

    - 99 is a non-detection. The band gives no colour; if its error holds the 1σ limiting
      magnitude, it is also an upper limit on the flux.
    - NaN is a band without data. It gives no colour and no limit.
    - −99 is a failed measurement. It makes the object unusable.
    """

    mag: np.ndarray
    mag_err: np.ndarray
    ref_mag: np.ndarray

    @classmethod
    def of(cls, mag: ArrayLike, mag_err: ArrayLike, ref_mag: ArrayLike) -> Self:
        """Convert arrays or table columns, and check their shapes."""
        m, error, ref = as_floats(mag), as_floats(mag_err), as_floats(ref_mag)
        if m.ndim != 2 or m.shape[1] < 2 or error.shape != m.shape or ref.shape != m.shape[:1]:
            raise InputError(
                "mag and mag_err must have shape (N, bands), with at least two bands, and ref_mag "
                f"shape (N,); got {m.shape}, {error.shape} and {ref.shape}."
            )
        return cls(m, error, ref)

    def __len__(self) -> int:
        return len(self.ref_mag)

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(self.mag[rows], self.mag_err[rows], self.ref_mag[rows])

    @property
    def measured(self) -> np.ndarray:
        """Whether each band has both a magnitude and an error."""
        return is_magnitude(self.mag) & (self.mag_err >= 0) & (self.mag_err < NON_DETECTION)

    @property
    def limited(self) -> np.ndarray:
        """Whether each band is a non-detection with a known limit."""
        low, high = PLAUSIBLE_LIMITS
        return (self.mag == NON_DETECTION) & (self.mag_err > low) & (self.mag_err < high)

    @property
    def dof(self) -> np.ndarray:
        """The number of measured colours."""
        return np.maximum(self.measured.sum(axis=1) - 1, 0)

    @property
    def usable(self) -> np.ndarray:
        """Whether each object has a colour, a total magnitude and no failure."""
        return (self.dof > 0) & is_magnitude(self.ref_mag) & ~(self.mag <= FAILURE).any(axis=1)

    @property
    def colours(self) -> np.ndarray:
        """Differences of neighbouring bands. Unmeasured bands hold a placeholder of no weight."""
        return -np.diff(np.where(self.measured, self.mag, self.ref_mag[:, None]), axis=1)

    def variances(self, error_scale: np.ndarray | float = 1.0) -> np.ndarray:
        """The variance of each band in mag², with the quoted errors scaled."""
        return np.where(self.measured, (self.mag_err * error_scale) ** 2, UNMEASURED_VARIANCE)
