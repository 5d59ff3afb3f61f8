"""From a measurement to a row of V20's Table 5."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from astropy.table import Table
from scipy.special import chdtrc, ndtr

from wtheta.clustering.estimator import Measurement
from wtheta.inference.blinding import LARGEST, Blinding
from wtheta.inference.data import Data
from wtheta.inference.likelihood import Likelihood
from wtheta.inference.model import Model
from wtheta.inference.posterior import Chain, Posterior, sample
from wtheta.inference.setup import PARAMETERS
from wtheta.seeds import stream

LEVELS = ndtr(np.arange(-2, 3))
"""The quantiles at −2σ, −1σ, the median, +1σ and +2σ."""

PRESSED = 2
"""In σ. A peak that is this near an end of its prior is shaped by it."""


class Goodness(NamedTuple):
    """What the verdict needs. It is taken before blinding, and so never depends on the key."""

    chi2: float
    """At the peak. Each Gaussian prior adds a term for the parameter that it adds."""
    dof: int
    outside: list[bool]
    """Whether each b lies so far beyond its prior that every blinding shows it."""
    pressed: list[bool]
    """Whether the prior may shape it. While blind, only a prior that is too narrow counts."""

    @classmethod
    def of(cls, likelihood: Likelihood, *, blind: bool) -> Self:
        (best, error), (low, high) = likelihood.peak.amplitudes, likelihood.model.priors**2
        room = np.minimum(best - low, high - best) / error
        outside = room < -max(PRESSED, LARGEST)
        pressed = ((high - low) / 2 / error if blind else room) < PRESSED
        dof = len(likelihood.w) - len(best)
        return cls(float(likelihood.peak.chi2), dof, outside.tolist(), (pressed | outside).tolist())

    @property
    def p_value(self) -> float:
        return float(chdtrc(self.dof, self.chi2))


@dataclass(frozen=True, eq=False)
class Fit:
    """A chain and the likelihood behind it. A blinded fit does not hold the true covariance."""

    likelihood: Likelihood
    chain: Chain
    goodness: Goodness
    scheme: str = ""
    fingerprint: str = ""
    """The scheme and the key's fingerprint are empty unless the fit is blinded."""

    @property
    def model(self) -> Model:
        return self.likelihood.model

    @property
    def name(self) -> str:
        """Its sample's, or for several those joined by `+`, as far as a file's name allows."""
        names = self.model.names
        whole = "+".join(names)
        return whole if len(whole.encode()) <= 200 else f"{names[0]}+...+{names[-1]}"

    @property
    def blinded(self) -> bool:
        return bool(self.scheme)


def fit_bias(
    model: Model,
    measurement: Data | Measurement,
    *,
    blinding: Blinding | None,
    seed: int,
    max_steps: int = 20_000,
) -> Fit:
    """Sample the parameters. `blinding` has no default, lest a fit be unblinded by omission."""
    likelihood, rng = Likelihood.of(model, measurement), stream(seed, "fit", *model.names)
    goodness = Goodness.of(likelihood, blind=blinding is not None)
    if blinding is None:
        return Fit(likelihood, sample(likelihood, rng, max_steps), goodness)
    blinded, fingerprint = blinding(likelihood), blinding.key.fingerprint
    return Fit(blinded, sample(blinded, rng, max_steps), goodness, blinding.scheme, fingerprint)


def constraints(posterior: Posterior, sample: int = 0) -> dict[str, float]:
    """Medians, the 16% and 84% points, and half the distance between those as the error."""
    row: dict[str, float] = {}
    for name, values in zip(PARAMETERS, posterior.points[:, sample].T, strict=True):
        low, median, high = posterior.quantiles(values, LEVELS[1:4])
        row |= {name: median, f"{name}_err": (high - low) / 2}
        row |= {f"{name}_16": low, f"{name}_84": high}
    return row


def summarise(fits: Sequence[Fit]) -> Table:
    """A row for each sample (V20 Table 5). Those of a joint fit share its χ²."""
    rows = [
        {
            "sample": setup.name,
            **constraints(fit.chain, k),
            "chi2": fit.goodness.chi2,
            "dof": fit.goodness.dof,
            "p_value": fit.goodness.p_value,
            "pressed": fit.goodness.pressed[k],
            "family": setup.family,
            "z_mean": setup.redshifts.mean,
            "theta_min": fit.model.cuts[k],
            "steps": fit.chain.steps,
            "tau": fit.chain.tau,
            "blinded": fit.blinded,
            "fit": fit.name,
            "physics": fit.model.physics,
        }
        for fit in fits
        for k, setup in enumerate(fit.model.setups)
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
