"""Selections from the density of galaxies in each cluster of observing conditions."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.sparse import csr_array

from wtheta.sky.maps import Footprint, Selection, SkyMap
from wtheta.sky.pixels import ARCMIN, neighbours
from wtheta.sky.sample import Sample


@dataclass(frozen=True, eq=False)
class Territories:
    """The sky that belongs to each cluster."""

    grid: Footprint
    shares: csr_array
    """The share of each pixel that each cluster has, of shape (pixels, clusters)."""

    @classmethod
    def from_map(cls, grid: Footprint, clusters: SkyMap) -> Territories:
        """Every pixel goes to the cluster of its own conditions, so areas are exact."""
        size, labels = len(grid.pixels), clusters.at(grid.pixels, grid.nside).astype(int)
        return cls(grid, csr_array((np.ones(size), labels, np.arange(size + 1))))

    @classmethod
    def from_galaxies(
        cls, grid: Footprint, galaxies: Sample, labels: np.ndarray, smoothing: float
    ) -> Territories:
        """J21's recipe: pixels go to the clusters of the galaxies in them.

        Any `smoothing` (arcmin) lets an empty pixel take after the occupied ones around it.
        Pixels that stay empty belong to no cluster, which copies real voids into the randoms.
        """
        size, pixel = len(grid.pixels), grid.index(galaxies.points)
        inside = pixel >= 0
        entries = np.ones(inside.sum()), (pixel[inside], labels[inside])
        shares = _rows_to_one(csr_array(entries, shape=(size, labels.max() + 1)))
        if smoothing > 0:
            shares = _smoother(grid, shares.sum(axis=1) > 0, smoothing) @ shares
        return cls(grid, shares)

    @property
    def areas(self) -> np.ndarray:
        """The unmasked area of each cluster, in arcmin²."""
        return self.grid.areas @ self.shares

    def densities(self, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Galaxies per arcmin² in each cluster, given each galaxy's cluster."""
        areas = self.areas
        counts = np.bincount(labels, weights, len(areas))[: len(areas)]
        return np.divide(counts, areas, out=np.zeros(len(areas)), where=areas > 0)

    def selection(self, labels: np.ndarray, weights: np.ndarray) -> Selection:
        """1 + δ_OR: each cluster's density, painted on its sky."""
        return Selection.normalised(self.grid, self.shares @ self.densities(labels, weights))


def _smoother(grid: Footprint, occupied: np.ndarray, sigma: float) -> csr_array:
    """Gaussian weights from each pixel to the occupied ones among itself and its neighbours."""
    around, squares = _neighbourhoods(grid)
    squares = np.where(np.append(occupied, False)[around], squares, np.float32(1e30))
    exponents = (squares.min(axis=1, keepdims=True) - squares) / np.float32(2 * sigma**2)
    row, side = np.nonzero((exponents > -14) & (squares < 1e30))
    weights = np.exp(exponents[row, side], dtype=float)
    return _rows_to_one(csr_array((weights, (row, around[row, side])), (len(around),) * 2))


@lru_cache(maxsize=2)
def _neighbourhoods(grid: Footprint) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel and its neighbours, with −1 for those off the grid, and distances² in arcmin²."""
    around = grid.index(np.c_[grid.pixels, neighbours(grid.nside, grid.pixels)], grid.nside)
    xyz = grid.xyz / ARCMIN
    return around, np.stack([np.square(xyz - xyz[k]).sum(1) for k in around.T], 1, dtype=np.float32)


def _rows_to_one(matrix: csr_array) -> csr_array:
    matrix.data /= np.repeat(matrix.sum(axis=1), np.diff(matrix.indptr))
    return matrix
