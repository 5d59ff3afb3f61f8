"""Random points that copy real galaxies, scattered over their parents' clusters (J21 Sect. 3)."""

from collections.abc import Iterator

import numpy as np

from wtheta.selection.clusters import Territories
from wtheta.sky.maps import SkyMap
from wtheta.sky.pixels import random_points

CHUNK = 1_000_000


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
        yield parent[order], random_points(sky.pixels[room.indices[entry]], sky.nside, rng)
