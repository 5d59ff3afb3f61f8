"""Selections from the density of galaxies in each cluster of observing conditions."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from wtheta.sky.maps import Footprint, Selection, SkyMap
from wtheta.sky.pixels import ARCMIN, centres, neighbours
from wtheta.sky.sample import Sample


@dataclass(frozen=True, eq=False)
class Territories:
    """The sky that belongs to each cluster."""

    grid: Footprint
    shares: csr_array
    """The share of each pixel that each cluster has, of shape (pixels, clusters)."""

    @classmethod
    def from_map(cls, grid: Footprint, clusters: SkyMap) -> "Territories":
        """Every pixel goes to the cluster of its own conditions, so areas are exact."""
        size, labels = len(grid.pixels), clusters.at(grid.pixels, grid.nside).astype(int)
        return cls(grid, csr_array((np.ones(size), labels, np.arange(size + 1))))

    @classmethod
    def from_galaxies(
        cls, grid: Footprint, galaxies: Sample, labels: np.ndarray, smoothing: float
    ) -> "Territories":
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
    around = grid.index(np.c_[grid.pixels, neighbours(grid.nside, grid.pixels)], grid.nside)
    row, side = np.nonzero((around >= 0) & occupied[around])
    column, xyz = around[row, side], centres(grid.nside, grid.pixels)
    squares = np.square(xyz.take(row, 0) - xyz.take(column, 0)).sum(axis=1) / (sigma * ARCMIN) ** 2
    nearest = np.full(len(xyz), np.inf)
    np.minimum.at(nearest, row, squares)
    weights = np.exp((nearest[row] - squares) / 2)
    keep = weights > 1e-6
    return _rows_to_one(csr_array((weights[keep], (row[keep], column[keep])), (len(xyz),) * 2))


def _rows_to_one(matrix: csr_array) -> csr_array:
    matrix.data /= np.repeat(matrix.sum(axis=1), np.diff(matrix.indptr))
    return matrix
