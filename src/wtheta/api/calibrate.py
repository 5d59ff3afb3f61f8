"""Running a correction on mocks like the data."""

from collections.abc import Mapping, Sequence

import numpy as np

from wtheta.api.cores import repeatable, thread_count
from wtheta.api.correction import Correction
from wtheta.api.correlate import Corrections, corrections_by_name, sky_of
from wtheta.api.galaxies import Samples, by_name, by_survey, points_of
from wtheta.api.patches import PatchesLike, patches_for
from wtheta.api.result import Measurements
from wtheta.calibration.covariance import calibrated_mocks
from wtheta.calibration.injection import Home
from wtheta.calibration.likeness import Likeness
from wtheta.calibration.mocks import Calibrator
from wtheta.calibration.regression import Calibration
from wtheta.clustering.estimator import Pair


@repeatable
def calibrate(
    correction: Correction | Sequence[Correction],
    measured: Measurements,
    *,
    galaxies: Samples | None = None,
    mocks: int = 120,
    seed: int = 1,
    threads: int | None = None,
) -> dict[Pair, Calibration]:
    """A correction's own error, from mocks like the data. `measured` is `correlate`'s with it.

    Between surveys, give all the `galaxies`, and the correction of each survey that has one.
    """
    calibrator, likenesses = _matched(correction, measured, seed, threads, galaxies)
    return calibrator.calibrations(likenesses, mocks)


@repeatable
def mock_covariance(
    correction: Correction,
    measured: Measurements,
    calibrations: Mapping[Pair, Calibration],
    *,
    mocks: int,
    patches: PatchesLike = None,
    seed: int = 1,
    threads: int | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """The covariance of the calibrated w(θ) between mocks like the data, and each mock's w(θ)."""
    calibrator, likenesses = _matched(correction, measured, seed, threads)
    regions = patches_for(correction.galaxies, patches).on(calibrator.footprint)
    w: dict[Pair, np.ndarray] = {}
    for likeness in likenesses:
        w |= calibrated_mocks(calibrator, likeness, calibrations, regions, mocks)
    vectors = np.hstack([np.where(m.reported, w[pair], np.nan) for pair, m in measured.items()])
    return np.cov(vectors, rowvar=False), vectors


def _matched(
    correction: Corrections,
    measured: Measurements,
    seed: int,
    threads: int | None,
    galaxies: Samples | None = None,
) -> tuple[Calibrator, list[Likeness]]:
    found, bins = corrections_by_name(correction), next(iter(measured.values())).bins
    given = by_name({n: c.galaxies[n] for n, c in found.items()} if galaxies is None else galaxies)
    samples = {name: sample for name, sample in given.items() if (name, name) in measured}
    methods = {name: found[name].method for name in samples if name in found}
    homes = {name: Home(methods.get(name), g.survey.footprint) for name, g in samples.items()}
    calibrator = Calibrator(
        min(methods.values(), key=lambda method: method.faithful),
        sky_of(samples),
        bins,
        seed,
        threads=thread_count(threads),
        homes=homes if len(by_survey(samples)) > 1 else None,
    )
    points, randoms = points_of(samples)
    return calibrator, list(calibrator.likenesses(points, measured, randoms))
