"""Fitting catalogues and footprints to each other."""

import logging

import numpy as np

from wtheta.errors import InputError
from wtheta.sky.maps import Footprint, SkyMap
from wtheta.sky.pixels import neighbours
from wtheta.sky.randoms import check_randoms
from wtheta.sky.sample import Sample
from wtheta.sky.voids import check_filled

MAX_OUTSIDE = 0.5
"""A mask may remove galaxies, but not most of them."""
RANDOMS_PER_PIXEL = 16

log = logging.getLogger(__name__)


def footprint_of(randoms: Sample) -> Footprint:
    """The density of randoms, on the finest grid that they fill, scaled to a maximum of one."""
    points = randoms.tally(4096)
    while points.nside > 32 and points.values.mean() < RANDOMS_PER_PIXEL:
        points = points.summed(points.nside // 2)
    weight = randoms.summed(nside := points.nside)
    # Pixels fuller than the ninth decile are so by chance, and would make the area too small.
    fraction = np.minimum(weight.values / np.quantile(weight.values, 0.9), 1)
    return Footprint(nside, weight.pixels[fraction > 0], fraction[fraction > 0])


def seen_by(randoms: Sample | None, grid: Footprint) -> Footprint:
    """A grid whose areas are measured by a user's random points, if there are any."""
    if randoms is None:
        return grid
    counts = randoms.counts(grid)
    return Footprint(grid.nside, grid.pixels, counts * grid.values.sum() / counts.sum())


def on_footprint(
    sample: Sample, footprint: Footprint, where: str, *, randoms: Sample | None = None
) -> Sample:
    """The galaxies in the footprint, provided that the two describe the same sky.

    If it was made from `randoms` it is not exact, so pixels next to it count as inside.
    """
    kept = _inside(sample, footprint, where, exact=randoms is None)
    if randoms is not None:
        check_randoms(kept, randoms, footprint, where)
    check_filled(kept, footprint, where, randoms)
    return kept


def _inside(sample: Sample, footprint: Footprint, where: str, *, exact: bool) -> Sample:
    region: SkyMap = footprint
    if not exact:
        stray = sample.tally(footprint.nside).pixels
        stray = stray[footprint.index(stray, footprint.nside) < 0]
        beside = (footprint.index(neighbours(footprint.nside, stray), footprint.nside) >= 0).any(
            axis=1
        )
        pixels = np.sort(np.r_[footprint.pixels, stray[beside]])
        region = SkyMap(footprint.nside, pixels, np.empty(0))
    inside = region.index(sample.points) >= 0
    if inside.mean() < 1 - MAX_OUTSIDE:
        raise InputError(
            f"{1 - inside.mean():.0%} of the galaxies in {where} lie outside the footprint. Check "
            "that RA and Dec are in degrees and not swapped, and that the mask has the right "
            "ordering and frame and is 1, not 0, where the sky was observed."
        )
    if inside.all():
        return sample
    log.warning(
        "%s: %d of %d rows lie outside the footprint and are dropped.",
        where,
        (~inside).sum(),
        len(inside),
    )
    return sample[inside]
