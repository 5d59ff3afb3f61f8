"""The coarse pixels in which galaxies, mocks and maps are compared."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from wtheta.clustering.bins import Bins
from wtheta.selection.pyramid import Pyramid
from wtheta.selection.trend import SPARSE
from wtheta.sky.coverage import seen_by
from wtheta.sky.maps import Footprint, Selection, SkyMap
from wtheta.sky.pixels import chord, pixel_size
from wtheta.sky.sample import Sample
from wtheta.sky.tracers import weighted_mean

USUAL_NSIDE, FEWEST, MOST = 512, 2000, 65_000
"""Cells have this nside, unless there would be fewer or more of them than these."""
FEWEST_USABLE = 100
RING = 1.5, 3
"""In cells of each level: the separations at which correlations are measured on it."""


class _Ring(NamedTuple):
    theta: float
    average: sparse.csr_array
    """From the finest cells to those of its level."""
    pairs: sparse.csr_array
    """The weight of each pair of those, with a sum of one."""


class Cells:
    """Maps on these are arrays of shape (cells, maps)."""

    def __init__(self, sky: Footprint, bins: Bins):
        """`sky` is at the finest resolution that the maps and the galaxies have."""
        nside = sky.nside
        while nside > USUAL_NSIDE and len(sky.resampled(nside // 2).pixels) >= FEWEST:
            nside //= 2
        while len(sky.resampled(nside).pixels) > MOST:
            nside //= 2
        self.sky, self.grid = sky, sky.resampled(nside)
        self.shares = self.grid.values / self.grid.values.sum(dtype=float)
        self.pyramid = Pyramid(self.grid)
        self.rings: list[_Ring] = []
        average = sparse.eye_array(len(self.shares), format="csr")
        for level in self.pyramid.levels:
            ring = _ring(level.cells, average)
            if ring and (not self.rings or ring.theta < bins.max):
                self.rings.append(ring)
            average = level.average @ average

    @property
    def theta(self) -> np.ndarray:
        """The middle of each ring, in arcmin."""
        return np.array([ring.theta for ring in self.rings])

    def mean(self, values: np.ndarray) -> np.ndarray:
        """Of a map on the pixels of `sky`, over each cell's unmasked area."""
        fine = SkyMap(self.sky.nside, self.sky.pixels, values)
        return weighted_mean(fine, self.sky.values, self.grid.nside)

    def contrast(
        self, sample: Sample, selection: Selection | None = None, randoms: Sample | None = None
    ) -> np.ndarray:
        """δ of the galaxies, against randoms that follow a selection."""
        fine = self.sky.resampled(max(self.sky.nside, selection.nside if selection else 1))
        counts, nside = sample.counts(self.grid), self.grid.nside
        expected = seen_by(randoms, fine).expected(selection, nside)
        # The randoms' own noise stays out of the denominator.
        smooth = np.maximum(fine.expected(selection, nside), SPARSE * self.grid.values)
        excess = counts / counts.sum() - expected / expected.sum()
        return self.centred(excess / smooth * smooth.sum())

    def centred(self, maps: np.ndarray) -> np.ndarray:
        return maps - self.shares @ maps

    def correlations(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Between every map of one set and every map of another, by (first, second, ring)."""
        rings = [(r.average @ first).T @ (r.pairs @ (r.average @ second)) for r in self.rings]
        return np.stack(rings, axis=-1)

    def paired_correlations(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Between the maps of two sets in turn, by (map, ring)."""
        rings = [(r.average @ first) * (r.pairs @ (r.average @ second)) for r in self.rings]
        return np.transpose([products.sum(axis=0) for products in rings])


def _ring(cells: Footprint, average: sparse.csr_array) -> _Ring | None:
    limits, tree = pixel_size(cells.nside) * np.array(RING), KDTree(cells.xyz)
    inner, outer = chord(limits.clip(max=180 * 60))
    near = tree.sparse_distance_matrix(tree, outer, output_type="coo_matrix")
    weights = (near.data > inner) * cells.values[near.row] * cells.values[near.col]
    if not weights.any():
        return None
    pairs = sparse.csr_array((weights / weights.sum(), (near.row, near.col)), near.shape)
    return _Ring(float(np.sqrt(limits.prod())), average, pairs)
