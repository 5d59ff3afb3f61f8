"""Which covariance a data vector holds."""

from collections.abc import Collection
from typing import Literal

import numpy as np
from scipy.linalg import block_diag

from wtheta.clustering.estimator import Measurement, jackknife_patches

CovarianceKind = Literal["auto", "jackknife", "gaussian", "hybrid"]
MEANINGS = {
    "jackknife": "from resampling the patches, with no Hartlap factor",
    "gaussian": "analytic, for the real footprints",
    "hybrid": "analytic and Gaussian, with any further variance that the jackknife shows",
}
PATCHES_PER_ENTRY = 2
SMOOTHING, COHERENCE = 0.5, 1.5
"""In ln θ: the range over which that further variance is averaged, and is correlated."""


def usual_kind(measurements: Collection[Measurement]) -> CovarianceKind:
    """The jackknife, where it has patches to spare."""
    entries = sum(m.reported.sum() for m in measurements)
    enough = jackknife_patches(measurements) >= PATCHES_PER_ENTRY * entries + 3
    return "jackknife" if enough else "hybrid"


def with_excess(gaussian: np.ndarray, measurements: Collection[Measurement]) -> np.ndarray:
    """Haloes and skewness add a variance that is large at small angles, and smooth in them."""
    blocks = []
    for m, variance in zip(
        measurements, np.split(np.diag(gaussian), len(measurements)), strict=True
    ):
        apart = np.subtract.outer(*[np.log(m.bins.centres)] * 2)
        near = np.exp(-((apart / SMOOTHING) ** 2) / 2)[:, m.reported]
        ratio = near @ (m.error**2 / variance)[m.reported] / near.sum(axis=1)
        excess = np.sqrt(variance * (ratio - 1).clip(min=0))
        blocks.append(np.outer(excess, excess) * np.exp(-((apart / COHERENCE) ** 2) / 2))
    return gaussian + block_diag(*blocks)
