"""From samples to w(θ): the whole chain in one call."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from wtheta.api.calibrate import calibrate
from wtheta.api.correction import Correction, SetUp, correct, origin, setup_name
from wtheta.api.correlate import THETA, Corrections, Theta, as_bins, correlate, kinship, pairs_among
from wtheta.api.galaxies import Samples, by_name, by_survey
from wtheta.api.inputs import described
from wtheta.api.null_tests import null_tests
from wtheta.api.patches import PatchesLike, patches_for
from wtheta.api.result import Measurements, Result
from wtheta.checks.correction import check_compared
from wtheta.clustering.estimator import ACCURACY, Jackknife, Pair
from wtheta.clustering.point_engine import Counter
from wtheta.config import analysis, checked
from wtheta.config.setups import rivals
from wtheta.covariance.joint import CovarianceKind, usual_kind
from wtheta.io.store import Provenance
from wtheta.sky.patches import Patches


def measure(
    galaxies: Samples,
    theta: Theta = THETA,
    *,
    cross: Sequence[Pair] = (),
    correction: SetUp | Correction | None = "som",
    compare: Sequence[str] | None = None,
    mocks: int = 120,
    patches: PatchesLike = None,
    jackknife: Jackknife = "match",
    covariance: CovarianceKind = "auto",
    accuracy: float = ACCURACY,
    counter: Counter = "auto",
    seed: int = 1,
    threads: int | None = None,
) -> Result:
    """w(θ), corrected for the survey's tracers if it has any, calibrated on mocks, and checked.

    Args:
        galaxies: A sample of a `Survey`, or a list or dict of samples of one survey or several.
        theta: The smallest and the largest angle in arcmin and the number of logarithmic bins;
            or any `Bins`.
        cross: Pairs of names to cross-correlate, besides every autocorrelation.
        correction: A set-up's name or settings, what `correct` returned, or `None`.
        compare: Set-ups under which w is measured too, to say how far it moves. By default the
            other method, if there are `mocks`.
        mocks: The most that each calibration may use: at least 20, or 0 for no calibration and no
            null tests.
        patches: For the jackknife: their number, or TreeCorr's centres as a file or an array. By
            default the survey's `patch` column, or else 31.
        jackknife: How pairs between patches count.
        covariance: That of `result.covariance`, and of the data vectors that it saves.
        accuracy: The numerical error allowed, in σ.
        counter: With randoms, `exact` or `treecorr` counts every pair. `auto` uses grids, unless
            the catalogues are small.
        seed: Every random draw follows from this. The `threads` change no result.
    """
    samples, bins = by_name(galaxies), as_bins(theta)
    checked(analysis.Calibration, {"mocks": mocks}, "measure")
    checked(analysis.Measure, {"covariance": covariance}, "measure")
    options: dict[str, Any] = {"jackknife": jackknife, "accuracy": accuracy, "counter": counter}
    settings = {"cross": cross, "patches": patches, "theta": vars(bins), "covariance": covariance}
    settings = origin(samples) | described(options | settings)
    pairs = pairs_among(samples, cross)
    options |= {"patches": patches_for(samples, patches), "threads": threads}

    parts = []
    for survey, own in by_survey(samples).items():
        within = {"cross": [pair for pair in pairs if own.keys() >= set(pair)], **options}
        result = Result.of(own, correlate(own, bins, **within))
        found = None
        if correction is not None and survey.offered:
            setup = correction.method if isinstance(correction, Correction) else correction
            found = (
                correction if isinstance(correction, Correction) else correct(own, setup, seed=seed)
            )
            raw = correlate(own, bins, correction=found, **within)
            tables = calibrate(found, raw, mocks=mocks, seed=seed, threads=threads) if mocks else {}
            result = result.corrected(dict.fromkeys(own, setup_name(setup)), raw, tables)
            result = replace(result, corrections=dict.fromkeys(own, found))
            settings |= {"correction": found.provenance.settings.get("correction"), "mocks": mocks}
            usual = rivals(type(found.method), len(survey.offered)) if mocks else []
            others = {
                name: correlate(own, bins, correction=correct(own, name, seed=seed), **within)
                for name in (usual if compare is None else compare)
            }
            result = result.checked(check_compared(result.measurements, others))
        if survey.tracers or len(own) > 1:
            how = {"mocks": mocks, "among": len(samples), "seed": seed}
            result = result.tested(null_tests(own, result.uncalibrated, found, **how))
        weights = {
            name: result.correction.weights(name)
            if result.correction
            else g.by_row(np.ones(len(g)))
            for name, g in own.items()
            if not g.is_map
        }
        parts.append(replace(result, row_weights=weights))
    whole = combine(
        samples, parts, cross=cross, covariance=covariance, mocks=mocks, seed=seed, **options
    )
    return replace(whole, provenance=Provenance(settings, seed))


def combine(
    galaxies: Samples,
    results: Sequence[Result],
    *,
    patches: Patches,
    cross: Sequence[Pair] = (),
    covariance: CovarianceKind = "auto",
    mocks: int = 120,
    seed: int = 1,
    threads: int | None = None,
    **options: Any,
) -> Result:
    """One data vector from each survey's result on the same `patches`, with the `cross` between.

    The results hold their `corrections`, and the other arguments are those of `measure`.
    """
    samples, whole = by_name(galaxies), Result.joined(results)
    corrections = list(dict.fromkeys(whole.corrections.values()))
    known = set(map(frozenset, whole.measurements))
    if between := [pair for pair in pairs_among(samples, cross) if frozenset(pair) not in known]:
        wanted = [*((name, name) for name in samples if any(name in p for p in between)), *between]

        def count(autos: Measurements, correction: Corrections = None) -> Measurements:
            settings = {"cross": between, "patches": patches, "threads": threads, **options}
            found = correlate(samples, whole.bins, correction=correction, autos=autos, **settings)
            return {pair: found[pair] for pair in wanted}

        crosses = Result.of({}, count(whole.uniform))
        if any(name in whole.setups for name, _ in wanted):
            raw = count(whole.uncalibrated, corrections)
            how: dict[str, Any] = {"mocks": mocks, "seed": seed, "threads": threads}
            tables = calibrate(corrections, raw, galaxies=samples, **how) if mocks else {}
            crosses = crosses.corrected({}, raw, tables)
        whole = Result.joined([whole, crosses.only(between)])
    if covariance == "auto":
        covariance = usual_kind(whole.measurements.values(), patches)
    order = pairs_among(samples, [*cross, *whole.measurements])
    return replace(
        whole.only(order),
        covariance_kind=covariance,
        centres=patches.middles,
        kinship=kinship(samples, corrections),
    )
