"""Random points that copy real galaxies, scattered over their parents' clusters (J21 Sect. 3)."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from wtheta.selection.clusters import Territories
from wtheta.sky.maps import Footprint, Selection, SkyMap
from wtheta.sky.pixels import FINEST
from wtheta.sky.sample import Sample

CHUNK = 1_000_000
STRATA = 8


def room_for_clones(footprint: Footprint, nside: int, randoms: Sample | None) -> SkyMap:
    """A user's random points if there are any, or else the footprint at `nside` or finer."""
    if randoms is not None:
        return SkyMap(FINEST, randoms.points, randoms.weights)
    return footprint.resampled(max(footprint.nside, nside))


def stratified(
    grid: Footprint, selection: Selection, galaxies: Sample, rng: np.random.Generator
) -> tuple[np.ndarray, Territories]:
    """Each galaxy's stratum of a selection, and the strata's sky, for clones that follow it.

    Every stratum gets just the share of the galaxies that the selection expects. Counting them
    would copy real structure into the clones. A galaxy's clones still stay in conditions like
    its own, so a cut that picks more sensitive galaxies picks clones that vary more.
    """
    order = np.argsort(selection.values, kind="stable")
    expected = (grid.values * selection.values)[order]
    # Equal values stay together, or a flat selection would be cut up by position.
    first = np.searchsorted(selection.values[order], selection.values)
    below = np.r_[0, np.cumsum(expected, dtype=float)][first] / expected.sum(dtype=float)
    stratum = np.minimum(STRATA * below, STRATA - 1).astype(int)
    bounds = np.cumsum(np.bincount(stratum[order], expected))

    ranking = np.lexsort((rng.random(len(galaxies)), selection.nearest(galaxies.points)))
    weights = galaxies.weights[ranking]
    places = (np.cumsum(weights) - weights / 2) / (weights.sum() or 1)
    labels = np.empty(len(galaxies), int)
    labels[ranking] = np.searchsorted(bounds / bounds[-1], places.clip(1e-9, 1 - 1e-9))
    shares = csr_array((selection.values, stratum, np.arange(len(stratum) + 1)))
    return labels, Territories(grid, shares)


def draw_clones(
    labels: np.ndarray, territories: Territories, sky: SkyMap, factor: int, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Chunks of (parent galaxy, point): `factor` clones of each galaxy, given its cluster.

    Each clone is placed anywhere in its cluster's territory, in proportion to `sky`, which is
    the footprint at a resolution no coarser than the territories'. So any cut on the parents'
    properties leaves the right randoms for the galaxies that pass it.
    """
    index = territories.grid.index(sky.pixels, sky.nside)
    room = (territories.shares[index] * (sky.values * (index >= 0))[:, None]).tocsc()
    running = np.concatenate([[0], np.cumsum(room.data, dtype=float)])
    bounds = running[room.indptr]
    for start in range(0, factor * len(labels), CHUNK):
        parent = np.arange(start, min(start + CHUNK, factor * len(labels))) // factor
        draws = rng.uniform(bounds[labels[parent]], bounds[labels[parent] + 1])
        # Searching in order is several times faster than searching at random.
        order = np.argsort(draws)
        entry = (np.searchsorted(running, draws[order], side="right") - 1).clip(max=room.nnz - 1)
        yield parent[order], sky.scattered(room.indices[entry], rng)
