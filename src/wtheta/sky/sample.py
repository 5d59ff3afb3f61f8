"""Galaxies, or random points, on the sky."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from wtheta.errors import InputError
from wtheta.sky.maps import SkyMap
from wtheta.sky.pixels import (
    FINEST,
    centres,
    find,
    points_at,
    polar_angles,
    sky_angles,
    vectors_at,
)


@dataclass(frozen=True, eq=False)
class Sample:
    """Weighted points with other columns, sorted so that any HEALPix pixel is one slice."""

    points: np.ndarray
    """Positions as pixels of nside `FINEST`, in increasing order."""
    vectors: np.ndarray | None
    """Their unit vectors, unless they are just the centres of those pixels."""
    weights: np.ndarray
    columns: Mapping[str, np.ndarray] = field(default_factory=dict)

    @classmethod
    def from_angles(
        cls,
        ra: np.ndarray,
        dec: np.ndarray,
        weights: np.ndarray | None = None,
        columns: Mapping[str, np.ndarray] | None = None,
        *,
        rounded: bool = False,
    ) -> Self:
        """From RA and Dec in degrees. Rows are reordered, and may be `rounded` to 0.4 mas."""
        _check_rows(np.asarray(ra), np.asarray(dec), weights, columns or {})
        angles = polar_angles(ra, dec)
        points = points_at(angles)
        order = _order(points)
        angles = angles[:0] if rounded else angles.take(order, axis=0)
        return cls(
            points[order],
            None if rounded else vectors_at(angles),
            np.ones(len(order)) if weights is None else np.asarray(weights, dtype=float)[order],
            {name: np.asarray(values)[order] for name, values in (columns or {}).items()},
        )

    @classmethod
    def from_points(cls, points: np.ndarray) -> Self:
        """Unweighted, from pixels of nside `FINEST`."""
        in_order = (points[1:] >= points[:-1]).all()
        return cls(points if in_order else np.sort(points), None, np.ones(len(points)))

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, rows: np.ndarray) -> Self:
        """The rows picked by a boolean mask or by increasing indices."""
        index = np.flatnonzero(rows) if rows.dtype == bool else rows
        columns = {name: values[index] for name, values in self.columns.items()}
        xyz = None if self.vectors is None else self.vectors.take(index, 0)
        points, weights = self.points[index], self.weights[index]
        return replace(self, points=points, vectors=xyz, weights=weights, columns=columns)

    @cached_property
    def xyz(self) -> np.ndarray:
        """Unit vectors."""
        return centres(FINEST, self.points) if self.vectors is None else self.vectors

    @property
    def angles(self) -> tuple[np.ndarray, np.ndarray]:
        """RA and Dec in degrees."""
        return sky_angles(self.xyz)

    @property
    def size(self) -> int:
        """The number of galaxies."""
        return len(self)

    @property
    def squares(self) -> np.ndarray:
        """The shot noise of each point's weight."""
        return self.weights if self.unweighted else self.weights**2

    @cached_property
    def unweighted(self) -> bool:
        return bool(self.weights.min(initial=1) == self.weights.max(initial=1))

    @cached_property
    def effective_count(self) -> float:
        """The number of unweighted points that have the same shot noise."""
        return float(self.total**2 / self.squares.sum())

    @cached_property
    def total(self) -> float:
        """Of the weights."""
        return float(self.weights.sum())

    def weighted(self, factor: np.ndarray) -> Self:
        """The same points with their weights multiplied."""
        return replace(self, weights=self.weights * factor)

    def with_columns(self, **columns: np.ndarray) -> Self:
        """The same points with more columns."""
        return replace(self, columns={**self.columns, **columns})

    def counts(self, grid: SkyMap) -> np.ndarray:
        """The summed weight in each pixel of a map. Points outside it are not counted."""
        return self.summed(grid.nside).at(grid.pixels, grid.nside)

    def summed(self, nside: int) -> SkyMap:
        """The weight in each pixel that holds any point."""
        return SkyMap(FINEST, self.points, self.weights).summed(nside)

    def tally(self, nside: int) -> SkyMap:
        """The number of points in each such pixel."""
        ones = self.weights if self.unweighted else np.ones(len(self), np.float32)
        return SkyMap(FINEST, self.points, ones).summed(nside)

    def self_pairs(self, other: Sample) -> np.ndarray:
        """For each point, the weight of the pair that it would form with itself in `other`."""
        if other is self:
            return self.squares
        twin = find(other.points, self.points)
        return np.where(twin >= 0, self.weights * other.weights[twin], 0)


def pair_weight(first: Sample, second: Sample) -> float:
    """Of all their pairs, at any separation and with self-pairs."""
    return first.total * second.total


def _order(points: np.ndarray) -> np.ndarray:
    """That of a stable sort, by way of a far faster one."""
    # Each row's number takes the place of its last bits, since values sort faster than indices.
    bits = len(points).bit_length()
    keys = points >> bits
    keys <<= bits
    keys |= np.arange(len(points))
    keys.sort()
    order = keys & (2**bits - 1)
    keys >>= bits
    tie = keys[1:] == keys[:-1]
    tied = np.flatnonzero(np.r_[tie, False] | np.r_[False, tie])
    order[tied] = order[tied][np.argsort(points[order[tied]], kind="stable")]
    return order


def _check_rows(
    ra: np.ndarray, dec: np.ndarray, weights: np.ndarray | None, columns: Mapping[str, np.ndarray]
) -> None:
    others = [dec, *columns.values(), *([] if weights is None else [weights])]
    if ra.ndim != 1 or any(len(values) != len(ra) for values in others):
        raise InputError("Give RA, Dec, weights and columns as arrays of one length.")
    if not (np.isfinite(ra).all() and (np.abs(dec) <= 90).all()):
        raise InputError("Some positions are NaN, or have a Dec beyond ±90°. Drop those rows.")
    if weights is not None and not (np.isfinite(weights) & (np.asarray(weights) >= 0)).all():
        raise InputError("Some weights are negative, infinite or NaN. Drop those rows.")
