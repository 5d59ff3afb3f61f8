"""The covariance of the calibrated w(θ) between mocks, as an alternative to the jackknife."""

from collections.abc import Mapping

import numpy as np

from wtheta.calibration.likeness import Likeness
from wtheta.calibration.mocks import Calibrator
from wtheta.calibration.regression import Calibration
from wtheta.clustering.estimator import Pair
from wtheta.clustering.map_engine import measure
from wtheta.progress import progress
from wtheta.sky.patches import Patches


def calibrated_mocks(
    calibrator: Calibrator,
    likeness: Likeness,
    calibrations: Mapping[Pair, Calibration],
    patches: Patches,
    count: int,
) -> dict[Pair, np.ndarray]:
    """w(θ) of shape (mocks, bins), for mocks just like the data that are analysed as it was."""
    size, bins = len(likeness.pairs), calibrator.bins
    w = np.empty((count, 2 * size, bins.count))
    for k in progress(range(count), "covariance mocks"):
        (mock,) = calibrator.injections(likeness, "covariance", k, points=True)
        wanted = mock.correlations(likeness.pairs)[size:]
        results = measure(
            wanted, calibrator.footprint, patches, bins, threads=calibrator.threads, withhold=False
        )
        w[k] = [m.w for m in results]
    return {
        pair: w[:, k] + calibrations[pair].shift(w[:, k], w[:, size + k])
        for k, pair in enumerate(likeness.pairs)
    }
