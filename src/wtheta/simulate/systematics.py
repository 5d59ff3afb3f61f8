"""The selections of the survey like DES, as functions of its observing conditions.

The default correction is judged on these, and was tuned on others.
"""

from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

import numpy as np
from scipy.optimize import brentq

from wtheta.sky.maps import Footprint, Selection

Maps = Mapping[str, np.ndarray]
Shape = Literal["smooth", "steps", "periodic", "stars"]

LEAST, MOST = 0.05, 1.95


class Systematic(NamedTuple):
    """Relative densities, which add up to a mean of one."""

    galaxies: Selection
    stars: Selection
    """Those that pass for galaxies, and do not cluster."""

    @property
    def selection(self) -> Selection:
        """What the randoms should follow."""
        grid = self.galaxies
        return Selection(grid.nside, grid.pixels, grid.values + self.stars.values)


def systematic(shape: Shape, rms: float, grid: Footprint, maps: Maps) -> Systematic:
    """One of the selections, scaled to an rms."""
    stars = _mimics(maps) if shape == "stars" else np.zeros(len(grid.pixels))
    return scaled(_SHAPES[shape](maps), rms, grid, stars)


def scaled(pattern: np.ndarray, rms: float, grid: Footprint, stars: np.ndarray) -> Systematic:
    """Galaxies that follow 1 + k × pattern, and k × stars, with k such that their sum has `rms`."""
    pattern = pattern - pattern.mean(dtype=float)

    def parts(k: float) -> np.ndarray:
        both = np.array([np.clip(1 + k * pattern, LEAST, MOST), k * stars])
        return both / np.average(both.sum(axis=0), weights=grid.values)

    k = brentq(lambda k: parts(k).sum(axis=0).std() - rms, 0, 10, rtol=1e-4) if rms else 0
    return Systematic(*(Selection(grid.nside, grid.pixels, part) for part in parts(k)))


def standard(values: np.ndarray) -> np.ndarray:
    return (values - values.mean(dtype=float)) / values.std(dtype=float)


def _smooth(maps: Maps) -> np.ndarray:
    """Completeness levels off with the depth behind the dust; seeing hurts more in a bright sky."""
    reach = standard(maps["depth_i"] - 1.6 * maps["ebv"])
    seeing, sky = standard(maps["seeing_r"]), standard(maps["sky_z"])
    return (
        -np.logaddexp(0, -1.2 * reach)
        - 0.45 * seeing * (1 + 0.25 * np.tanh(sky))
        - 0.25 * sky
        - 0.35 * standard(maps["ebv"])
        - 0.3 * standard(maps["stars"])
        + 0.2 * standard(maps["airmass_g"])
    )


def _steps(maps: Maps) -> np.ndarray:
    """Cuts on quality that switch on at a threshold."""

    def above(name: str, share: float) -> np.ndarray:
        return 1.0 * (maps[name] > np.quantile(maps[name], share))

    return (
        above("depth_r", 0.27)
        + 0.6 * (maps["exposures_i"] > 6)
        - 0.8 * above("seeing_z", 0.68)
        - 0.6 * above("ebv", 0.81)
    )


def _periodic(maps: Maps) -> np.ndarray:
    """As when colours cross the cells of a classifier."""
    airmass, sky = standard(maps["airmass_i"]), standard(maps["sky_g"])
    return np.sin(3 * airmass + 1) + 0.8 * np.sin(2.2 * sky) + 0.4 * standard(maps["depth_z"])


def _hidden(maps: Maps) -> np.ndarray:
    """Each star hides an area that grows with the seeing."""
    return -standard(maps["stars"] * maps["seeing_r"] ** 2)


def _mimics(maps: Maps) -> np.ndarray:
    """Stars pass for galaxies where the stack is shallow."""
    leak = maps["stars"] * np.exp(-0.6 * standard(maps["depth_i"]).clip(-2.5, 2.5))
    return 0.8 * leak / leak.std()


_SHAPES: dict[str, Callable[[Maps], np.ndarray]] = {
    "smooth": _smooth,
    "steps": _steps,
    "periodic": _periodic,
    "stars": _hidden,
}
