"""How much of some footprints, and of their intersections, lies at each separation."""

from collections.abc import Iterable
from functools import cache, reduce

import numpy as np
from scipy.special import legendre_p_all

from wtheta.sky.maps import Footprint, SkyMap
from wtheta.sky.pixels import ARCMIN, pixel_area
from wtheta.theory import harmonics, summed_power, taper

Region = frozenset[Footprint]
"""The sky that some footprints share. A fraction stands for holes, which one mask has only once."""


class Masks:
    def __init__(self, windows: Iterable[Footprint], theta: np.ndarray):
        self.nside = min(2048, 2 * min(window.nside for window in windows))
        lmax = 2 * self.nside
        self._legendre = legendre_p_all(lmax, np.cos(theta * ARCMIN))[0] * taper(lmax)[:, None]
        self._map = cache(self._intersection)
        self._harmonics = cache(lambda region: harmonics(self._map(region)))
        self.pairs = cache(self._pairs)

    def area(self, region: Region) -> float:
        """In steradians."""
        return float(self._map(region).values.sum())

    def _pairs(self, first: Region, second: Region) -> np.ndarray:
        """∫ first(x) second(x + θ) dx, at each angle."""
        power = summed_power(self._harmonics(first), self._harmonics(second), 2 * self.nside)
        return (power @ self._legendre).clip(min=0)

    def _intersection(self, region: Region) -> SkyMap:
        masks = [mask.resampled(self.nside) for mask in region]
        pixels = reduce(np.intersect1d, (mask.pixels for mask in masks))
        values = np.prod([mask.at(pixels, self.nside) for mask in masks], axis=0, dtype=float)
        return SkyMap(self.nside, pixels, values * pixel_area(self.nside) * ARCMIN**2)
