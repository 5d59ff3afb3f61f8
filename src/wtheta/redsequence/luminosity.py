"""The pivot magnitude of a passive galaxy, and luminosities relative to it."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import PchipInterpolator

from wtheta.errors import InputError
from wtheta.magnitudes import to_flux

# fmt: off
SDSS_R_PIVOT = (
    np.array([0.01, *np.linspace(0.05, 1, 20)]),
    np.array([11.47, 15.07, 16.67, 17.62, 18.34, 18.93, 19.41, 19.84, 20.27, 20.68, 21.14,
              21.51, 21.82, 22.16, 22.49, 22.68, 22.84, 23.05, 23.23, 23.43, 23.60]),
)
"""(z, m_pivot) in SDSS r, from redMaPPer's passive model with i = 17.85 at z = 0.2.

The first entry is ours: the second, moved by the distance modulus and a K-correction of z.
"""
# fmt: on


def pivot_curve(table: tuple[ArrayLike, ArrayLike]) -> PchipInterpolator:
    """m_pivot as a function of ln z, in which it is nearly straight; NaN outside the table."""
    z, mag = (np.asarray(column, dtype=float) for column in table)
    if not (
        z.ndim == 1
        and z.shape == mag.shape
        and len(z) > 1
        and np.isfinite([z, mag]).all()
        and (np.diff(z, prepend=0) > 0).all()
    ):
        raise InputError(
            "m_pivot must be two equally long lists of numbers: increasing positive redshifts, "
            "and the magnitude at each."
        )
    return PchipInterpolator(np.log(z), mag, extrapolate=False)


def luminosity_ratio(ref_mag: np.ndarray | float, m_pivot: np.ndarray | float) -> np.ndarray:
    """L / L_pivot (V20 Eq. 1)."""
    return to_flux(np.subtract(ref_mag, m_pivot))
