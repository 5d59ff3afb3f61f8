"""Galaxy density against tracers and their principal components (J21 App. B, V20 Sect. 4.2)."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from wtheta.clustering.estimator import jackknife_covariance
from wtheta.sky.maps import Footprint, Selection
from wtheta.sky.patches import Patches
from wtheta.sky.pixels import FINEST, chord
from wtheta.sky.sample import Sample
from wtheta.sky.tracers import Tracers

NSIDE = 256
BINS = 15
CROSS_EDGES = np.geomspace(12, 100, 5)
"""In arcmin."""


@dataclass(frozen=True, eq=False)
class Trends:
    """Each tracer, and then each principal component, cut into bins of equal area."""

    grid: Footprint
    names: list[str]
    values: np.ndarray
    """Of shape (pixels, names)."""
    basis: np.ndarray
    """The weight of each standardised tracer (rows) in each component S⊥ (V20 Eq. 7)."""
    members: csr_array
    """Which pixels (rows) fall in each bin of each name."""
    labels: list[str]
    """The names with their units."""

    @classmethod
    def of(cls, tracers: Tracers, names: list[str]) -> Self:
        coarse = tracers.coarsened(NSIDE)
        area, s = coarse.grid.values, coarse.standardised(names)
        basis = np.linalg.eigh(s.T * area @ s)[1][:, ::-1]
        basis *= np.sign(basis[np.abs(basis).argmax(axis=0), np.arange(len(names))])
        values = np.c_[coarse.matrix(names), s @ basis]
        order = np.argsort(values, axis=0, kind="stable")
        below = (np.cumsum(area[order], axis=0) - area[order] / 2) / area.sum()
        bins = np.empty(values.shape, int)
        np.put_along_axis(bins, order, (below * BINS).astype(int), axis=0)
        columns = bins + BINS * np.arange(values.shape[1])
        starts = np.arange(len(values) + 1) * values.shape[1]
        members = csr_array(
            (np.ones(bins.size), columns.ravel(), starts), (len(values), BINS * values.shape[1])
        )
        components = [f"component {k + 1}" for k in range(len(names))]
        labels = [*map(tracers.label, names), *components]
        return cls(coarse.grid, [*names, *components], values, basis, members, labels)

    @property
    def centres(self) -> np.ndarray:
        """The mean value in each bin, of shape (names, bins)."""
        totals = [
            self._binned(self.grid.values * column)[k] for k, column in enumerate(self.values.T)
        ]
        return np.array(totals) / self._binned(self.grid.values)

    def density(
        self, sample: Sample, footprint: Footprint, selection: Selection | None = None
    ) -> np.ndarray:
        """N_gal / N_rand, of shape (names, bins), for randoms that follow a selection."""
        return self._ratio(sample.counts(self.grid), footprint.expected(selection, self.grid.nside))

    def null_test(
        self,
        sample: Sample,
        footprint: Footprint,
        patches: Patches,
        selection: Selection | None = None,
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The density, its jackknife error, and each name's χ²_null (dof = BINS − 1)."""
        counts, expected = sample.counts(self.grid), footprint.expected(selection, self.grid.nside)
        patch = self._patch(patches)
        kept = (patch != p for p in range(patches.count))
        resamplings = np.array([self._ratio(counts * k, expected * k).ravel() for k in kept])
        density = self._ratio(counts, expected)
        error = np.sqrt(np.diag(jackknife_covariance(resamplings))).reshape(density.shape)
        return density, error, np.square((density - 1) / error).sum(axis=1)

    def cross_correlations(
        self,
        sample: Sample,
        footprint: Footprint,
        patches: Patches,
        selection: Selection | None = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """⟨δ S⊥⟩ between pixels and its error, by component and bin of `CROSS_EDGES`."""
        area, counts = self.grid.values, sample.counts(self.grid)
        expected = footprint.expected(selection, self.grid.nside)
        excess = (counts / counts.sum() - expected / expected.sum()) * area.sum()
        patch = self._patch(patches)
        by_patch = csr_array((excess, (patch, np.arange(len(patch)))), (patches.count, len(patch)))
        shares = np.stack([by_patch @ around for around in self._surroundings], axis=-1)
        return shares.sum(axis=0), shares.std(axis=0, ddof=1) * np.sqrt(len(shares))

    @cached_property
    def _surroundings(self) -> list[np.ndarray]:
        """For each bin, the scaled components summed around each pixel, per pair of pixels."""
        area, components = self.grid.values, self.values[:, len(self.basis) :]
        weighted = components / components.std(axis=0).clip(min=1e-12) * area[:, None]
        tree, limits = KDTree(self.grid.xyz), chord(CROSS_EDGES)
        pairs = tree.sparse_distance_matrix(tree, limits[-1], output_type="coo_matrix").tocsr()
        rings = ((pairs > low).astype(float) - (pairs > high) for low, high in pairwise(limits))
        return [ring @ weighted / (area @ ring @ area) for ring in rings]

    def _patch(self, patches: Patches) -> np.ndarray:
        return patches.nearest(self.grid.pixels * (FINEST // self.grid.nside) ** 2)

    def _ratio(self, counts: np.ndarray, expected: np.ndarray) -> np.ndarray:
        return self._binned(counts / counts.sum()) / self._binned(expected / expected.sum())

    def _binned(self, per_pixel: np.ndarray) -> np.ndarray:
        return (per_pixel @ self.members).reshape(-1, BINS)
