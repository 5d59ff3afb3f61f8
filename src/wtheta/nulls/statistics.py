"""The null tests of each sample, as rows of one table."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from wtheta.clustering.estimator import Measurement
from wtheta.nulls.cells import Cells
from wtheta.nulls.chance import clean_contrasts, scatter, significance
from wtheta.nulls.slopes import Slopes
from wtheta.nulls.templates import BINS, Templates
from wtheta.nulls.whitening import Whitening
from wtheta.sky.maps import Selection
from wtheta.sky.redshifts import Redshifts
from wtheta.sky.sample import Sample

VERSIONS = ("before", "after")
"""The correction."""
LEAST_AUTO = 0.1
"""A standardised map counts as correlated by at least this, so that noise implies nothing."""
BLUR, BLUR_IF_UNKNOWN, MOST_OVERLAP = 0.02, 0.05, 0.03
"""Samples are apart if their n(z) overlap by less than that, after a blur times 1 + z."""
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
        """`w` is its corrected autocorrelation."""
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

    @property
    def with_mocks(self) -> np.ndarray:
        """The two `contrasts`, and then the mocks."""
        return np.c_[self.contrasts.astype(np.float32), self.mocks]

    @cached_property
    def whitening(self) -> Whitening:
        return Whitening(self.cells.pyramid, self.mocks)


def against_maps(tested: Tested, templates: Templates) -> Iterator[dict[str, Any]]:
    """A row for each map: the trend of the density, the cross-correlation, and the two slopes."""
    both = tested.with_mocks
    slopes = Slopes(templates, tested.whitening)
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
    """A row for two samples that are apart, with what their correlation implies for the first.

    As for a map, it is tested on all scales and on the large ones alone.
    """
    cross = first.cells.paired_correlations(first.with_mocks, second.with_mocks)
    mean = cross @ first.weights
    a, b = (own.whitening(own.with_mocks) for own in (first, second))
    p = []
    for x, y in ((a[rows], b[rows]) for rows in first.whitening.ranges):
        sizes = np.linalg.norm(x, axis=0) * np.linalg.norm(y, axis=0)
        coefficient = (np.sum(x * y, axis=0) / sizes.clip(min=1e-30))[:, None]
        p.append(significance((np.abs(coefficient[:2]) - GENUINE).clip(min=0), coefficient[2:]).p)
    return {
        **_by_version("implied", mean[:2]),
        "implied_err": scatter(mean[2:]),
        **_by_version("p_cross", (2 * np.min(p, axis=0)).clip(max=1)),
        **_curves(first.cells, cross),
    }


def are_apart(first: Redshifts, second: Redshifts) -> bool:
    """Whether two samples share no structure, even if their n(z) have tails that are not known."""
    z = np.linspace(0, max(first.z[-1], second.z[-1]) + 1, 400)
    a, b = (
        nz.blurred(BLUR_IF_UNKNOWN if nz.unknown_errors else BLUR).shares(z)
        for nz in (first, second)
    )
    return bool(a @ b < MOST_OVERLAP * np.linalg.norm(a) * np.linalg.norm(b))


def _by_version(name: str, values: np.ndarray) -> dict[str, Any]:
    return {f"{name}_{version}": value for version, value in zip(VERSIONS, values, strict=True)}


def _curves(cells: Cells, cross: np.ndarray) -> dict[str, np.ndarray]:
    """With `BINS` entries each, so that the rows of any surveys fit in one table."""
    curves = {"theta": cells.theta, **_by_version("cross", cross[:2])}
    curves["cross_err"] = scatter(cross[2:])
    return {name: np.r_[own, np.full(BINS, np.nan)][:BINS] for name, own in curves.items()}
