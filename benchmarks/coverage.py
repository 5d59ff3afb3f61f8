"""Fits to mocks of the wide survey, with photometric redshifts and the default correction.

Give `tuning` to use other seeds than those that judge.
"""

import sys
from dataclasses import replace
from functools import cache

import numpy as np
from common import row
from scipy.special import chdtrc
from wide import ANGLES, CONFIG, LENS, TYPICAL, default, each, kept, mock, sky
from wide_jobs import PAIR, calibrated

import wtheta as wt
from wtheta.api.correlate import kinship
from wtheta.api.fit import bias_model
from wtheta.inference.coverage import coverage, fit_mocks
from wtheta.inference.data import Data
from wtheta.seeds import stream
from wtheta.simulate.lenses import PHOTO_Z_SCATTER

USE, MOCKS = ("tuning", 40) if "tuning" in sys.argv else ("fitting", 200)
FITTED = wt.Bins.from_edges(ANGLES.edges[9:].tolist())
"""The angles from just below the scale cut."""
COVARIANCES = ("hybrid", "jackknife")


@cache
def survey() -> wt.Survey:
    return wt.Survey(sky(False).footprint, tracers=sky(False).tracers)


@kept
def measured(index: int, use: str) -> list[Data]:
    """With each of `COVARIANCES`, and a separate mock's calibration."""
    ra, dec = mock(TYPICAL, index, use).galaxies.angles
    z = stream(CONFIG["seed"], use, "redshifts", index).uniform(LENS.low, LENS.high, len(ra))
    table = {"ra": ra, "dec": dec, "z": z}
    galaxies = {"4": survey().sample(table, redshift="z", redshift_error=PHOTO_Z_SCATTER)}
    correction = wt.correct(galaxies, default(False, TYPICAL.tracers))
    raw = wt.correlate(galaxies, FITTED, correction=correction, patches=100, threads=1)
    whole, last = calibrated(TYPICAL, 0, "separate")[0], -FITTED.count
    parts = {
        name: getattr(whole, name)[..., last:] for name in ("true", "raw", "uniform", "resolved")
    }
    tables = {PAIR: replace(whole, bins=FITTED, **parts)}
    result = wt.Result.of(galaxies, raw).corrected({"4": "som"}, raw, tables)
    result = replace(result, kinship=kinship(galaxies, correction))
    return [result.data(kind) for kind in COVARIANCES]


each(calibrated, [(TYPICAL, 0, "separate")])
versions = zip(*each(measured, ((k, USE) for k in range(MOCKS))), strict=True)
versions = dict(zip(COVARIANCES, versions, strict=True))
model = bias_model(versions["hybrid"][0], None, "limber")
trials = fit_mocks(model, versions, CONFIG["synthetic"]["bias"])
row("Covariance", "Fits", "Error of b, in σ", "Coverage", "χ² / dof", "p < 0.01")
row(*["---"] * 6)
for r in (summary := coverage(trials))[summary["sample"] == "all"]:
    own = trials[trials["version"] == r["version"]]
    row(
        r["version"],
        r["fits"],
        f"{r['mean_error']:+.2f} ± {r['mean_error_err']:.2f}",
        f"{r['coverage']:.0%} ± {r['coverage_err']:.0%}",
        f"{r['chi2_per_dof']:.2f}",
        f"{np.mean(chdtrc(own['dof'], own['chi2']) < 0.01):.1%}",
    )
