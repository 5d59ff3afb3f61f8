"""Self-organising maps of observing conditions, and their hierarchical clusters (J21 Sect. 3)."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy
from scipy.spatial import KDTree

from wtheta.progress import progress
from wtheta.sky.tracers import check_varied

Training = Literal["batch", "online"]

EPOCHS = 30
ROWS_PER_CELL = 20
"""Training looks at this many rows for each cell of the map, at most."""
FINAL_RADIUS = 0.5
CHUNK = 2**20
"""Distances that are found at once, which should fit in the processor's cache."""
TAIL = 0.1
"""The percentile at each end of a tracer that is clipped, so that outliers flatten nothing."""


@dataclass(frozen=True, eq=False)
class Som:
    """A trained map. Cells are numbered along rows, as in `codebook.reshape(-1, tracers)`."""

    limits: np.ndarray
    """The values of each tracer that are scaled to 0 and to 1."""
    codebook: np.ndarray
    """Scaled tracer values, of shape (rows, columns, tracers)."""

    @property
    def vectors(self) -> np.ndarray:
        return self.codebook.reshape(-1, self.codebook.shape[-1])

    @property
    def planes(self) -> np.ndarray:
        """The codebook in the units that it was trained on."""
        return self.limits[0] + self.codebook * np.ptp(self.limits, axis=0)

    def match(self, values: np.ndarray, *, threads: int = 1) -> tuple[np.ndarray, np.ndarray]:
        """The distance to the best-matching cell of each row (J21 Eq. 3.1), and that cell."""
        rows = scaled(values, self.limits)
        cells = _nearest(self.vectors, rows, threads)
        return np.linalg.norm(rows - self.vectors[cells], axis=1), cells

    def clusters(self, count: int) -> np.ndarray:
        """The cluster of each cell, by complete linkage, in the shape of the map."""
        labels = scipy.cluster.hierarchy.fcluster(
            scipy.cluster.hierarchy.linkage(self.vectors, method="complete"),
            count,
            criterion="maxclust",
        )
        return (labels - 1).reshape(self.codebook.shape[:2])


def train_som(
    values: np.ndarray,
    shape: tuple[int, int],
    rng: np.random.Generator,
    *,
    weights: np.ndarray | None = None,
    training: Training = "batch",
    threads: int = 1,
) -> Som:
    """Train on rows of tracer values, drawn in proportion to `weights`."""
    limits = np.percentile(values, [TAIL, 100 - TAIL], axis=0)
    check_varied(limits.T)
    chance = None if weights is None else weights / weights.sum()
    count = min(ROWS_PER_CELL * shape[0] * shape[1], 2 * len(values))
    rows = scaled(values[rng.choice(len(values), count, p=chance)], limits)
    if training == "online":
        return Som(limits, train_online(rows, shape, rng))
    return Som(limits, train_batch(rows, shape, rng, threads=threads))


def scaled(values: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """Tracers mapped linearly onto [0, 1]."""
    span = limits[1] - limits[0]
    return np.clip((values - limits[0]) / np.where(span > 0, span, 1), 0, 1)


def train_batch(
    rows: np.ndarray, shape: tuple[int, int], rng: np.random.Generator, *, threads: int = 1
) -> np.ndarray:
    """Move every cell to the mean of the rows matched near it, in a shrinking neighbourhood."""
    cells = shape[0] * shape[1]
    codebook = rows[rng.integers(len(rows), size=cells)]
    for radius in progress(np.geomspace(max(shape) / 4, FINAL_RADIUS, EPOCHS), "SOM"):
        # A wide neighbourhood averages many cells, so few rows are enough for it.
        batch = rows[: max(cells // 2, int(len(rows) * min(1, 2 * FINAL_RADIUS / radius) ** 2))]
        best = _nearest(codebook, batch, threads)
        sums = [np.bincount(best, column, cells) for column in (np.ones(len(batch)), *batch.T)]
        planes = scipy.ndimage.gaussian_filter(
            np.reshape(sums, (-1, *shape)), radius, axes=(1, 2), mode="constant"
        )
        hits, *totals = planes.reshape(-1, cells)
        reached = hits > 0
        codebook[reached] = np.transpose(totals)[reached] / hits[reached, None]
    return codebook.reshape(*shape, -1)


def train_online(rows: np.ndarray, shape: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
    """Show each row once, pulling the cells around its match towards it (J21 Eq. 3.2)."""
    from minisom import MiniSom

    som = MiniSom(
        *shape,
        rows.shape[1],
        sigma=max(1, max(shape) / 10),
        decay_function="linear_decay_to_zero",
        sigma_decay_function="inverse_decay_to_one",
        random_seed=int(rng.integers(2**31)),
    )
    som.random_weights_init(rows)
    som.train(rows, len(rows))
    return som.get_weights()


def _nearest(vectors: np.ndarray, rows: np.ndarray, threads: int) -> np.ndarray:
    """A tree pays only if there are many vectors for their dimension. Otherwise all are tried."""
    if len(vectors) > 2 ** (vectors.shape[1] + 9):
        return KDTree(vectors).query(rows, workers=threads)[1]
    # |x − v|² − |x|² is one product of matrices. Centring keeps it precise.
    middle, step = vectors.mean(axis=0), 1 + CHUNK // len(vectors)
    centred = vectors - middle
    terms = np.vstack([-2 * centred.T, np.square(centred).sum(axis=1)], dtype=np.float32)
    rows = np.hstack([rows - middle, np.ones((len(rows), 1))], dtype=np.float32)
    with ThreadPoolExecutor(threads) as pool:
        parts = np.split(rows, range(step, len(rows), step))
        return np.concatenate(list(pool.map(lambda part: (part @ terms).argmin(axis=1), parts)))
