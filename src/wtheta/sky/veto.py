"""Masking the sky on which a tracer takes extreme values."""

import logging
from collections.abc import Mapping, Sequence

import numpy as np

from wtheta.errors import InputError
from wtheta.sky.maps import Footprint, SkyMap
from wtheta.sky.sample import Sample
from wtheta.sky.tracers import Tracers

Limit = float | str | None
"""A value of the tracer, a percentile of the area such as `"99%"`, or no limit."""

MAX_VETOED = 0.5

log = logging.getLogger(__name__)


def find_veto(tracers: Tracers, limits: Mapping[str, Sequence[Limit]]) -> Footprint:
    """The pixels in which any tracer lies outside its lower and upper limit."""
    grid = tracers.grid
    vetoed = np.zeros(len(grid.pixels), bool)
    for name, (low, high) in limits.items():
        values = tracers.maps[name]
        outside = (values < _value(low, values, grid, -np.inf)) | (
            values > _value(high, values, grid, np.inf)
        )
        vetoed |= outside
        log.info(
            "The limits on `%s` mask %.2f%% of the area.",
            name,
            100 * np.average(outside, weights=grid.values),
        )
        if np.average(vetoed, weights=grid.values) > MAX_VETOED:
            raise InputError(
                f"With `keep` for the tracer `{name}`, most of the footprint is masked. Its values "
                f"run from {values.min():g} to {values.max():g}. Widen the limits."
            )
    return Footprint(grid.nside, grid.pixels[vetoed], grid.values[vetoed])


def unvetoed_footprint(footprint: Footprint, veto: SkyMap) -> Footprint:
    fine = footprint.resampled(max(footprint.nside, veto.nside))
    return fine.only(veto.index(fine.pixels, fine.nside) < 0)


def unvetoed_sample(sample: Sample, veto: SkyMap | None) -> Sample:
    """For galaxies and for random points alike."""
    if veto is None:
        return sample
    kept = veto.index(sample.points) < 0
    log.info("The limits on tracers drop %d of %d rows.", (~kept).sum(), len(kept))
    return sample[kept]


def _value(limit: Limit, values: np.ndarray, grid: Footprint, default: float) -> float:
    if isinstance(limit, str):
        share = float(limit.removesuffix("%"))
        return float(np.percentile(values, share, weights=grid.values, method="inverted_cdf"))
    return default if limit is None else limit
