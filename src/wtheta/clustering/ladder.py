"""Which grid serves each bin, and what grids and exact counts cost."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from wtheta.clustering.bins import Bins
from wtheta.clustering.grids import MAX_TILE_SIDE, MAX_TILE_STEPS, Grids, cell_size
from wtheta.clustering.pairs import LEAF
from wtheta.clustering.sphere import Sphere
from wtheta.errors import InputError
from wtheta.sky.maps import Footprint
from wtheta.sky.patches import Patches
from wtheta.sky.pixels import ARCMIN, pixel_area, pixel_size
from wtheta.sky.sample import Sample

MAX_THETA = 20 * 60
MAX_PIXELS = 2e9
"""The most footprint samples that one grid may take: about a minute on one core."""

MIN_SPHERE_NSIDE, MAX_SPHERE_NSIDE = 256, 2048
SPHERE_STEPS = 5
"""Harmonics split their counts by patch as finely as a grid with so many steps in each angle."""

SECONDS_A_GRID_POINT, SECONDS_A_WINDOW, SECONDS_A_MODE, SECONDS_A_PAIR = 1e-7, 0.01, 1.5e-6, 1.2e-10
"""On one core. They only choose between ways to the same accuracy."""

Level = tuple[int, int, int]
"""An nside, and the first bin that it serves and the one after the last."""


def nside_for_step(step: float, patches: Patches) -> int:
    """The coarsest sampling whose grid step is at most `step` arcmin."""
    return max(patches.nside, 2 ** max(0, int(np.ceil(np.log2(cell_size(1) / step)))))


def ladder(bins: Bins, finest: int, patches: Patches, steps: np.ndarray) -> np.ndarray:
    """The nside for each bin: four times coarser whenever its largest step allows.

    Coarse grids cost little, so after the first of them a bin must allow three times as much.
    """
    if bins.max > MAX_THETA:
        raise InputError(
            f"The map estimator stops at {MAX_THETA}′, and the bins reach {bins.max:g}′. "
            "Lower the largest angle, or measure with random points."
        )
    xyz = patches.xyz
    chord = np.linalg.norm(xyz - xyz[np.argmax(xyz @ xyz.mean(axis=0))], axis=1).max()
    across = 4 * np.arcsin(min(chord / 2, 1)) / ARCMIN + 3 * pixel_size(patches.nside)
    if bins.edges[-2] > across:
        raise too_far(bins.edges[bins.edges > across][0])
    nsides, nside = np.empty(bins.count, int), finest
    for k, theta in enumerate(bins.edges[:-1]):
        while bins.max > 2 * theta and nside > patches.nside:
            if steps[k] <= (4 if nside == finest else 12) * cell_size(nside):
                break
            nside = max(nside // 4, patches.nside)
        nsides[k] = nside
    return nsides


def too_far(theta: float) -> InputError:
    return InputError(
        f"Almost no two points of the footprint are {theta:.3g}′ apart. Lower the largest angle."
    )


def levels_of(nsides: np.ndarray) -> Iterator[Level]:
    """Each run of bins with one nside, skipping those with nside 0."""
    for start, stop in pairwise(np.flatnonzero(np.diff(nsides, prepend=-1, append=-1)).tolist()):
        if nsides[start]:
            yield int(nsides[start]), start, stop


def grids_for(level: Level, footprint: Footprint, patches: Patches, bins: Bins) -> Grids | Sphere:
    nside, start, stop = level
    edges, area = bins.edges[start : stop + 1], footprint.area * 3600
    if _sphere_cost(nside, edges, patches) < _tiles_cost(nside, edges[-1], area, patches):
        return Sphere(footprint, patches, edges, *_sphere_nsides(nside, edges, patches))
    if area / pixel_area(nside) > MAX_PIXELS:
        raise InputError(
            f"The bin at {bins.centres[start]:.3g}′ needs a grid of "
            f"{cell_size(nside):.2g}′ over {footprint.area:.0f} deg², which is past the "
            "map estimator's limit. Raise the smallest angle, use wider bins, or measure "
            "with random points and `counter: exact`."
        )
    return Grids(footprint, patches, edges, nside)


def grid_cost(nside: int, edges: np.ndarray, area: float, patches: Patches) -> float:
    """Of one correlation over `area` arcmin², by tiles or by harmonics."""
    return min(_tiles_cost(nside, edges[-1], area, patches), _sphere_cost(nside, edges, patches))


def exact_cost(first: Sample, second: Sample, edges: np.ndarray, area: float) -> float:
    """Pairs are looked at one by one only if their two leaves straddle an edge."""
    band = sum(0.8 * np.sqrt(LEAF * area / len(sample)) for sample in (first, second))
    near = np.minimum(np.pi * ((edges + band) ** 2 - (edges - band).clip(min=0) ** 2) / 2, area)
    pairs = len(first) * len(second) * near.sum() / area
    return SECONDS_A_PAIR * pairs / (2 if first is second else 1)


def _tiles_cost(nside: int, theta: float, area: float, patches: Patches) -> float:
    side = min(MAX_TILE_SIDE, MAX_TILE_STEPS * cell_size(nside), np.sqrt(area / patches.count))
    cost = SECONDS_A_GRID_POINT * area * ((1 + 2 * theta / side) / cell_size(nside)) ** 2
    return cost + SECONDS_A_WINDOW * area * (theta / side) ** 2 / side**2


def _sphere_cost(nside: int, edges: np.ndarray, patches: Patches) -> float:
    fine, coarse = _sphere_nsides(nside, edges, patches)
    modes = 2 * fine**2 + patches.count * coarse**2
    return SECONDS_A_MODE * modes if fine <= MAX_SPHERE_NSIDE else np.inf


def _sphere_nsides(nside: int, edges: np.ndarray, patches: Patches) -> tuple[int, int]:
    """Totals cost little beside the patches, so they start finer."""
    coarse = max(MIN_SPHERE_NSIDE, nside_for_step(edges[0] / SPHERE_STEPS, patches))
    return max(nside, coarse, MAX_SPHERE_NSIDE // 2), coarse
