"""Splitting maps by scale, so that clustering and shot noise become nearly white noise.

This is a Laplacian pyramid (Burt & Adelson 1983) on nested HEALPix cells. A cell's detail is its
mean less what its parent and the parent's neighbours predict. Details are nearly independent,
with one variance for each level, on any footprint, and cost time in proportion to the area.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy
from scipy import sparse

from wtheta.errors import InputError
from wtheta.sky.maps import Footprint
from wtheta.sky.pixels import ARCMIN, neighbours, pixel_size

MAX_CELLS = 130_000
"""The finest level has at most this many. A larger survey needs its smallest scales less."""
EXCESS = 1.2
"""Details are slightly correlated, which makes a sum of many this much more variable."""
TURNOVER, MAX_GROWTH = 400, 1.25
"""In cells of more arcmin than this, the variance grows by at most that factor with each level.

Clustering levels off there. Any more is a systematic, which would otherwise hide in its own noise.
"""
LEAST_MODES = 12
"""The coarsest levels share one variance until they hold this many details."""


@dataclass(frozen=True, eq=False)
class Level:
    cells: Footprint
    average: sparse.csr_array
    """From the cells to their parents."""
    predict: sparse.csr_array
    """From the parents back to the cells."""
    scale: np.ndarray
    """The root of each cell's area, which evens out the shot noise."""

    @cached_property
    def adjoints(self) -> tuple[sparse.csc_array, sparse.csc_array]:
        """Of `average` and `predict`."""
        return self.average.T, self.predict.T

    @cached_property
    def modes(self) -> float:
        """The independent details, each counted by its cell's area."""
        return self.cells.values @ (1 - self.average.sum(axis=0))

    @cached_property
    def squares(self) -> tuple[sparse.csr_array, ...]:
        """What a sum of squared details holds between cells, parents and cells, and parents."""
        areas = sparse.diags_array(self.scale**2, format="csr")
        mixed = (self.predict.T @ areas).tocsr()
        return areas, mixed, mixed @ self.predict


class Weights(NamedTuple):
    """C⁻¹ times a map."""

    cells: np.ndarray
    pixels: np.ndarray
    """The same, shared among each cell's pixels by area."""


class Pyramid:
    """The levels over one grid of pixels, finest first."""

    def __init__(self, grid: Footprint):
        cells = grid
        while len(cells.pixels) > MAX_CELLS:
            cells = cells.resampled(cells.nside // 2)
        if len(cells.pixels) < LEAST_MODES:
            raise InputError(
                f"The footprint has only {len(cells.pixels)} pixels of the tracer maps, which is "
                "too few to fit. Raise `tracer_nside`."
            )
        self.grid, self.cells = grid, cells
        self.cell = cells.index(grid.pixels, grid.nside)
        """The finest cell that holds each pixel."""
        self.average = _averaging(self.cell, grid.values)
        """From pixels to those cells."""
        self.levels: list[Level] = []
        centroids = self.average @ grid.xyz
        while len(cells.pixels) > 1:
            level, cells, centroids = _level(cells, centroids)
            self.levels.append(level)

    def details(self, means: np.ndarray) -> list[np.ndarray]:
        """Each level's details of a map of cells, or of each column of a matrix."""
        details = []
        for level in self.levels:
            above = level.average @ means
            own = level.predict @ above
            np.subtract(means, own, out=own)
            own *= level.scale.reshape(-1, *[1] * (own.ndim - 1))
            details.append(own)
            means = above
        return details

    def weighted(self, details: list[np.ndarray], variances: np.ndarray) -> Weights:
        """C⁻¹ times the map of cells that has these details."""
        above = np.zeros(1, np.float32)
        for level, detail, variance in reversed(
            list(zip(self.levels, details, variances, strict=True))
        ):
            own, (spread, gather) = level.scale * detail * (1 / float(variance)), level.adjoints
            above = own + spread @ (above - gather @ own)
        cells = above.astype(np.float32, copy=False)
        return Weights(cells, cells.take(self.cell) * self.average.data)

    def variances(self, details: list[np.ndarray]) -> np.ndarray:
        """The variance of a whole cell's detail at each level. It never falls with scale."""
        sums = np.empty((2, len(self.levels)))
        for k, (level, detail) in enumerate(zip(self.levels, details, strict=True)):
            sums[:, k] = level.cells.values @ detail**2, level.modes
        modes_above = np.cumsum(sums[1, ::-1])[::-1]
        last = max(0, int(np.sum(modes_above >= LEAST_MODES)) - 1)
        pool = np.minimum(np.arange(len(self.levels)), last)
        power, modes = np.bincount(pool, sums[0]), np.bincount(pool, sums[1]) + 1e-12
        variances = EXCESS * scipy.optimize.isotonic_regression(
            power / modes, weights=modes
        ).x.clip(min=1e-12)
        for k in range(1, len(variances)):
            if pixel_size(self.levels[k].cells.nside) > TURNOVER:
                variances[k] = min(variances[k], MAX_GROWTH * variances[k - 1])
        return variances[pool]

    def totals(self, areas: np.ndarray) -> sparse.csr_array:
        """From a density in pixels with some areas to its sum in each cell."""
        return sparse.csr_array((areas, self.average.indices, self.average.indptr))

    def smoothed(self, means: np.ndarray, depth: int) -> np.ndarray:
        """A map of cells without the details of its finest `depth` levels."""
        for level in self.levels[:depth]:
            means = level.average @ means
        for level in reversed(self.levels[:depth]):
            means = level.predict @ means
        return means


def _averaging(parent: np.ndarray, areas: np.ndarray) -> sparse.csr_array:
    shares = (areas / np.bincount(parent, areas)[parent]).astype(np.float32)
    return sparse.csr_array((shares, (parent, np.arange(len(parent)))))


def _level(cells: Footprint, centroids: np.ndarray) -> tuple[Level, Footprint, np.ndarray]:
    """One level, and the cells and centroids of the next."""
    if cells.nside > 1:
        above = cells.resampled(cells.nside // 2)
        parent = above.index(cells.pixels, cells.nside)
    else:
        above, parent = Footprint(1, cells.pixels[:1], np.ones(1)), np.zeros(len(centroids), int)
    average = _averaging(parent, cells.values)
    middles = average @ centroids
    around, slopes = _gradients(above, middles)
    tilt = np.einsum("ck,cnk->cn", centroids - middles[parent], slopes[parent])
    weights = np.c_[1 - tilt.sum(axis=1), tilt].astype(np.float32)
    rows = np.repeat(np.arange(len(parent)), weights.shape[1])
    predict = sparse.csr_array((weights.ravel(), (rows, np.c_[parent, around[parent]].ravel())))
    predict.data[np.abs(predict.data) < 1e-6] = 0
    predict.eliminate_zeros()
    scale = np.sqrt(cells.areas).astype(np.float32)
    return Level(cells, average, predict, scale), above, middles


def _gradients(cells: Footprint, centroids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's neighbours, and the gradient that a unit excess in each of them implies."""
    around = cells.index(neighbours(cells.nside, cells.pixels), cells.nside)
    around = np.where(around < 0, np.arange(len(around))[:, None], around)
    offsets = centroids[around] - centroids[:, None]
    weighted = offsets * cells.values[around][..., None]
    # The damping keeps the gradient finite along directions in which there are no neighbours.
    damping = 0.1 * cells.values.mean() * (pixel_size(cells.nside) * ARCMIN) ** 2 * np.eye(3)
    return around, weighted @ np.linalg.inv(weighted.swapaxes(1, 2) @ offsets + damping)
