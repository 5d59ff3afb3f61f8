"""Fits to mocks of known bias, and whether their errors mean what they say."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from astropy.table import Table
from scipy.stats import sem

from wtheta.clustering.estimator import Measurement
from wtheta.errors import InputError
from wtheta.inference.data import Data
from wtheta.inference.fit import constraints
from wtheta.inference.likelihood import Likelihood
from wtheta.inference.model import Model
from wtheta.inference.posterior import integrate

ALL = "all"
"""The `sample` of the row that pools every sample."""


def fit_mocks(
    model: Model, versions: Mapping[str, Sequence[Data | Measurement]], b_true: float
) -> Table:
    """An unblinded grid fit of each mock of one sample, in each version of the measurement."""
    rows = []
    for version, measurements in versions.items():
        for mock, measurement in enumerate(measurements):
            likelihood = Likelihood.of(model, measurement)
            row = {"version": version, "sample": model.label, "mock": mock, "b_true": b_true}
            row |= {"chi2": likelihood.peak.chi2, "dof": len(likelihood.w) - 1}
            rows.append(row | constraints(integrate(likelihood)))
    trials = Table(rows)
    trials["error_sigma"] = (trials["b"] - b_true) / trials["b_err"]
    trials["covered"] = (trials["b_16"] <= b_true) & (b_true <= trials["b_84"])
    return trials


def coverage(trials: Table) -> Table:
    """The mean error in σ and the 68% coverage, by version and sample, from `fit_mocks` rows."""
    rows = []
    for version in dict.fromkeys(trials["version"].tolist()):
        pooled = trials[trials["version"] == version]
        groups = [(n, pooled[pooled["sample"] == n]) for n in dict.fromkeys(pooled["sample"])]
        for name, group in [*groups, (ALL, pooled)]:
            rows.append({"version": version, "sample": name, **_statistics(group)})
    return Table(rows)


def _statistics(trials: Table) -> dict[str, Any]:
    """Samples of one mock share its sky, so standard errors come from the scatter of mocks."""
    by_mock = trials["mock", "error_sigma", "covered"].group_by("mock").groups.aggregate(np.mean)
    if len(by_mock) < 2:
        raise InputError("A coverage study needs at least two mocks.")
    row: dict[str, Any] = {"fits": len(trials)}
    for name, column in (("mean_error", "error_sigma"), ("coverage", "covered")):
        values = np.asarray(by_mock[column])
        row |= {name: values.mean(), f"{name}_err": sem(values)}
    return row | {"chi2_per_dof": trials["chi2"].sum() / trials["dof"].sum()}
