"""Pairs with a map at angles that are too small for the grids.

At zero angle they are a sum over pixels, and at the first resolved bin the grids give them. In
between they fall as the mask's structure function does, which is measured along short transects.
"""

from typing import NamedTuple, cast

import numpy as np

from wtheta.clustering.fields import Correlation, Field, detail_of, home_of, values_of
from wtheta.sky.counts import has_positions
from wtheta.sky.maps import Footprint, SkyMap
from wtheta.sky.patches import Patches
from wtheta.sky.pixels import (
    ARCMIN,
    FINEST,
    centres,
    pixel_area,
    pixels_of,
    random_points,
)
from wtheta.sky.sample import Sample

GROUPS, TRANSECTS = 10, 200
"""So many groups of so many. The groups' scatter gives the error."""
LAGS, POINTS = 16, 96
EDGE_NOISE = 0.3
"""Galaxies near an edge lose more or fewer partners than the mean. This scales that variance."""


class Bridge(NamedTuple):
    counts: dict[int, np.ndarray]
    """For each term that has a map, by (ends, within), patch and bin."""
    variance: np.ndarray
    """Of w."""


class _Density(NamedTuple):
    """A map's share of its whole for each arcmin², which is `level` times its `mask`."""

    mask: Footprint
    level: SkyMap

    @classmethod
    def of(cls, field: Field, footprint: Footprint, patches: Patches) -> _Density:
        own = values_of(field, footprint, max(patches.nside, detail_of(field, footprint)))
        mask = home_of(field, footprint).resampled(own.nside)
        scale = np.float32(own.values.sum(dtype=float) * pixel_area(own.nside))
        level = np.divide(
            own.values,
            mask.values * scale,
            np.zeros(len(own.values), np.float32),
            where=mask.values > 0,
        )
        return cls(mask, SkyMap(own.nside, mask.pixels, level))

    def at(self, pixels: np.ndarray, nside: int = FINEST) -> np.ndarray:
        return self.mask.at(pixels, nside) * self.level.at(pixels, nside)


def bridge(
    c: Correlation, resolved: np.ndarray, edges: np.ndarray, footprint: Footprint, patches: Patches
) -> Bridge:
    """All but the last of some bins, given that one's counts by term, (ends, within) and patch."""
    maps = {f: _Density.of(f, footprint, patches) for f in dict.fromkeys(c) if not has_positions(f)}
    rings, middles = np.pi * np.diff(edges**2), (edges[:-1] + edges[1:]) / 2
    falls = _falls(list(maps.values()), edges, patches)
    fall, counts = falls.mean(axis=0)[:-1], {}
    for k, (a, b) in enumerate(c.terms):
        if not (has_positions(a) and has_positions(b)):
            a, b = (b, a) if has_positions(b) else (a, b)
            start = _touching(maps.get(a) or cast(Sample, a), maps[b], patches)
            ends, within = resolved[k, ..., None] / rings[-1]
            all_ends = start[:, None] + (ends - start[:, None]) * fall
            crossing = (ends - within) * middles[:-1] / middles[-1]
            counts[k] = np.array([all_ends, all_ends - crossing]) * rings[:-1]
            lost = abs(1 - ends.sum() / start.sum())
    noise = sum(1 / sample.effective_count for sample in c[:2]) * (2 if c.first is c.second else 1)
    variance = lost**2 * falls.var(axis=0, ddof=1)[:-1] / GROUPS
    return Bridge(counts, variance + EDGE_NOISE * lost * noise * np.abs(fall * (1 - fall)))


def _touching(first: Sample | _Density, second: _Density, patches: Patches) -> np.ndarray:
    """The share of all pairs for each arcmin² of separation, at none, in each patch."""
    if isinstance(first, Sample):
        pairs = SkyMap(FINEST, first.points, first.weights * second.at(first.points))
        scale = 1 / first.weights.sum()
    else:
        (mask, level), other = sorted((first, second), key=lambda own: -own.mask.nside)
        values = mask.values * level.values * other.at(mask.pixels, mask.nside)
        values *= mask.peaks if mask is other.mask else 1
        pairs, scale = SkyMap(mask.nside, mask.pixels, values), pixel_area(mask.nside)
    cells = pairs.summed(patches.nside).at(patches.pixels, patches.nside)
    return scale * np.bincount(patches.values, cells, patches.count)


def _falls(maps: list[_Density], edges: np.ndarray, patches: Patches) -> np.ndarray:
    """The structure function in each bin over that in the last, for each group of transects."""
    rng, count, step = np.random.default_rng(0), GROUPS * TRANSECTS, edges[-1] / LAGS
    middle = centres(FINEST, random_points(rng.choice(patches.pixels, count), patches.nside, rng))
    along = np.cross(middle, rng.standard_normal((count, 3)))
    along *= step * ARCMIN / np.linalg.norm(along, axis=1, keepdims=True)
    points = middle[:, None] + along[:, None] * (np.arange(POINTS) - POINTS / 2)[:, None]
    pixels = pixels_of(FINEST, points.reshape(-1, 3)).reshape(GROUPS, -1, POINTS)
    values = np.array([own.at(pixels) / own.level.values.mean() for own in maps])
    lags = np.arange(LAGS + 1)
    changes = (values[..., lag:] - values[..., : POINTS - lag] for lag in lags)
    structure = np.transpose([np.square(own).mean(axis=(0, 2, 3)) for own in changes])
    # A mask with no edge that the transects met has a straight one somewhere.
    structure = structure + 1e-12 * lags
    theta = np.sqrt(np.linspace(edges[:-1] ** 2, edges[1:] ** 2, 9))
    binned = np.array([np.interp(theta / step, lags, own).mean(axis=0) for own in structure])
    usual = binned.mean(axis=0) / binned[:, -1].mean()
    return usual + (binned - usual * binned[:, -1:]) / binned[:, -1].mean()
