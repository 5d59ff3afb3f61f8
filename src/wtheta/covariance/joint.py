"""Which covariance a data vector holds."""

from collections.abc import Collection
from typing import Literal

import numpy as np

from wtheta.clustering.estimator import Measurement, jackknife_patches
from wtheta.sky.patches import Patches

CovarianceKind = Literal["auto", "jackknife", "gaussian", "lognormal", "hybrid"]
MEANINGS = {
    "jackknife": "from resampling the patches, with no Hartlap factor",
    "gaussian": "analytic, for a Gaussian density on the real footprints",
    "lognormal": "analytic, for a lognormal density on the real footprints",
    "hybrid": "analytic and lognormal, with any further variance that the jackknife shows",
}
PATCHES_PER_ENTRY = 2
SMOOTHING, COHERENCE = 0.5, 1.5
"""In ln θ: the range over which that further variance is averaged, and is correlated."""


def usual_kind(measurements: Collection[Measurement], patches: Patches) -> CovarianceKind:
    """The hybrid covers best. A user's own patches are for a jackknife, if there are enough."""
    entries = sum(m.reported.sum() for m in measurements)
    enough = jackknife_patches(measurements) >= PATCHES_PER_ENTRY * entries + 3
    return "jackknife" if patches.given and enough else "hybrid"


def with_excess(analytic: np.ndarray, measurements: Collection[Measurement]) -> np.ndarray:
    """Haloes add a variance that is large at small angles, and smooth in them.

    Two correlations share it as much as they share their analytic errors at equal angles.
    """
    count, errors = len(measurements), np.sqrt(np.diag(analytic))
    apart = np.subtract.outer(*[np.log(next(iter(measurements)).bins.centres)] * 2)
    parts = []
    for m, error in zip(measurements, np.split(errors, count), strict=True):
        near = np.exp(-((apart / SMOOTHING) ** 2) / 2)[:, m.reported]
        ratio = near @ (m.error / error)[m.reported] ** 2 / near.sum(axis=1)
        parts.append(error * np.sqrt((ratio - 1).clip(min=0)))
    coefficients = np.nan_to_num(analytic / np.outer(errors, errors))
    shared = np.einsum("aibi->ab", coefficients.reshape(count, len(apart), count, len(apart)))
    shared /= np.sqrt(np.outer(np.diag(shared), np.diag(shared)))
    excess, across = np.concatenate(parts), np.exp(-((apart / COHERENCE) ** 2) / 2)
    return analytic + np.outer(excess, excess) * np.kron(shared, across)
