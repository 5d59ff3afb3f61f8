"""HEALPix maps of counts, in place of a catalogue."""

import logging
from os import PathLike
from typing import Any

import numpy as np

from wtheta.errors import InputError
from wtheta.io.maps import MapLike, read_map
from wtheta.sky.counts import Counts
from wtheta.sky.coverage import MAX_OUTSIDE
from wtheta.sky.maps import Footprint, Rotated
from wtheta.sky.voids import check_filled

PARTIAL, SIGMAS = 0.7, 5
"""Pixels with less than this fraction show whether the counts follow the mask."""

log = logging.getLogger(__name__)


def read_counts(path: MapLike, mask: Footprint, **options: Any) -> tuple[Counts, int]:
    """The galaxies on a mask, and the number in the whole map. Pixels that it lacks hold none."""
    found = read_map(path, regrid=False, **options)
    name = str(path) if isinstance(path, str | PathLike) else "the map of counts"
    if found.values.min() < 0 or (found.values != found.values.round()).any():
        raise InputError(
            f"Some values of {name} are negative or not whole. Give the number of galaxies in each "
            "pixel: a density, a contrast or a sum of weights does not say what its shot noise is."
        )
    counts = Counts.from_map(found, mask, rotated=isinstance(found, Rotated))
    total, kept = found.values.sum(dtype=float), counts.weights.sum()
    if not kept > (1 - MAX_OUTSIDE) * total:
        raise InputError(
            f"Most galaxies of {name} lie outside the footprint, or it has none. Check the "
            "ordering and frame of both maps."
        )
    if kept < total:
        log.warning("%s: %d of %d galaxies are masked, and are dropped.", name, total - kept, total)
    _check_masked(counts, name)
    check_filled(counts, mask, name, None)
    return counts, int(total)


def _check_masked(counts: Counts, name: str) -> None:
    """Refuse partly masked pixels that are as full as if they were not."""
    grid = counts.mask.resampled(counts.pixelisation.nside)
    values, partial = counts.counts(grid), grid.values < PARTIAL
    if partial.all() or not partial.any():
        return
    density = values[~partial].sum() / grid.values[~partial].sum()
    masked, whole = density * grid.values[partial].sum(), density * partial.sum()
    excess = values[partial].sum() - masked
    if excess > max((whole - masked) / 2, SIGMAS * np.sqrt(masked * values.var() / values.mean())):
        raise InputError(
            f"Partly masked pixels of {name} hold as many galaxies as whole ones. Count only the "
            "galaxies on the mask, without dividing by its fractions, or mask whole pixels."
        )
