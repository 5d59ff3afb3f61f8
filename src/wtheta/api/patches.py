"""One set of jackknife patches for any samples, of one survey or of several."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral

import numpy as np

from wtheta.api.galaxies import Galaxies, by_survey, points_of
from wtheta.io.patches import read_centres
from wtheta.io.tables import TableLike
from wtheta.sky.maps import Footprint, SkyMap
from wtheta.sky.patches import PATCH, Patches, around, labelled, make_patches

type PatchesLike = int | Patches | TableLike | None
"""Their number, or TreeCorr's centres as a file, a table or an array.

`None` stands for the survey's `patch` column, or else for `USUAL` patches.
"""
USUAL = 31


def patches_for(galaxies: Mapping[str, Galaxies], given: PatchesLike = None) -> Patches:
    """Over all the sky that any of the samples has. `Patches.on` gives those of each footprint."""
    if isinstance(given, Patches):
        return given
    footprints = [survey.footprint for survey in by_survey(galaxies)]
    points = list(dict.fromkeys(s for kind in points_of(galaxies) for s in kind.values()))
    if given is None and any(PATCH in sample.columns for sample in points):
        return replace(labelled(points, _covered(footprints)), given=True)
    return patches_over(footprints, USUAL if given is None else given)


def patches_over(footprints: list[Footprint], given: int | TableLike) -> Patches:
    """So many, or those around some centres."""
    if isinstance(given, Integral):
        return make_patches(_covered(footprints), int(given))
    return replace(around(read_centres(given), _covered(footprints)), given=True)


def _covered(footprints: list[Footprint]) -> Footprint:
    """The largest fraction that any of them has in each pixel."""
    if len(set(footprints)) == 1:
        return footprints[0]
    nside = max(128, min(1024, *(footprint.nside for footprint in footprints)))
    parts: list[SkyMap] = [footprint.resampled(nside) for footprint in footprints]
    pixels = np.unique(np.concatenate([part.pixels for part in parts]))
    return Footprint(nside, pixels, np.max([part.at(pixels, nside) for part in parts], axis=0))
