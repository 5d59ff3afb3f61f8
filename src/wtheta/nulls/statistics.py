"""The null tests of each sample, as rows of one table."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from wtheta.clustering.estimator import Measurement
from wtheta.nulls.cells import Cells
from wtheta.nulls.chance import clean_contrasts, scatter, significance
from wtheta.nulls.slopes import Slopes
from wtheta.nulls.templates import BINS, Templates
from wtheta.sky.maps import Selection
from wtheta.sky.redshifts import Redshifts
from wtheta.sky.sample import Sample

VERSIONS = ("before", "after")
"""The correction."""
LEAST_AUTO = 0.1
"""A standardised map counts as correlated by at least this, so that noise implies nothing."""
PHOTO_Z_SCATTER, MOST_OVERLAP = 0.05, 0.03
"""Samples are apart if their n(z) overlap by less than this, after that blur times 1 + z."""
UNEVEN = 0.1
"""The share by which a slope may change with scale through curves that are left out."""
GENUINE = 0.05
"""The correlation coefficient that lensing and outliers may give samples that are apart."""


@dataclass(frozen=True, eq=False)
class Tested:
    """One sample in cells, beside mocks of it that have no systematic."""

    cells: Cells
    contrasts: np.ndarray
    """δ before and after the correction."""
    log_selection: np.ndarray
    mocks: np.ndarray
    weights: np.ndarray
    """Of each ring. They turn a correlation into its mean over the judged angles, in σ of w."""

    @classmethod
    def of(
        cls,
        cells: Cells,
        sample: Sample,
        selection: Selection | None,
        randoms: Sample | None,
        w: Measurement,
        mocks: int,
        rng: np.random.Generator,
    ) -> Self:
        """`w` is its final autocorrelation."""
        contrasts = np.transpose([cells.contrast(sample, s, randoms) for s in (None, selection)])
        level = cells.sky.expected(selection, cells.grid.nside) / cells.grid.values
        theta, (low, high) = cells.theta, w.bins.centres[w.judged][[0, -1]]
        distance = np.maximum(low / theta, theta / high).clip(min=1)
        judged = distance == distance.min()
        error = np.interp(np.log(theta), np.log(w.bins.centres[w.reported]), w.error[w.reported])
        return cls(
            cells,
            contrasts,
            np.log(level.clip(min=0.01)),
            clean_contrasts(cells, contrasts[:, 1], w, mocks, rng),
            judged / judged.sum() / error,
        )


def against_maps(tested: Tested, templates: Templates) -> Iterator[dict[str, Any]]:
    """A row for each map: the trend of the density, the cross-correlation, and the two slopes."""
    both = np.c_[tested.contrasts.astype(np.float32), tested.mocks]
    slopes = Slopes(templates, tested.mocks)
    density, slope = templates.binned(both), slopes(both)
    cross = tested.cells.correlations(both, templates.standard)
    scales = slopes.by_scale(tested.contrasts[:, 1] + tested.log_selection, tested.mocks)
    for k, name in enumerate(templates.names):
        # The densities have a mean of zero, so one bin says nothing new.
        free = density[:, k, templates.areas[k] > 0][:, 1:]
        trend = significance(free[:2], free[2:])
        p = 2 * np.min([significance(s[:2], s[2:]).p for s in slope[..., [k]]], axis=0)
        mean = cross[:, k] @ tested.weights
        auto = np.maximum(templates.autos[k], LEAST_AUTO) @ tested.weights
        chance = scatter(mean[2:]) ** 2 / auto
        change = scales.change[k, :, None]
        excess = (np.abs(change[:1]) - UNEVEN * abs(scales.large[k])).clip(min=0)
        yield {
            "map": name,
            **_by_version("implied", (mean[:2] ** 2 / auto - chance).clip(min=0)),
            "implied_err": chance,
            **_by_version("chi2", trend.chi2),
            "dof": free.shape[1],
            **_by_version("p_trend", trend.p),
            **_by_version("p_cross", p.clip(max=1)),
            "slope_large": scales.large[k],
            "slope_large_err": scales.large_error[k],
            "slope_small": scales.large[k] + change[0, 0],
            "slope_change_err": scatter(change[1:, 0]),
            "p_scale": significance(excess, change[1:]).p[0],
            "values": templates.centres[k],
            **_by_version("density", 1 + density[:2, k]),
            "density_err": scatter(density[2:, k]),
            **_curves(tested.cells, cross[:, k]),
        }


def between(first: Tested, second: Tested) -> dict[str, Any]:
    """A row for two samples that are apart, with what their correlation implies for the first."""
    cells, weights = first.cells, first.weights
    cross = cells.paired_correlations(*(np.c_[t.contrasts, t.mocks] for t in (first, second)))
    autos = [
        np.abs(cells.paired_correlations(t.contrasts, t.contrasts)[1] @ weights)
        for t in (first, second)
    ]
    mean = cross @ weights
    excess = (np.abs(mean[:2]) - GENUINE * np.sqrt(np.prod(autos))).clip(min=0)
    return {
        **_by_version("implied", mean[:2]),
        "implied_err": scatter(mean[2:]),
        **_by_version("p_cross", significance(excess[:, None], mean[2:, None]).p),
        **_curves(cells, cross),
    }


def are_apart(first: Redshifts, second: Redshifts) -> bool:
    """Whether two samples share no structure, even if their n(z) are of photometric redshifts."""
    z = np.linspace(0, max(first.z[-1], second.z[-1]) + 1, 400)
    a, b = (nz.blurred(PHOTO_Z_SCATTER).shares(z) for nz in (first, second))
    return bool(a @ b < MOST_OVERLAP * np.linalg.norm(a) * np.linalg.norm(b))


def _by_version(name: str, values: np.ndarray) -> dict[str, Any]:
    return {f"{name}_{version}": value for version, value in zip(VERSIONS, values, strict=True)}


def _curves(cells: Cells, cross: np.ndarray) -> dict[str, np.ndarray]:
    """With `BINS` entries each, so that the rows of any surveys fit in one table."""
    curves = {"theta": cells.theta, **_by_version("cross", cross[:2])}
    curves["cross_err"] = scatter(cross[2:])
    return {name: np.r_[own, np.full(BINS, np.nan)][:BINS] for name, own in curves.items()}
