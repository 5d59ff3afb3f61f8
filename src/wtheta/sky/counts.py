"""Galaxies that are known only as a HEALPix map of counts."""

from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import j0

from wtheta.sky.maps import Footprint, SkyMap
from wtheta.sky.pixels import ARCMIN, FINEST, centres, depth, pixel_size, pixels_of, random_points
from wtheta.sky.sample import Sample

COUNT = "COUNT"


class Pixelisation(NamedTuple):
    """The pixels of a map of counts, and whether they were `rotated` from another frame."""

    nside: int
    rotated: bool = False

    @property
    def smallest(self) -> float:
        """The smallest angle that it supports, in arcmin. Rotation repeats some pixels."""
        return pixel_size(self.nside) * (3 if self.rotated else 1)

    @property
    def description(self) -> str:
        power = 6 if self.rotated else 4
        return f"Multiply C_ell by the pixel window of nside {self.nside} to the power {power}."

    @property
    def separations(self) -> np.ndarray:
        """A fair sample of the angles between two points of one pixel, in arcmin."""
        return _within_pixels() * pixel_size(self.nside)

    def noise_window(self, ell: np.ndarray) -> np.ndarray:
        """By which white noise in the map is smoothed: the square of HEALPix's pixel window."""
        angles = np.quantile(self.separations, (np.arange(400) + 0.5) / 400) * ARCMIN
        reach = (ell + 0.5) * pixel_size(self.nside) * ARCMIN
        return np.where(reach < 20, j0(np.outer(ell + 0.5, angles)).mean(axis=1), 0)

    def window(self, ell: np.ndarray) -> np.ndarray:
        """By which its C_ℓ is smoothed: in counting, in spreading the counts, and in rotating."""
        return self.noise_window(ell) ** (3 if self.rotated else 2)


@dataclass(frozen=True, eq=False)
class Counts(Sample):
    """A row for each occupied pixel, whose galaxies are spread evenly over its unmasked part."""

    pixelisation: Pixelisation = field(kw_only=True)
    mask: Footprint = field(kw_only=True)

    @classmethod
    def from_map(cls, counts: SkyMap, mask: Footprint, *, rotated: bool = False) -> Counts:
        """Of the pixels that hold galaxies and are not wholly masked."""
        kept = (counts.values > 0) & (
            mask.resampled(counts.nside).at(counts.pixels, counts.nside) > 0
        )
        xyz, values = centres(counts.nside, counts.pixels[kept]), counts.values[kept].astype(float)
        pixelisation = Pixelisation(counts.nside, rotated)
        columns = {COUNT: values, "input_row": counts.pixels[kept]}
        return cls(
            pixels_of(FINEST, xyz),
            xyz,
            values,
            columns,
            pixelisation=pixelisation,
            mask=mask,
        )

    @classmethod
    def drawn(cls, expected: SkyMap, mask: Footprint, rng: np.random.Generator) -> Counts:
        """A Poisson number of galaxies in each pixel."""
        counts = rng.poisson(expected.values)
        kept = np.flatnonzero(counts)
        points, values = (
            expected.pixels[kept] << depth(FINEST, expected.nside),
            counts[kept].astype(float),
        )
        pixelisation = Pixelisation(expected.nside)
        return cls(points, None, values, {COUNT: values}, pixelisation=pixelisation, mask=mask)

    @property
    def size(self) -> int:
        return int(self.columns[COUNT].sum())

    @property
    def squares(self) -> np.ndarray:
        return self.weights**2 / self.columns[COUNT]

    def self_pairs(self, other: Sample) -> np.ndarray:
        """Two maps do not say which galaxies they share."""
        return self.squares if other is self else np.zeros(len(self))

    def counts(self, grid: SkyMap) -> np.ndarray:
        if grid.nside <= self.pixelisation.nside:
            return super().counts(grid)
        coarse, fine = (self.mask.resampled(n) for n in (self.pixelisation.nside, grid.nside))
        density = super().counts(coarse) / coarse.values * (coarse.nside / fine.nside) ** 2
        spread = fine.values * density[coarse.index(fine.pixels, fine.nside)]
        return SkyMap(fine.nside, fine.pixels, spread).at(grid.pixels, grid.nside)


def pixelisation_of(sample: object) -> Pixelisation | None:
    return sample.pixelisation if isinstance(sample, Counts) else None


def has_positions(sample: object) -> bool:
    """Whether something is a catalogue of points."""
    return isinstance(sample, Sample) and not isinstance(sample, Counts)


@cache
def _within_pixels() -> np.ndarray:
    """In pixel sizes. Pixels have much the same shapes at every nside."""
    rng, nside = np.random.default_rng(0), 256
    pixels = rng.integers(12 * nside**2, size=200_000)
    first, second = (centres(FINEST, random_points(pixels, nside, rng)) for _ in range(2))
    return np.linalg.norm(first - second, axis=1) / (pixel_size(nside) * ARCMIN)
