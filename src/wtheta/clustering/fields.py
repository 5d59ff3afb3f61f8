"""What the estimators correlate: galaxies, and randoms or the maps that stand for them."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from wtheta.sky.counts import Counts
from wtheta.sky.maps import Footprint, Selection, SkyMap
from wtheta.sky.patches import Patches
from wtheta.sky.sample import Sample, pair_weight


class Elsewhere(NamedTuple):
    """Footprint × Selection for a sample whose footprint is only a part of the grids'."""

    footprint: Footprint
    selection: Selection | None = None


Field = Sample | Selection | Elsewhere | None
"""Galaxies, or Footprint × Selection in place of random points; `None` is the bare footprint."""


class Correlation(NamedTuple):
    """Two samples, each with its selection. Use one sample twice for an autocorrelation.

    A selection may be a catalogue of random points. For a quick estimator, `second` may be a
    Selection, which stands for a catalogue of its randoms.
    """

    first: Sample
    second: Any
    first_selection: Field = None
    second_selection: Field = None

    @classmethod
    def auto(cls, sample: Sample, selection: Selection | None = None) -> Correlation:
        return cls(sample, sample, selection, selection)

    @property
    def terms(self) -> list[tuple[Field, Field]]:
        """The two fields of DD, DR, RD and RR."""
        return [
            (a, b)
            for a in (self.first, self.first_selection)
            for b in (self.second, self.second_selection)
        ]


def values_of(field: Field, footprint: Footprint, nside: int) -> SkyMap:
    """A field in the pixels of its own footprint, to any scale."""
    grid = (footprint := home_of(field, footprint)).resampled(nside)
    if isinstance(field, Sample):
        return SkyMap(nside, grid.pixels, field.counts(grid))
    return SkyMap(nside, grid.pixels, footprint.expected(_selection_of(field), nside))


def home_of(field: Field, footprint: Footprint) -> Footprint:
    if isinstance(field, Counts):
        return field.mask
    return field.footprint if isinstance(field, Elsewhere) else footprint


def detail_of(field: Field, footprint: Footprint) -> int:
    """The nside within whose pixels a map is even, but for the texture of a packed mask."""
    own = field.pixelisation if isinstance(field, Counts) else _selection_of(field)
    return max(home_of(field, footprint).nside, own.nside if own else 1)


def own_pairs(first: Sample, second: Sample, patches: Patches) -> np.ndarray:
    """The share of all pairs that are of a point with itself, in each patch."""
    first, second = sorted((first, second), key=len)
    own = replace(first, weights=first.self_pairs(second))
    return by_patch(own, patches) / pair_weight(first, second)


def by_patch(sample: Sample, patches: Patches) -> np.ndarray:
    """The weight in each patch's cells."""
    return np.bincount(patches.values, sample.counts(patches), patches.count)


def _selection_of(field: Field) -> Selection | None:
    selection = field.selection if isinstance(field, Elsewhere) else field
    return selection if isinstance(selection, Selection) else None
