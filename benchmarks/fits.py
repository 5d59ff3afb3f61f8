"""Blinded fits of six samples, against calling CCL in each likelihood. Needs no results."""

import sys
from pathlib import Path

import numpy as np
import pyccl
from common import row, timed

from wtheta.inference.blinding import Blinding
from wtheta.inference.fit import Fit, fit_bias
from wtheta.inference.posterior import WALKERS
from wtheta.inference.setup import true_redshifts
from wtheta.theory import ELL, MICE, ccl_cosmology

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from fitted import KEY, TRUTH, measure, model_of

CALLS = 20


def fit_all() -> list[Fit]:
    """Includes CAMB and the tables."""
    rng = np.random.default_rng(1)
    return [
        fit_bias(model_of(name), measure(model_of(name), b, rng), blinding=Blinding(KEY), seed=1)
        for name, b in TRUTH.items()
    ]


def seconds_with_ccl(fit: Fit) -> float:
    """The same chain, scaled from a few calls: CAMB already run, and no average over the bins."""
    cosmology, model = ccl_cosmology(MICE), fit.likelihood.model

    def predict(b: float, dz: float) -> np.ndarray:
        nz = true_redshifts(fit.setup.redshifts, dz)
        bias = (nz.z, np.full_like(nz.z, b))
        tracer = pyccl.NumberCountsTracer(cosmology, dndz=(nz.z, nz.n), bias=bias, has_rsd=False)
        spectrum = pyccl.angular_cl(cosmology, tracer, tracer, ELL)
        theta = model.bins.centres[model.kept] / 60
        return pyccl.correlation(cosmology, ell=ELL, C_ell=spectrum, theta=theta)

    _, seconds = timed(lambda: list(map(predict, fit.chain.b[:CALLS], fit.chain.dz[:CALLS])))
    return seconds / CALLS * WALKERS * fit.chain.steps


fits, ours = timed(fit_all)
usual = sum(map(seconds_with_ccl, fits))
calls = WALKERS * sum(fit.chain.steps for fit in fits)
row("Six blinded fits, with CAMB and the tables", f"{ours:.1f} s", f"{calls:,} likelihoods")
row("The same chains, calling CCL each time (scaled)", f"{usual:.0f} s", f"{usual / ours:.0f}×")
