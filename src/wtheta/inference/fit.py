"""From a measurement to a row of V20's Table 5."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from astropy.table import Table
from scipy.special import chdtrc, ndtr

from wtheta.clustering.estimator import Measurement
from wtheta.inference.blinding import Blinding
from wtheta.inference.likelihood import Likelihood
from wtheta.inference.model import Model, Setup
from wtheta.inference.posterior import DZ_POINTS, Chain, Posterior, integrate, sample
from wtheta.seeds import stream

LEVELS = ndtr(np.arange(-2, 3))
"""The quantiles at −2σ, −1σ, the median, +1σ and +2σ."""

PRESSED = 4
"""A posterior is pressed against its prior if χ² at an end of it is this near the least: 2σ."""


@dataclass(frozen=True, eq=False)
class Fit:
    """A chain and the likelihood behind it. A blinded fit does not hold the true covariance."""

    likelihood: Likelihood
    chain: Chain
    scheme: str = ""
    fingerprint: str = ""
    """The scheme and the key's fingerprint are empty unless the fit is blinded."""

    @property
    def setup(self) -> Setup:
        return self.likelihood.model.setup

    @property
    def blinded(self) -> bool:
        return bool(self.scheme)


def fit_bias(
    model: Model,
    measurement: Measurement,
    *,
    blinding: Blinding | None,
    seed: int,
    max_steps: int = 20_000,
) -> Fit:
    """Sample b and δz. `blinding` has no default, so that nothing is unblinded by omission."""
    likelihood, rng = Likelihood.of(model, measurement), stream(seed, "fit", model.setup.name)
    if blinding is None:
        return Fit(likelihood, sample(likelihood, rng, max_steps))
    blinded = blinding(likelihood)
    return Fit(blinded, sample(blinded, rng, max_steps), blinding.scheme, blinding.key.fingerprint)


def constraints(posterior: Posterior) -> dict[str, float]:
    """Medians, the 16% and 84% points, and half the distance between those as the error."""
    row: dict[str, float] = {}
    for name, values in (("b", posterior.b), ("dz", posterior.dz)):
        low, median, high = posterior.quantiles(values, LEVELS[1:4])
        row |= {name: median, f"{name}_err": (high - low) / 2}
        row |= {f"{name}_16": low, f"{name}_84": high}
    return row


def goodness(likelihood: Likelihood, grid: Posterior) -> dict[str, Any]:
    """χ² at the peak, and whether the prior on b cuts into the posterior.

    The prior on δz adds a term to χ² for the parameter that it adds, so dof = bins − 1.
    """
    setup, peak = likelihood.model.setup, grid.weights.argmax()
    chi2 = -2 * float(likelihood.log_posterior(grid.b[peak], grid.dz[peak]))
    at_ends = -2 * likelihood.log_posterior(np.c_[list(setup.prior)], setup.shifts(DZ_POINTS))
    dof, pressed = len(likelihood.w) - 1, bool(at_ends.min() < chi2 + PRESSED)
    return {"chi2": chi2, "dof": dof, "p_value": float(chdtrc(dof, chi2)), "pressed": pressed}


def summarise(fits: Sequence[Fit]) -> Table:
    """A row for each fit (V20 Table 5)."""
    rows = [
        {
            "sample": fit.setup.name,
            **constraints(fit.chain),
            **goodness(fit.likelihood, integrate(fit.likelihood)),
            "family": fit.setup.family,
            "z_mean": fit.setup.redshifts.mean,
            "theta_min": fit.likelihood.model.theta_min,
            "steps": fit.chain.steps,
            "tau": fit.chain.tau,
            "blinded": fit.blinded,
        }
        for fit in fits
    ]
    return Table(rows, units={"theta_min": "arcmin"}, meta=blinding_note(fits))


def blinding_note(fits: Sequence[Fit]) -> dict[str, Any]:
    """What a file made from these fits should say about blinding."""
    notes = {(fit.scheme, fit.fingerprint) for fit in fits}
    if len(notes) != 1:
        raise ValueError("Fits that go in one file must all be blinded in the same way.")
    scheme, fingerprint = notes.pop()
    if not scheme:
        return {"blinded": False}
    return {"blinded": True, "blinding_scheme": scheme, "key_fingerprint": fingerprint}
