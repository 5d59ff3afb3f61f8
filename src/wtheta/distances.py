"""Distances and volumes in the Planck 2015 cosmology, for 0 ≤ z ≤ 3."""

from functools import cache

import numpy as np
import scipy

DEG2 = np.radians(1) ** 2
"""One square degree in steradians."""
H = 0.6774


@cache
def _comoving_distance() -> scipy.interpolate.CubicSpline:
    """D(z) in Mpc/h. Astropy integrates anew for each redshift, which is slow for catalogues."""
    from astropy.cosmology import Planck15  # Slow to import, and few rules need it.

    z = np.linspace(0, 3, 151)
    return scipy.interpolate.CubicSpline(
        z, Planck15.comoving_distance(z).value * Planck15.h, extrapolate=False
    )


def comoving_distance(z: float) -> float:
    """In Mpc/h. Beyond z = 3 it is that at 3."""
    return float(_comoving_distance()(min(z, 3)))


def comoving_volume(z: np.ndarray | float) -> np.ndarray:
    """The volume out to z, in (Mpc/h)³ per deg²."""
    return DEG2 * _comoving_distance()(z) ** 3 / 3


def volume_element(z: np.ndarray) -> np.ndarray:
    """dV/dz, in (Mpc/h)³ per deg²."""
    distance = _comoving_distance()
    return DEG2 * distance(z) ** 2 * distance(z, 1)


def distance_modulus(z: np.ndarray) -> np.ndarray:
    """5 log₁₀(D_L / 10 pc), with Planck's h."""
    return 5 * np.log10((1 + z) * _comoving_distance()(z) / H) + 25
