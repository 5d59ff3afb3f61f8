"""Functions of angle on the sphere, and their averages over the ring of an angular bin."""

from itertools import pairwise

import numpy as np

from wtheta.clustering.bins import Bins
from wtheta.sky.pixels import ARCMIN, chord

HALF_TURN = 180 * 60
KNOTS, RADII, AZIMUTHS, STEP = 80, 4, 32, 1.05


class Rings:
    """Quadrature for one set of bins.

    A smooth function is given at the `knots`. Integrals run over narrow annuli at `theta`, of which
    each bin holds a whole number.
    """

    def __init__(self, bins: Bins):
        edges, parts = bins.edges, int(np.clip(120 // bins.count, 2, 24))
        self.centres = bins.centres
        self.knot_edges = np.geomspace(bins.min / 100, HALF_TURN, KNOTS + 1)
        self.knots = np.sqrt(self.knot_edges[:-1] * self.knot_edges[1:])
        inside = (np.geomspace(low, high, parts + 1) for low, high in pairwise(edges))
        outside = _steps(bins.min / 20, bins.min), _steps(bins.max, HALF_TURN)
        limits = np.unique(np.concatenate([[0], *inside, *outside]))
        self.theta = (limits[:-1] + limits[1:]) / 2
        self.areas = np.pi * np.diff(chord(limits) ** 2)
        """In steradians."""
        member = (self.theta > edges[:-1, None]) & (self.theta < edges[1:, None])
        self.ring = member / (member @ self.areas)[:, None]
        """Each bin's ring with an integral of one, by (bin, annulus)."""
        self._smearing = np.array([self._smeared(*pair) for pair in pairwise(edges)])

    def mean(self, values: np.ndarray) -> np.ndarray:
        """Over each bin, of a function at `theta`."""
        return self.ring @ (self.areas * values)

    def convolved(self, values: np.ndarray) -> np.ndarray:
        """A function by (bin, knot), averaged over that bin's ring around each `theta`."""
        return np.einsum("btk,bk->bt", self._smearing, values)

    def _smeared(self, low: float, high: float) -> np.ndarray:
        nodes, weights = np.polynomial.legendre.leggauss(RADII)
        radius = (low + (high - low) * (nodes[:, None] + 1) / 2) * ARCMIN
        # Azimuths crowd towards zero, where the ring passes closest and w(θ) is steep.
        turn, theta = (np.arange(AZIMUTHS) + 0.5) / AZIMUTHS, self.theta[:, None, None] * ARCMIN
        across = np.sin(theta) * np.sin(radius) * np.sin(np.pi * turn**2 / 2) ** 2
        apart = 2 * np.arcsin(np.sqrt(np.sin((theta - radius) / 2) ** 2 + across).clip(max=1))
        weight = weights[:, None] * np.sin(radius) * turn
        place = np.interp(np.log(apart / ARCMIN), np.log(self.knots), np.arange(KNOTS))
        lower = np.minimum(place.astype(int), KNOTS - 2)
        index, size = lower + KNOTS * np.arange(len(theta))[:, None, None], len(theta) * KNOTS
        below = np.bincount(index.ravel(), (weight * (lower + 1 - place)).ravel(), size)
        above = np.bincount(index.ravel() + 1, (weight * (place - lower)).ravel(), size)
        return (below + above).reshape(-1, KNOTS) / weight.sum()


def _steps(low: float, high: float) -> np.ndarray:
    return np.geomspace(low, high, 1 + int(np.ceil(np.log(high / low) / np.log(STEP))))
