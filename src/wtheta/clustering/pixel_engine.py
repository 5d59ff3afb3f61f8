"""Quick w(θ) from counts in pixels, for the differences between corrections of one mock.

A selection is even within its pixels, so where a galaxy lies in one adds nothing to what a
correction changes. Small angles come from flat tiles, and large ones from spherical harmonics.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, product

import numpy as np
from ducc0 import fft
from ducc0.sht import adjoint_synthesis
from scipy.fft import next_fast_len

from wtheta.clustering import kernels
from wtheta.clustering.bins import Bins
from wtheta.clustering.fields import Correlation, Field, values_of
from wtheta.clustering.tiles import Tile, make_tiles
from wtheta.sky.maps import Footprint, SkyMap
from wtheta.sky.patches import Patches, bisected
from wtheta.sky.pixels import ARCMIN, pixel_area, pixel_size, pixels_of, rings_of
from wtheta.sky.sample import Sample, pair_weight
from wtheta.theory import summed_power

PIXELS = 4
"""A map serves the angles beyond so many of its pixels, until one four times coarser can."""
SPHERE_NSIDE = 128
"""Harmonics take over at this nside or less."""
STEP = 0.8
"""Of the tiles' grids, in pixels."""
FLAT_SIDE = 20 * 60
"""In arcmin: the most sky that is flattened at once."""
BLOCK = 6
"""The side of a block of it, in units of the largest lag. Pairs between blocks are left out."""


def coarsest_nside(bins: Bins) -> int:
    """That of the maps which the smallest angle needs, if it is over a degree."""
    wanted = PIXELS * pixel_size(1) / bins.min
    return int(min(2 * SPHERE_NSIDE, 2 ** max(3, np.ceil(np.log2(wanted)))))


class PixelEstimator:
    """Galaxies are spread evenly in pixels of `nside`. There is no jackknife."""

    def __init__(self, footprint: Footprint, bins: Bins, nside: int):
        self.footprint, self.bins, self.parts = footprint, bins, list[_Tiles | _Sphere]()
        nside, low = max(nside, coarsest_nside(bins)), bins.min
        while nside > 8 and PIXELS * pixel_size(nside // 2) <= low:
            nside //= 2
        self.grid = footprint.resampled(nside)
        while low < bins.max and nside > SPHERE_NSIDE:
            high = PIXELS * pixel_size(nside // 4)
            self.parts.append(_Tiles(footprint.resampled(nside), bins.edges.clip(low, high)))
            nside, low = nside // 4, high
        if low < bins.max:
            self.parts.append(_Sphere(footprint.resampled(nside), bins.edges.clip(min=low)))
        self._transforms = lru_cache(maxsize=8)(self._transform)

    def __call__(self, correlations: Sequence[Correlation]) -> np.ndarray:
        """w(θ) of shape (correlations, bins)."""
        # Each is taken as soon as all its fields have come up, while their transforms are kept.
        turn = {field: k for k, field in enumerate(dict.fromkeys(chain(*correlations)))}
        order = sorted(dict.fromkeys(correlations), key=lambda c: max(turn[field] for field in c))
        known = {c: self._w(c) for c in order}
        return np.array([known[c] for c in correlations])

    def _w(self, c: Correlation) -> np.ndarray:
        shot = 0.0
        if isinstance(c.second, Sample):
            shot = c.first.self_pairs(c.second).sum() / pair_weight(c.first, c.second)
        excess, rr = np.zeros((2, self.bins.count))
        for part, d1, d2, r1, r2 in zip(self.parts, *map(self._transforms, c), strict=True):
            first = d1 - r1
            second = first if d1 is d2 and r1 is r2 else d2 - r2
            excess += part.pairs(first, second) - shot * part.spill
            rr += part.pairs(r1, r2)
        return excess / rr + shot

    def _transform(self, field: Field) -> list[np.ndarray]:
        own = values_of(field, self.footprint, self.grid.nside)
        values = own.at(self.grid.pixels, self.grid.nside).astype(np.float32)
        values /= values.sum(dtype=float)
        sky, transforms = SkyMap(own.nside, self.grid.pixels, values), []
        for part in self.parts:
            sky = sky if sky.nside == part.grid.nside else sky.summed(part.grid.nside)
            transforms.append(part.transform(sky.values))
        return transforms


class _Tiles:
    """Each point of a flat grid takes the value of the pixel under it."""

    def __init__(self, grid: Footprint, edges: np.ndarray):
        self.grid, step, cells = grid, STEP * pixel_size(grid.nside), bisected(grid, 2)
        cells = replace(cells, values=np.zeros_like(cells.values))
        lags = int(edges[-1] / step) + 2
        self.size = next_fast_len((BLOCK + 1) * lags, real=True)
        side, blocks = self.size - lags, []
        for tile in make_tiles(cells, FLAT_SIDE):
            raster = _raster(tile, cells, grid, step * ARCMIN)
            for row, column in product(*(range(0, length, side) for length in raster.shape)):
                block = raster[row : row + side, column : column + side]
                if block.max() >= 0:
                    padding = [(0, self.size - length) for length in block.shape]
                    blocks.append(np.pad(block, padding, constant_values=-1))
        self.index = np.array(blocks)

        self.lags = np.arange(-lags, lags + 1)
        share = step**2 / pixel_area(grid.nside)
        self.kernel = _annuli(edges / step, lags) * share**2
        same, near = np.zeros((len(self.lags),) * 2), range(-2, 3)
        for dy, dx in product(near, near):
            moved = np.roll(self.index, (dy, dx), (1, 2))
            same[lags + dy, lags + dx] = np.count_nonzero((moved == self.index) & (moved >= 0))
        self.spill = self.kernel @ same.ravel() / len(grid.pixels)
        """What a galaxy adds to each bin by pairing with itself."""

    def transform(self, values: np.ndarray) -> np.ndarray:
        return fft.r2c(np.append(values.astype(np.float32), np.float32(0)).take(self.index), (1, 2))

    def pairs(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        power = np.einsum("tyx,tyx->yx", first.view(np.float32), second.view(np.float32))
        power = (power[:, ::2] + power[:, 1::2]).astype(complex)
        lags = fft.c2r(power, (0, 1), self.size, forward=False, inorm=2)
        return self.kernel @ lags[np.ix_(self.lags, self.lags)].ravel()


class _Sphere:
    def __init__(self, grid: Footprint, edges: np.ndarray):
        self.grid, self.lmax = grid, 3 * grid.nside
        self.rings, self.places = rings_of(grid.nside, grid.pixels)
        self.kernel = kernels.caps(edges, self.lmax)
        self.spill = kernels.leak(self.kernel)

    def transform(self, values: np.ndarray) -> np.ndarray:
        rings = np.zeros((1, int(self.rings["nphi"].sum())), np.float32)
        rings[0, self.places] = values
        return adjoint_synthesis(map=rings, lmax=self.lmax, spin=0, **self.rings)[0]

    def pairs(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return self.kernel @ summed_power(first, second, self.lmax)


def _raster(tile: Tile, cells: Patches, grid: Footprint, step: float) -> np.ndarray:
    """The pixel under each point of a grid over a tile, or −1."""
    ahead, along, above = tile.frame @ cells.xyz[tile.cells].T
    pad = pixel_size(cells.nside) * ARCMIN
    x, y = (
        np.arange(a.min() - pad, a.max() + pad, step) for a in (np.arctan2(along, ahead), above)
    )
    across = np.sqrt(1 - y**2)[:, None]
    local = np.stack(np.broadcast_arrays(across * np.cos(x), across * np.sin(x), y[:, None]), -1)
    nside = max(grid.nside, cells.nside)
    under = pixels_of(nside, local.reshape(-1, 3) @ tile.frame)
    own = SkyMap(cells.nside, cells.pixels[tile.cells], tile.cells).index(under, nside) >= 0
    return np.where(own, grid.index(under, nside), -1).reshape(len(y), len(x))


def _annuli(edges: np.ndarray, lags: int) -> np.ndarray:
    """Each bin's area that each lag stands for, by linear interpolation. Edges are in steps."""
    side, angles = 2 * lags + 1, np.linspace(0, 2 * np.pi, 8 * lags, endpoint=False)
    kernel = np.zeros((len(edges) - 1, side, side))
    for weights, inner, outer in zip(kernel, edges, edges[1:], strict=False):
        count = 4 + 2 * int(outer - inner)
        radii = np.sqrt(inner**2 + (np.arange(count) + 0.5) / count * (outer**2 - inner**2))
        (row, dy), (column, dx) = (
            np.divmod(lags + np.outer(radii, turn(angles)), 1) for turn in (np.sin, np.cos)
        )
        for i, j in np.ndindex(2, 2):
            place = row.astype(int) + i, column.astype(int) + j
            np.add.at(weights, place, np.abs((1 - i - dy) * (1 - j - dx)))
        weights *= np.pi * (outer**2 - inner**2) / weights.sum()
    return kernel.reshape(len(kernel), -1)
