"""Invented tracers with known depletion functions (J21 Sect. 4.1).

Type A varies smoothly over the sky, B as a Gaussian within each 1° tile, and C from tile to tile.
The paper draws its functions but does not print them, so these are ours, of the same kinds.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from wtheta.sky.maps import Footprint
from wtheta.sky.pixels import sky_angles
from wtheta.sky.tracers import Tracers

DEPLETION: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "A1": lambda x: 0.25 * x,
    "A2": lambda x: 0.25 * (2 * x - 1) ** 2,
    "A3": np.zeros_like,
    "B1": lambda x: 0.3 * (1 - x) ** 2,
    "B2": lambda x: 0.25 * np.sin(np.pi * x) ** 2,
    "B3": np.zeros_like,
    "C1": lambda x: 0.2 * expit((x - 0.5) / 0.1),
    "C2": np.zeros_like,
}
"""The chance of losing a galaxy at each value of a tracer. A3, B3 and C2 are dummies."""


def artificial_tracers(grid: Footprint, rng: np.random.Generator) -> Tracers:
    """All eight tracers, each between 0 and 1."""
    ra, dec = sky_angles(grid.xyz)
    tile = np.unique(np.floor(ra) + 360 * np.floor(dec), return_inverse=True)[1]

    def by_tile(low: float, high: float) -> np.ndarray:
        return rng.uniform(low, high, tile.max() + 1)[tile]

    def wave(cycles: int, tilt: float) -> np.ndarray:
        return (1 + np.sin(np.radians(cycles * ra + tilt * dec))) / 2

    def spot(wander: float, width: float) -> np.ndarray:
        x, y = (angle % 1 - 0.5 - by_tile(-wander, wander) for angle in (ra, dec))
        return np.exp(-(x**2 + y**2) / (2 * by_tile(0.8 * width, 1.2 * width) ** 2))

    maps = {
        "A1": wave(11, 0),
        "A2": wave(19, 25),
        "A3": wave(23, -25),
        "B1": spot(0, 0.4),
        "B2": spot(0.3, 0.35),
        "B3": spot(0.5, 0.5),
        "C1": by_tile(0, 1),
        "C2": by_tile(0, 1),
    }
    return Tracers(grid, maps)
