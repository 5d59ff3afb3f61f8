"""A large and very fine mask, held in about a byte for each of its pixels."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from wtheta.sky.maps import Footprint, SkyMap
from wtheta.sky.pixels import FINEST, children, depth, random_points

NSIDE, MOST_BITS = 4096, 64
"""The fractions are at this nside, unless each of its pixels would then need more bits."""
LARGE = 2**25
"""A finer mask is packed if it has room for more pixels than this."""


def nside_of(finest: int) -> int:
    """That of the fractions of a mask."""
    return max(NSIDE, finest // int(MOST_BITS**0.5))


@dataclass(frozen=True, eq=False)
class Packed(Footprint):
    """Each pixel's fraction, shared evenly among those of its finer pixels that are not masked."""

    bits: np.ndarray = field(kw_only=True)
    """For each pixel, bit k says whether its kth finer pixel is observed."""
    fine: int = field(kw_only=True)

    @classmethod
    def of(cls, parts: Iterable[SkyMap]) -> Self:
        """From parts of a mask, in order, that share none of its coarse pixels."""
        columns = []
        for part in parts:
            nside = nside_of(part.nside)
            count, coarse = (part.nside // nside) ** 2, part.summed(nside)
            kind = np.min_scalar_type(2**count - 1)
            own = kind.type(1) << (part.pixels & (count - 1)).astype(kind)
            bits = np.add.reduceat(own, np.searchsorted(part.pixels, coarse.pixels * count))
            columns.append(
                (coarse.pixels, (coarse.values / count).astype(np.float32), bits.astype(kind))
            )
        pixels, values, bits = map(np.concatenate, zip(*columns, strict=True))
        return cls(nside, pixels, values, bits=bits, fine=part.nside)

    @property
    def finest(self) -> int:
        return self.fine

    @property
    def peaks(self) -> np.ndarray:
        return np.float32(self._count) / np.bitwise_count(self.bits)

    @cached_property
    def hidden_variance(self) -> float:
        squares = (np.square(self.values) * self.peaks).sum(dtype=float)
        return max(0, float(self.values.sum(dtype=float) / squares) - 1)

    def texture(self, rows: np.ndarray, nside: int) -> np.ndarray:
        parts = np.arange((min(nside, self.fine) // self.nside) ** 2)
        shares = self._shares(self.bits[rows, None], parts, min(nside, self.fine))
        return (
            shares.repeat(max(1, nside // self.fine) ** 2) if nside > self.fine else shares.ravel()
        )

    def index(self, pixels: np.ndarray, nside: int = FINEST) -> np.ndarray:
        return np.where(self.at(pixels, nside) > 0, super().index(pixels, nside), -1)

    def at(self, pixels: np.ndarray, nside: int = FINEST, *, outside: float = 0) -> np.ndarray:
        rows, finest = super().index(pixels, nside), min(nside, self.fine)
        parts = (pixels >> depth(nside, finest)) & ((finest // self.nside) ** 2 - 1)
        values = self.values[rows] * self._shares(self.bits[rows], parts, finest)
        return np.where((rows >= 0) & (values > 0), values, np.float32(outside))

    def only(self, kept: np.ndarray) -> Self:
        return replace(
            self, pixels=self.pixels[kept], values=self.values[kept], bits=self.bits[kept]
        )

    def scattered(self, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        parts, waiting = np.zeros(len(rows), np.int64), np.arange(len(rows))
        while len(waiting):
            parts[waiting] = rng.integers(self._count, size=len(waiting))
            seen = self._shares(self.bits[rows[waiting]], parts[waiting], self.fine) > 0
            waiting = waiting[~seen]
        return random_points(self.pixels[rows] * self._count + parts, self.fine, rng)

    def _finer(self, nside: int) -> Footprint:
        rows = np.arange(len(self.pixels))
        values = self.values.repeat((nside // self.nside) ** 2) * self.texture(rows, nside)
        return Footprint(
            nside, children(self.pixels, self.nside, nside)[values > 0], values[values > 0]
        )

    @property
    def _count(self) -> int:
        return (self.fine // self.nside) ** 2

    def _shares(self, bits: np.ndarray, parts: np.ndarray, nside: int) -> np.ndarray:
        """The mask in some parts of some pixels, each of `nside`, over its mean in those pixels."""
        size, kind = (self.fine // nside) ** 2, bits.dtype
        own = (bits >> (parts * size).astype(kind)) & kind.type(2**size - 1)
        return np.bitwise_count(own) * np.float32(self._count / size) / np.bitwise_count(bits)
