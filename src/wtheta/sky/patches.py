"""Jackknife patches: of equal area, around a user's centres, or from a catalogue's column."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy
from scipy.sparse import coo_array
from scipy.spatial import KDTree

from wtheta.errors import InputError
from wtheta.sky.maps import Footprint, SkyMap
from wtheta.sky.pieces import fields_of, pieces_of
from wtheta.sky.pixels import ARCMIN, FINEST, nside_for, pixel_size
from wtheta.sky.sample import Sample

MAX_PATCHES = 1000
CELLS_PER_PATCH = 300
PATCH = "PATCH"
"""The column in which a sample keeps the patch that its catalogue gave each row."""
MIXED = 0.6
ROUNDS, EVEN = 12, 0.025
"""Centres move so many times, or until areas scatter by this and all are within twice it."""


@dataclass(frozen=True, eq=False)
class Patches(SkyMap):
    """The patch number of each coarse pixel ("cell") of a footprint.

    Counts on grids go by cells. Counts between points go by `of`, which is finer.
    """

    centres: np.ndarray | None = None
    """Unit vectors, if each point belongs to the nearest, as in TreeCorr."""
    labels: np.ndarray | None = None
    """Each patch's value in the column `PATCH`, if points have that."""
    size: int = 0
    """The number of patches, of which some may miss this footprint."""
    given: bool = False
    """Whether they are the user's own."""

    @property
    def count(self) -> int:
        return self.size or int(self.values.max()) + 1

    def of(self, sample: Sample) -> np.ndarray:
        """The patch of each point."""
        if self.labels is not None and PATCH in sample.columns:
            return np.searchsorted(self.labels, sample.columns[PATCH])
        if self.centres is not None:
            return _nearest(self.centres, sample.xyz)
        return self.nearest(sample.points)

    @property
    def by_cell(self) -> Patches:
        """The same, with each point in the patch of its cell."""
        return replace(self, centres=None, labels=None, size=self.count)

    @property
    def middles(self) -> np.ndarray:
        """The `centres`, or else the mean direction of each patch's cells."""
        if self.centres is not None:
            return self.centres
        return _centroids(self.xyz, np.ones(len(self.pixels)), self.values)

    def on(self, footprint: Footprint) -> Patches:
        """The same patches, in the cells of another footprint."""
        if self.centres is not None:
            return around(self.centres, footprint)
        pixels = footprint.resampled(self.nside).pixels
        values = self.nearest(pixels * (FINEST // self.nside) ** 2)
        return _occupied(replace(self, pixels=pixels, values=values, size=self.count))


def make_patches(footprint: Footprint, count: int) -> Patches:
    """Of nearly equal area, each nearest to its own centre, so that other codes can share them."""
    pieces = bisected(footprint, count)
    return around(_balanced(footprint.resampled(pieces.nside), pieces.values), footprint)


def bisected(footprint: Footprint, count: int) -> Patches:
    """Of equal area and contiguous, but without centres."""
    cells = _cells(footprint, _allowed(count))
    return Patches(cells.nside, cells.pixels, pieces_of(cells, count))


def around(centres: np.ndarray, footprint: Footprint) -> Patches:
    """The sky that is nearest to each of some unit vectors."""
    rough = footprint.resampled(min(footprint.nside, _cell_nside(footprint, 20)))
    size = _allowed(len(centres))
    cells = _cells(footprint, len(np.unique(_nearest(centres, rough.xyz))))
    values = _nearest(centres, cells.xyz)
    return _occupied(Patches(cells.nside, cells.pixels, values, centres, size=size))


def labelled(samples: Sequence[Sample], footprint: Footprint) -> Patches:
    """From the column `PATCH`. Each cell goes to the patch that most of its points are in.

    If any of the galaxies or randoms lack the column, all go by cells, so that they agree.
    """
    marked = [sample for sample in samples if PATCH in sample.columns]
    given = np.concatenate([sample.columns[PATCH] for sample in marked])
    if not (np.isfinite(given) & (given == given.round())).all():
        raise InputError("The `patch` column must hold a whole number in every row. Correct it.")
    labels, patch = np.unique(given, return_inverse=True)
    cells = _cells(footprint, _allowed(len(labels)))
    cell = np.concatenate([cells.index(sample.points) for sample in marked])
    votes = coo_array((np.ones(len(cell[cell >= 0])), (cell[cell >= 0], patch[cell >= 0]))).tocsr()
    seen = np.flatnonzero(votes.sum(axis=1))
    # Points are in HEALPix order, so that neighbours in it are neighbours on the sky.
    first = patch[: len(marked[0])]
    by_chance = 1 - np.sum((np.bincount(first) / len(first)) ** 2)
    if np.mean(np.diff(first) != 0) > MIXED * by_chance:
        raise InputError(
            "The values of the `patch` column are mixed all over the sky. Name a column that "
            "gives regions, or leave it out."
        )
    exact = labels if len(marked) == len(samples) else None
    values = votes.argmax(axis=1)[seen]
    return Patches(cells.nside, cells.pixels[seen], values, None, exact, len(labels)).on(footprint)


def _allowed(count: int) -> int:
    if not 2 <= count <= MAX_PATCHES:
        raise InputError(f"The number of patches must be from 2 to {MAX_PATCHES}, not {count}.")
    return count


def _occupied(patches: Patches) -> Patches:
    if np.ptp(patches.values) == 0:
        raise InputError(
            "One jackknife patch holds the whole of a survey. Give more patches, or centres that "
            "lie on its sky."
        )
    return patches


def _cell_nside(footprint: Footprint, count: int) -> int:
    return max(128, nside_for(np.sqrt(footprint.area * 3600 / count / CELLS_PER_PATCH)))


def _cells(footprint: Footprint, count: int) -> Footprint:
    return footprint.resampled(_cell_nside(footprint, count))


def _nearest(centres: np.ndarray, xyz: np.ndarray) -> np.ndarray:
    return KDTree(centres).query(xyz)[1]


def _centroids(xyz: np.ndarray, weights: np.ndarray, labels: np.ndarray) -> np.ndarray:
    sums = np.stack([np.bincount(labels, weights * axis) for axis in xyz.T], axis=1)
    return _unit(sums[np.bincount(labels) > 0])


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def _balanced(cells: Footprint, labels: np.ndarray) -> np.ndarray:
    """Move the centroids of some pieces, by Gauss–Newton, until their nearest areas are equal."""
    xyz, cell = cells.xyz, pixel_size(cells.nside) * ARCMIN
    # A piece that spans two fields has its centroid in neither, so its largest part is used.
    part = fields_of(cells, labels)
    size, largest = np.bincount(part, cells.values)[part], np.zeros(labels.max() + 1)
    np.maximum.at(largest, labels, size + 1e-9 * part)
    centres = _centroids(xyz, cells.values * (size + 1e-9 * part == largest[labels]), labels)
    count, tried = len(centres), []
    share = cells.values * count / cells.values.sum(dtype=float)
    longest = 0.15 * cell * np.sqrt(len(xyz) / count)
    for _ in range(ROUNDS):
        distance, near = KDTree(centres).query(xyz, 2)
        lacking = 1 - np.bincount(near[:, 0], share, count)
        unevenness = max(lacking.std(), np.abs(lacking).max() / 2)
        tried.append((unevenness, centres))
        if unevenness < EVEN:
            break
        # The cells along each border say how much area crosses it as either centre moves.
        width = 2 * cell * np.linalg.norm(centres[near[:, 0]] - centres[near[:, 1]], axis=1)
        edge = distance[:, 1] ** 2 - distance[:, 0] ** 2 < width
        pair, sign = near[edge], np.array([1, -1])
        pull = (xyz[edge, None] - centres[pair]) * sign[:, None] * (share / width)[edge, None, None]
        rows, columns, slopes = np.broadcast_arrays(
            pair[:, :, None, None],
            3 * pair[:, None, :, None] + np.arange(3),
            sign[:, None, None] * pull[:, None] * longest,
        )
        jacobian = coo_array((slopes.ravel(), (rows.ravel(), columns.ravel())), (count, 3 * count))
        step = scipy.sparse.linalg.lsqr(jacobian.tocsr(), lacking, damp=0.04)[0].reshape(-1, 3)
        centres = _unit(centres + longest * step / max(1, np.linalg.norm(step, axis=1).max()))
    return min(tried, key=lambda attempt: attempt[0])[1]
