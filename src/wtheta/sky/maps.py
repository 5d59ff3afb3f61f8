"""Sparse HEALPix maps: the footprint, and the selection and tracers that live on it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, Self

import numpy as np
from scipy.spatial import KDTree

from wtheta.errors import InputError
from wtheta.sky.pixels import (
    FINEST,
    centres,
    children,
    depth,
    distinct,
    find,
    frozen,
    grouped,
    nside_for,
    pixel_area,
    random_points,
)

Apply = Literal["randoms", "weights"]
"""Whether a Selection shapes the randoms, or its inverse weights the galaxies."""


@dataclass(frozen=True, eq=False)
class SkyMap:
    """Values in some pixels of the sky. `pixels` is NESTED, sorted and without repeats."""

    nside: int
    pixels: np.ndarray
    values: np.ndarray

    def _check(self) -> None:
        """For maps that users make, of which the estimators assume all this."""
        pixels, kind = self.pixels, type(self).__name__
        if int(self.nside).bit_count() != 1 or len(pixels) != len(self.values):
            raise InputError(
                f"A {kind} needs an nside that is a power of two, and a value a pixel."
            )
        in_range = not len(pixels) or 0 <= pixels[0] <= pixels[-1] < 12 * self.nside**2
        if not (in_range and (pixels[1:] > pixels[:-1]).all()):
            raise InputError(f"A {kind} needs NESTED pixel numbers, sorted and without repeats.")
        if not 0 <= self.values.min(initial=0) <= self.values.max(initial=0) < np.inf:
            raise InputError(
                f"A {kind} has negative, infinite or NaN values. Leave those pixels out."
            )

    @property
    def xyz(self) -> np.ndarray:
        """Unit vectors of the pixel centres."""
        return centres(self.nside, self.pixels)

    def index(self, pixels: np.ndarray, nside: int = FINEST) -> np.ndarray:
        """The entry that holds each point (or pixel no larger than ours); −1 outside the map."""
        return find(self.pixels, pixels, depth(nside, self.nside))

    def at(self, pixels: np.ndarray, nside: int = FINEST, *, outside: float = 0) -> np.ndarray:
        """The value at each point (or pixel no larger than ours)."""
        kind = np.result_type(self.values, outside)
        if pixels is self.pixels and nside == self.nside:
            return self.values.astype(kind)
        index = self.index(pixels, nside)
        values = (
            self.values.take(index).astype(kind, copy=False)
            if len(self.values)
            else np.empty(index.shape, kind)
        )
        values[index < 0] = outside
        return values

    def nearest(self, points: np.ndarray) -> np.ndarray:
        """The value at each point; for a point outside the map, that of the nearest pixel."""
        index = self.index(points)
        outside = index < 0
        if outside.any():
            index[outside] = KDTree(self.xyz).query(centres(FINEST, points[outside]))[1]
        return self.values[index]

    def summed(self, nside: int) -> SkyMap:
        """The sum of the values inside each pixel of a coarser grid."""
        values = frozen(self.values, np.float32 if self.values.dtype == np.float32 else float)
        return SkyMap(
            nside, *grouped(frozen(self.pixels, np.int64), values, depth(self.nside, nside))
        )

    def scattered(self, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """A random point in each of some entries."""
        return random_points(self.pixels[rows], self.nside, rng)


@dataclass(frozen=True, eq=False)
class Footprint(SkyMap):
    """The unmasked fraction of each pixel. Pixels that are wholly masked are left out."""

    _resampled: dict[int, Footprint] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        self._check()

    @property
    def areas(self) -> np.ndarray:
        """The unmasked area of each pixel in arcmin²."""
        return self.values * pixel_area(self.nside)

    @property
    def finest(self) -> int:
        """The nside of the mask that it came from."""
        return self.nside

    @property
    def peaks(self) -> np.ndarray | float:
        """The mask over its mean in each pixel, in those of the `finest` that are observed."""
        return 1

    def texture(self, rows: np.ndarray, nside: int) -> np.ndarray:
        """The same in every pixel of `nside` within some entries; or nothing, if it is 1."""
        return np.empty(0, np.float32)

    @cached_property
    def area(self) -> float:
        """The unmasked area in deg²."""
        return float(self.values.sum(dtype=float)) * pixel_area(self.nside) / 3600

    @cached_property
    def hidden_variance(self) -> float:
        """That of the mask within the finest pixels, which their fractions miss, over its mean²."""
        squares = np.square(self.values).sum(dtype=float)
        return max(0, float(self.values.sum(dtype=float) / squares) - 1)

    def resampled(self, nside: int) -> Footprint:
        """The same area on another grid."""
        if nside == self.nside:
            return self
        if nside not in self._resampled:
            self._resampled[nside] = (
                self._coarser(nside) if nside < self.nside else self._finer(nside)
            )
        return self._resampled[nside]

    def only(self, kept: np.ndarray) -> Footprint:
        """Some of its entries."""
        return Footprint(self.nside, self.pixels[kept], self.values[kept])

    def within(self, region: SkyMap) -> Footprint:
        """The part that lies in the pixels of another map."""
        fine = self.resampled(max(self.nside, region.nside))
        return fine.only(region.index(fine.pixels, fine.nside) >= 0)

    def _coarser(self, nside: int) -> Footprint:
        coarse = self.summed(nside)
        return Footprint(nside, coarse.pixels, coarse.values * (nside / self.nside) ** 2)

    def _finer(self, nside: int) -> Footprint:
        values = np.repeat(self.values, (nside // self.nside) ** 2)
        return Footprint(nside, children(self.pixels, self.nside, nside), values)

    def expected(self, selection: Selection | None, nside: int) -> np.ndarray:
        """Footprint × Selection, averaged in each pixel of `self.resampled(nside)`."""
        if selection is None:
            return self.resampled(nside).values
        fine = self.resampled(max(nside, selection.nside))
        product = fine.values * selection.at(fine.pixels, fine.nside)
        if fine.nside == nside:
            return product
        return Footprint(fine.nside, fine.pixels, product).resampled(nside).values


@dataclass(frozen=True, eq=False)
class Selection(SkyMap):
    """The relative chance of observing a galaxy, 1 + δ_OR, with mean 1 over the footprint.

    Functions that take an optional Selection read `None` as uniform.
    """

    def __post_init__(self) -> None:
        self._check()

    @classmethod
    def normalised(cls, footprint: Footprint, density: np.ndarray) -> Self:
        """From a density, in any unit, in each pixel of a footprint."""
        mean = np.average(density, weights=footprint.values)
        return cls(footprint.nside, footprint.pixels, density / mean)

    def weights(self, points: np.ndarray) -> np.ndarray:
        """1 / Selection at each point, and 0 where nothing can be observed."""
        chance = self.nearest(points)
        return np.divide(1, chance, out=np.zeros(len(chance)), where=chance > 0)


def union(footprints: Iterable[Footprint], points: Iterable[np.ndarray] = ()) -> Footprint:
    """Whole coarse pixels that cover some footprints, and any points that lie just outside them."""
    parts = list(footprints)
    nside = max(128, nside_for(np.sqrt(min(part.area for part in parts))))
    covered = [part.resampled(nside).pixels for part in parts]
    covered += [
        SkyMap(FINEST, own, np.zeros(len(own), np.float32)).summed(nside).pixels for own in points
    ]
    pixels = distinct(np.concatenate(covered))
    return Footprint(nside, pixels, np.ones(len(pixels)))


@dataclass(frozen=True, eq=False)
class Rotated(SkyMap):
    """A map that came in another frame. Each pixel took the value under its centre."""
