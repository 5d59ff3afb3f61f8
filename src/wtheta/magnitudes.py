"""Magnitudes and fluxes, the values that stand for none, and kcorrect's galaxies."""

from functools import cache
from typing import Any

import numpy as np

from wtheta.errors import InputError, suggestion

NON_DETECTION = 99.0
FAILURE = -99.0

MAG_PER_LN_FLUX = 2.5 / np.log(10)
"""The error in magnitudes is this number over the signal-to-noise ratio."""

TEMPLATE_Z_MAX = 1.2


def to_flux(mag: np.ndarray | float) -> np.ndarray:
    """The flux in maggies of an AB magnitude; also the flux ratio of a magnitude difference."""
    return np.exp(-np.asarray(mag) / MAG_PER_LN_FLUX)


def to_mag(flux: np.ndarray | float) -> np.ndarray:
    """The inverse of `to_flux`."""
    return -MAG_PER_LN_FLUX * np.log(flux)


@cache
def galaxy_templates(filters: tuple[str, ...]) -> Any:
    """kcorrect's five galaxy spectra seen through `filters`.

    Its `Amatrix(z)` has shape (..., bands, 5): maggies at 10 pc from one solar mass formed.
    """
    from kcorrect.kcorrect import Kcorrect  # Slow to import, and few rules need it.
    from kcorrect.response import all_responses

    for name in set(filters) - set(all_responses()):
        raise InputError(f"kcorrect has no filter `{name}`. {suggestion(name, all_responses())}")
    return Kcorrect(
        responses=list(filters),
        redshift_range=[0, TEMPLATE_Z_MAX],
        nredshift=81,
        interpolate_templates=False,
    )
