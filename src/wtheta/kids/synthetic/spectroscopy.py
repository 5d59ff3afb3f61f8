"""Synthetic spectroscopic surveys, with limits and colour cuts like those of V20 Table 1."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from astropy.table import Table

from wtheta.magnitudes import FAILURE, NON_DETECTION


@dataclass(frozen=True)
class Survey:
    """A survey's choice of targets. Which part of the sky it covers is left to the caller."""

    chance: Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
    """The chance of a good spectrum, given the total r magnitude, g − r and r − i."""
    speed_error: float
    """The error on a redshift, as a share of the speed of light."""

    def pick(self, observed: Table, z: np.ndarray, rng: np.random.Generator) -> Table:
        """`row, z_spec` for the targets among observed objects. Stars, with z = 0, give none."""
        g, r, i = (np.asarray(observed[f"MAG_GAAP_{band}"]) for band in "gri")
        chance = self.chance(np.asarray(observed["MAG_AUTO"]), g - r, r - i)
        eligible = (z > 0) & (g != FAILURE) & (np.maximum(abs(r), abs(i)) < NON_DETECTION)
        rows = np.flatnonzero(eligible & (rng.random(len(z)) < chance))
        error = (1 + z[rows]) * rng.normal(0, self.speed_error, len(rows))
        return Table({"row": rows, "z_spec": z[rows] + error})


def _luminous_red(r: np.ndarray, g_r: np.ndarray, r_i: np.ndarray) -> np.ndarray:
    """Cuts like those of BOSS's LOWZ and CMASS."""
    along = 0.7 * g_r + 1.2 * (r_i - 0.18)
    lowz = (r < np.minimum(13.5 + along / 0.3, 19.6)) & (abs(r_i - g_r / 4 - 0.18) < 0.2)
    return lowz | ((r_i - g_r / 8 > 0.55) & (r - r_i < 19.9))


def _gama(r: np.ndarray, g_r: np.ndarray, r_i: np.ndarray) -> np.ndarray:
    return 0.98 * (r < 19.8)


def _sdss(r: np.ndarray, g_r: np.ndarray, r_i: np.ndarray) -> np.ndarray:
    return 0.9 * ((r < 17.77) | _luminous_red(r, g_r, r_i))


def _2dflens(r: np.ndarray, g_r: np.ndarray, r_i: np.ndarray) -> np.ndarray:
    """Luminous red galaxies, a sparse extension to higher redshift, and a sparse bright sample."""
    distant = (r_i > 0.98) & (r - r_i < 21.8)
    return np.select([_luminous_red(r, g_r, r_i), distant, r < 19.5], [0.4, 0.06, 0.06], 0)


def _cosmos(r: np.ndarray, g_r: np.ndarray, r_i: np.ndarray) -> np.ndarray:
    return np.interp(r, [22, 24], [0.95, 0.6])


SURVEYS = {
    "GAMA": Survey(_gama, 1e-4),
    "SDSS": Survey(_sdss, 1.5e-4),
    "2dFLenS": Survey(_2dflens, 3e-4),
    "COSMOS": Survey(_cosmos, 4e-4),
}
"""In order of priority. In KiDS they cover about 20%, 45% and 50% of the sky, and 1 to 2 deg²."""
