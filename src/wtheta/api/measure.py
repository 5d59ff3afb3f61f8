"""From samples to w(θ): the whole chain in one call, and each of its steps."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from wtheta.api.cores import repeatable, thread_count
from wtheta.api.correction import Correction, SetUp, correct, origin, setup_name
from wtheta.api.inputs import described
from wtheta.api.result import Measurements, Result
from wtheta.api.survey import Samples, by_name, points_of, survey_of
from wtheta.calibration.covariance import calibrated_mocks
from wtheta.calibration.mocks import Calibrator, Likeness
from wtheta.calibration.regression import Calibration
from wtheta.clustering.bins import Bins
from wtheta.clustering.estimator import ACCURACY, Jackknife, Pair
from wtheta.clustering.point_engine import Counter
from wtheta.clustering.survey import measure_survey
from wtheta.config import analysis, checked
from wtheta.errors import InputError, suggestion
from wtheta.io.store import Provenance
from wtheta.sky.patches import Patches

Theta = Sequence[float] | Bins
"""The smallest and the largest angle in arcmin, and the number of logarithmic bins."""
THETA = (3, 300, 30)


def measure(
    galaxies: Samples,
    theta: Theta = THETA,
    *,
    cross: Sequence[Pair] = (),
    correction: SetUp | Correction | None = "som",
    mocks: int = 120,
    patches: int | Patches = 31,
    jackknife: Jackknife = "match",
    accuracy: float = ACCURACY,
    counter: Counter = "exact",
    seed: int = 1,
    threads: int | None = None,
) -> Result:
    """w(θ), corrected for the survey's tracers if it has any, calibrated on mocks, and checked.

    Args:
        galaxies: A sample from `Survey.sample`, or a list or dict of them.
        theta: The smallest and the largest angle in arcmin, and the number of logarithmic bins.
        cross: Pairs of names to cross-correlate, besides every autocorrelation.
        correction: A set-up's name or settings, what `correct` returned, or `None`.
        mocks: The most that each calibration may use: at least 20, or 0 for no calibration.
        patches: For the jackknife.
        jackknife: How pairs between patches count.
        accuracy: With a mask, the numerical error allowed, in σ.
        counter: With randoms, what counts the pairs.
        seed: Every random draw follows from this. The `threads` change no result.
    """
    samples = by_name(galaxies)
    survey, mocks = (
        survey_of(samples),
        checked(analysis.Calibration, {"mocks": mocks}, "measure").mocks,
    )
    options: dict[str, Any] = {"cross": cross, "patches": patches, "jackknife": jackknife}
    options |= {"accuracy": accuracy, "counter": counter}
    uniform = correlate(samples, theta, **options, threads=threads)
    settings = origin(samples) | described(options | {"theta": vars(as_bins(theta))})
    result = Result.of(survey.footprint, {name: g.nz for name, g in samples.items()}, uniform)
    weights = {name: g.by_row(np.ones(len(g))) for name, g in samples.items()}
    if correction is None or not survey.tracers:
        return replace(result, row_weights=weights, provenance=Provenance(settings, seed))

    given = correction.method if isinstance(correction, Correction) else correction
    found = correction if isinstance(correction, Correction) else correct(samples, given, seed=seed)
    raw = correlate(samples, theta, correction=found, **options, threads=threads)
    tables = calibrate(found, raw, mocks=mocks, seed=seed, threads=threads) if mocks else {}
    settings |= {"correction": found.provenance.settings.get("correction"), "mocks": mocks}
    return replace(
        result.corrected(setup_name(given), raw, tables),
        correction=found,
        row_weights={name: found.weights(name) for name in samples},
        provenance=Provenance(settings, seed),
    )


@repeatable
def correlate(
    galaxies: Samples,
    theta: Theta = THETA,
    *,
    cross: Sequence[Pair] = (),
    correction: Correction | None = None,
    patches: int | Patches = 31,
    threads: int | None = None,
    **options: Any,
) -> Measurements:
    """Each correlation with its jackknife, uncalibrated. The `options` are those of `measure`."""
    samples, bins = by_name(galaxies), as_bins(theta)
    (points, randoms), survey = points_of(samples), survey_of(samples)
    for name in {name for pair in cross for name in pair} - samples.keys():
        raise InputError(f"`cross` names `{name}`, which is no sample. {suggestion(name, samples)}")
    if correction and points_of(correction.galaxies)[0] != points:
        raise InputError("The correction was made for other samples. Give those, or a set-up.")
    return measure_survey(
        points,
        list(dict.fromkeys([*((name, name) for name in samples), *((a, b) for a, b in cross)])),
        survey.footprint,
        survey.patches(patches),
        bins,
        selections=correction.selections if correction else None,
        apply=correction.method.apply if correction else "randoms",
        randoms=randoms,
        threads=thread_count(threads),
        **checked(analysis.Measure, options, "measure").model_dump(include=set(options)),
    )


@repeatable
def calibrate(
    correction: Correction,
    measured: Measurements,
    *,
    mocks: int = 120,
    seed: int = 1,
    threads: int | None = None,
) -> dict[Pair, Calibration]:
    """A correction's own error, from mocks like the data. `measured` is `correlate`'s with it."""
    calibrator, likenesses = _matched(correction, measured, seed, threads)
    return calibrator.calibrations(likenesses, mocks)


@repeatable
def mock_covariance(
    correction: Correction,
    measured: Measurements,
    calibrations: Mapping[Pair, Calibration],
    *,
    mocks: int,
    patches: int | Patches = 31,
    seed: int = 1,
    threads: int | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """The covariance of the calibrated w(θ) between mocks like the data, and each mock's w(θ)."""
    calibrator, likenesses = _matched(correction, measured, seed, threads)
    regions = survey_of(correction.galaxies).patches(patches)
    w: dict[Pair, np.ndarray] = {}
    for likeness in likenesses:
        w |= calibrated_mocks(calibrator, likeness, calibrations, regions, mocks)
    vectors = np.hstack([np.where(m.reported, w[pair], np.nan) for pair, m in measured.items()])
    return np.cov(vectors, rowvar=False), vectors


def as_bins(theta: Theta) -> Bins:
    if isinstance(theta, Bins):
        return theta
    if len(theta) != 3 or not float(theta[2]).is_integer():
        raise InputError("Give `theta` as two angles in arcmin and a whole number of bins.")
    return Bins(float(theta[0]), float(theta[1]), int(theta[2]))


def _matched(
    correction: Correction, measured: Measurements, seed: int, threads: int | None
) -> tuple[Calibrator, list[Likeness]]:
    footprint, bins = survey_of(correction.galaxies).footprint, next(iter(measured.values())).bins
    calibrator = Calibrator(correction.method, footprint, bins, seed, threads=thread_count(threads))
    points, randoms = points_of(correction.galaxies)
    return calibrator, list(calibrator.likenesses(points, measured, randoms))
