"""A blinded joint fit of five bins, against calling CCL in each likelihood. Needs no results."""

import sys
from pathlib import Path

import numpy as np
import pyccl
from common import row, timed

from wtheta.clustering.bins import Bins
from wtheta.inference.blinding import Blinding
from wtheta.inference.data import Data, Entries
from wtheta.inference.fit import Fit, fit_bias
from wtheta.inference.model import Setup, joint_model
from wtheta.inference.posterior import WALKERS
from wtheta.simulate.lenses import BINS
from wtheta.theory import ELL, MICE, ccl_cosmology

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from fitted import KEY, footprint

ANGLES, NAMES = Bins(10, 250, 14), list(BINS)
AUTOS = [(name, name) for name in NAMES]
CROSSES = [(a, b) for k, a in enumerate(NAMES) for b in NAMES[k + 1 :]]


def fit(pairs: list[tuple[str, str]], **priors: float) -> Fit:
    """With the tables, and in the first call CAMB."""
    setups = [
        Setup(name, lens.redshifts, magnification=0.8, **priors) for name, lens in BINS.items()
    ]
    entries = Entries.of(pairs, ANGLES)
    model = joint_model(setups, entries, MICE, "full", dict.fromkeys(NAMES, footprint()), {})
    sigma, w = 1.5e-3 * entries.theta**-0.3, np.zeros(len(entries.theta))
    w[model.kept] = model(1.8)
    data = Data(entries, np.random.default_rng(1).normal(w, sigma), np.diag(sigma**2))
    return fit_bias(model, data, blinding=Blinding(KEY), seed=1)


def seconds_with_ccl() -> float:
    """For the autocorrelations once, with CAMB already run, in Limber's approximation."""
    cosmology = ccl_cosmology(MICE)

    def tracer(name: str) -> pyccl.Tracer:
        nz = BINS[name].redshifts
        bias = nz.z, np.full_like(nz.z, 1.8)
        return pyccl.NumberCountsTracer(cosmology, dndz=(nz.z, nz.n), bias=bias, has_rsd=False)

    def predict(a: str, b: str) -> np.ndarray:
        spectrum = pyccl.angular_cl(cosmology, tracer(a), tracer(b), ELL)
        return pyccl.correlation(cosmology, ell=ELL, C_ell=spectrum, theta=ANGLES.centres / 60)

    return timed(lambda: [predict(*pair) for pair in AUTOS])[1]


row("Five bins", "Time", "Likelihoods", "Speed-up over CCL in each (scaled)")
row(*["---"] * 4)
for label, pairs, priors in (
    ("All 15 correlations, with shifts and stretches", AUTOS + CROSSES, {"stretch_width": 0.05}),
    ("Autocorrelations, with shifts", AUTOS, {}),
):
    found, ours = timed(lambda: fit(pairs, dz_width=0.007, **priors))  # noqa: B023
    calls = WALKERS * found.chain.steps
    row(label, f"{ours:.1f} s", f"{calls:,}", f"{calls * seconds_with_ccl() / ours:.0f}×")
