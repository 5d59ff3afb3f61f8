"""Pair counts between galaxies and selections at one resolution, by FFTs over tiles."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import filterfalse
from typing import NamedTuple

import numpy as np
from ducc0 import fft
from scipy.sparse import csr_array

from wtheta.clustering import kernels
from wtheta.clustering.fields import Field, detail_of, home_of, own_pairs, values_of
from wtheta.clustering.lags import correlation, folded
from wtheta.clustering.tiles import Window, deposit, make_tiles, make_window
from wtheta.progress import progress
from wtheta.sky.counts import Counts, has_positions
from wtheta.sky.maps import Footprint
from wtheta.sky.patches import Patches
from wtheta.sky.pixels import ARCMIN, FINEST, pixel_size, ranges
from wtheta.sky.sample import Sample

OVERSAMPLING = 1.6
"""Grid step over pixel size. Below this, the pixel lattice beats against the grid."""

MAX_TILE_SIDE = 9 * 60
MAX_TILE_STEPS = 1000


def cell_size(nside: int) -> float:
    """The grid step, in arcmin, that goes with a footprint sampled at `nside`."""
    return OVERSAMPLING * pixel_size(nside)


class Product(NamedTuple):
    """Pairs to count, with their first end in `first`."""

    first: Field
    second: Field
    within: bool = False
    """Count only the pairs that have both ends in one patch."""


@dataclass(frozen=True)
class GridCounts:
    """Counts for fields that are each scaled to a sum of one."""

    pairs: dict[Product, np.ndarray]
    """By the patch of the first end, and by bin. Self-pairs are removed."""
    roughness: dict[Field, float]
    """Power at the grid's resolution limit, in units in which unclustered points have Σw²."""
    blur: np.ndarray
    """For each bin edge, the width in arcmin of the zone in which pairs are misplaced."""
    flattened: bool = False
    """Whether they ignore the curvature of the sky."""


class _Source(NamedTuple):
    """Positions that several fields may share, with the rows that each patch cell holds."""

    bounds: np.ndarray
    weights: dict[Field, np.ndarray]
    positions: Sample | Footprint


class Grids:
    """The tiles and kernels for one range of angles, with the footprint sampled at `nside`."""

    def __init__(self, footprint: Footprint, patches: Patches, edges: np.ndarray, nside: int):
        self.footprint, self.patches, self.edges, self.nside = footprint, patches, edges, nside
        self.cell = cell_size(nside)
        self.tiles = make_tiles(patches, min(MAX_TILE_SIDE, MAX_TILE_STEPS * self.cell))
        self.height = max(tile.height for tile in self.tiles)
        self.lags = kernels.reach(edges[-1], self.cell, self.height)
        xyz = patches.xyz
        self.windows = [make_window(t, patches, xyz, self.cell, self.lags) for t in self.tiles]
        self.kernel = kernels.annuli(edges, self.cell, 0, self.lags)
        self.node = self.height * np.sqrt(3) / 2

    @cached_property
    def flat(self) -> list[csr_array]:
        return [folded(self.kernel, self.lags, odd=False)]

    @cached_property
    def curved(self) -> list[csr_array]:
        """On the sphere the kernel depends on the height y of a pair's first end.

        These are its terms in 1, y and y², which make it exact at y = 0 and at ± `node`.
        """
        bend = kernels.annuli(self.edges, self.cell, self.node, self.lags) - self.kernel
        return [*self.flat, *(folded(bend, self.lags, odd=odd) for odd in (True, False))]

    def count(
        self, products: Sequence[Product], *, curved: bool, threads: int = 1, quiet: bool = False
    ) -> GridCounts:
        """Count all products in one pass, so that they share deposits and transforms.

        Without `curved`, each tile is taken to be flat. That error cancels between the four terms
        of Landy–Szalay as long as all four come from the grid.
        """
        products = list(dict.fromkeys(products))
        sources = self._sources(list(dict.fromkeys(f for p in products for f in p[:2])))
        pairs = {p: np.zeros((self.patches.count, len(self.edges) - 1)) for p in products}
        roughness: dict[Field, float] = defaultdict(float)
        with ThreadPoolExecutor(threads) as pool:
            terms = self.curved if curved else self.flat
            count = partial(self._count_window, sources=sources, products=products, terms=terms)
            results: Iterable = pool.map(count, self.windows)
            results = results if quiet else progress(results, "grids", len(self.windows))
            for tile, (counts, powers) in zip(self.tiles, results, strict=True):
                for product, row in zip(products, counts, strict=True):
                    pairs[product][tile.patch] += row
                for field, power in powers.items():
                    roughness[field] += power
        leak = self.kernel @ kernels.self_pair(self.lags)
        remove_self_pairs(pairs, leak, self.edges, self.patches)
        return GridCounts(pairs, roughness, self._blur(), not curved)

    def _blur(self) -> np.ndarray:
        """A sixth of a step from the deposit, and the mean shear of a flattened tile."""
        shear = self.height * (self.height + self.edges * ARCMIN) / 10
        return self.cell / 6 + shear * self.edges

    def _sources(self, fields: Sequence[Field]) -> list[_Source]:
        sources = [
            _Source(self._bounds(f.points, FINEST), {f: _scaled(f.weights)}, f)
            for f in fields
            if isinstance(f, Sample) and has_positions(f)
        ]
        maps: dict[Footprint, list[Field]] = defaultdict(list)
        for field in filterfalse(has_positions, fields):
            maps[home_of(field, self.footprint)].append(field)
        for footprint, group in maps.items():
            detail = max(self.patches.nside, *(detail_of(field, footprint) for field in group))
            lattice = footprint.resampled(min(self.nside, detail))
            weights: dict[Field, np.ndarray] = {}
            for field in group:
                weights[field] = _scaled(values_of(field, footprint, lattice.nside).values)
            bounds = self._bounds(lattice.pixels, lattice.nside)
            sources.append(_Source(bounds, weights, lattice))
        return sources

    def _bounds(self, pixels: np.ndarray, nside: int) -> np.ndarray:
        size = (nside // self.patches.nside) ** 2
        return np.searchsorted(pixels, np.add.outer([0, 1], self.patches.pixels) * size)

    def _deposit(self, window: Window, source: _Source) -> dict[Field, np.ndarray]:
        """For each field, grids of the tile, of its patch, and of everything."""
        grids = {field: np.zeros((3, *window.shape), np.float32) for field in source.weights}
        for layer, cells in enumerate(window.layers):
            rows = ranges(*source.bounds[:, cells])
            if isinstance(source.positions, Footprint):
                lengths = np.diff(source.bounds[:, cells], axis=0)[0]
                places = window.cover(
                    source.positions.pixels[rows], source.positions.nside, self.nside, lengths
                )
                texture = source.positions.texture(rows, self.nside)
            else:
                places = window.locate(source.positions.xyz.take(rows, axis=0))
                texture = np.empty(0, np.float32)
            for field, grid in grids.items():
                if layer:
                    grid[layer] = grid[layer - 1]
                deposit(grid[layer], places, source.weights[field], rows, texture)
        return grids

    def _count_window(
        self,
        window: Window,
        sources: list[_Source],
        products: list[Product],
        terms: list[csr_array],
    ) -> tuple[list[np.ndarray], dict[Field, float]]:
        grids = {f: g for source in sources for f, g in self._deposit(window, source).items()}
        patch_layer = 1 if len(window.layers[1]) else 0
        y = (window.heights / self.node).astype(np.float32)[:, None]

        @cache
        def spectrum(field: Field, layer: int, power: int) -> np.ndarray:
            return fft.r2c(grids[field][layer] * y**power if power else grids[field][layer])

        def count(first: Field, second: Field, within: bool) -> np.ndarray:
            partners = spectrum(second, patch_layer if within else 2, 0)
            sizes = window.shape[1], self.lags
            parts = (
                kernel @ correlation(spectrum(first, 0, power), partners, *sizes, odd=power == 1)
                for power, kernel in enumerate(terms)
            )
            return np.sum(list(parts), axis=0)

        roughness = {first: _roughness(spectrum(first, 0, 0)) for first, _, _ in products}
        return [count(*product) for product in products], roughness


def remove_self_pairs(
    pairs: Mapping[Product, np.ndarray], leak: np.ndarray, edges: np.ndarray, patches: Patches
) -> None:
    """From counts by patch, in place. A point of unit weight adds the `leak` to each bin."""
    own = cache(lambda a, b: own_pairs(a, b, patches))
    for (first, second, _), counts in pairs.items():
        if isinstance(first, Counts) and first is second:
            within = np.histogram(first.pixelisation.separations, edges)[0]
            spill = within / len(first.pixelisation.separations)
        elif has_positions(first) and has_positions(second):
            spill = leak
        else:
            continue
        if spill.any() and isinstance(first, Sample) and isinstance(second, Sample):
            counts -= np.outer(own(first, second), spill)


def _scaled(weights: np.ndarray) -> np.ndarray:
    """To a sum of one."""
    return np.multiply(weights, 1 / weights.sum(dtype=float), np.empty(len(weights), np.float32))


def _roughness(spectrum: np.ndarray) -> float:
    """The mean power in a square of modes near the Nyquist circle, before the deposit's blur."""
    rows, columns = spectrum.shape[0] / 2, spectrum.shape[1]
    band = spectrum[int(0.55 * rows) : int(0.75 * rows), int(0.55 * columns) : int(0.75 * columns)]
    return float(np.mean(np.abs(band) ** 2) / np.sinc(0.65 / 2) ** 12)
