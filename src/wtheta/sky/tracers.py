"""Maps of observing conditions, with a value in every pixel of the footprint."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from astropy.table import Table
from scipy.spatial import KDTree

from wtheta.errors import InputError
from wtheta.sky.gaps import find_markers, is_marked
from wtheta.sky.maps import Footprint, SkyMap
from wtheta.sky.pixels import FINEST, centres, chord, parents, pixel_area, pixel_size
from wtheta.sky.sample import Sample

MAX_GAP = 30
"""How far, in arcmin, a value may be carried into pixels that lack one."""
MAX_TILE_GAP = 120
COUNT_NSIDE = 512
MAX_UNCOVERED = 0.02
"""The share of the footprint that may lie further than that from any value."""

log = logging.getLogger(__name__)


@dataclass
class Gaps:
    """Where a tracer had no value. The functions that make its map record that here."""

    share: float = 0
    """Of the footprint, which took the nearest value."""
    markers: list[float] = field(default_factory=list)
    """Values that were found to mean that there is none."""


@dataclass(frozen=True, eq=False)
class Tracers:
    """Named maps over the pixels of `grid`, which holds their unmasked fractions."""

    grid: Footprint
    maps: dict[str, np.ndarray]
    gaps: dict[str, Gaps] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)

    def label(self, name: str) -> str:
        return f"{name} [{unit}]" if (unit := self.units.get(name)) else name

    def matrix(self, names: Sequence[str]) -> np.ndarray:
        """Values of shape (pixels, tracers)."""
        return np.stack([self.maps[name] for name in names], axis=1).astype(float)

    def standardised(self, names: Sequence[str]) -> np.ndarray:
        """The same with mean 0 and variance 1 over the area, and outliers brought in to 5."""
        offsets = self.matrix(names) - np.average(self.matrix(names), 0, self.grid.values)
        spread = np.sqrt(np.average(offsets**2, 0, self.grid.values))
        return np.clip(offsets / np.where(np.ptp(offsets, axis=0) > 0, spread, np.inf), -5, 5)

    def of_galaxies(self, galaxies: Sample, names: Sequence[str]) -> np.ndarray:
        """Values of shape (galaxies, tracers): a galaxy's own if it has one, else its pixel's."""
        pixel = SkyMap(self.grid.nside, self.grid.pixels, np.arange(len(self.grid.pixels)))
        values = self.matrix(names)[pixel.nearest(galaxies.points)]
        for column, name in zip(values.T, names, strict=True):
            own = galaxies.columns.get(name, column)
            np.copyto(column, own, where=np.isfinite(own))
        return values

    def on(self, part: Footprint) -> Tracers:
        """The maps over a part of the footprint."""
        grid = part.resampled(self.grid.nside)
        index = self.grid.index(grid.pixels, grid.nside)
        return replace(self, grid=grid, maps={n: values[index] for n, values in self.maps.items()})

    def coarsened(self, nside: int) -> Tracers:
        """Means over the unmasked area of larger pixels."""
        nside = min(nside, self.grid.nside)
        maps = {
            name: weighted_mean(
                SkyMap(self.grid.nside, self.grid.pixels, values), self.grid.values, nside
            )
            for name, values in self.maps.items()
        }
        return Tracers(self.grid.resampled(nside), maps, units=self.units)

    def compacted(self, names: Sequence[str], fewest: int) -> Tracers:
        """Some of the maps, in pixels as large as those they came in, while more than `fewest`."""
        own = Tracers(self.grid, {name: self.maps[name] for name in names}, units=self.units)
        pixels, nside, count = self.grid.pixels, self.grid.nside, len(self.grid.pixels)
        steps = np.any([values[1:] != values[:-1] for values in own.maps.values()], axis=0)
        while count > fewest:
            parent = parents(pixels, self.grid.nside, nside // 2)
            inside = parent[1:] == parent[:-1]
            # Gaps that were filled may make a few steps inside a map's own pixels.
            if np.count_nonzero(steps & inside) > MAX_UNCOVERED * np.count_nonzero(~inside):
                break
            nside, count = nside // 2, int(np.count_nonzero(~inside)) + 1
        return own.coarsened(nside) if nside < self.grid.nside else own


def check_varied(tracers: Iterable[np.ndarray]) -> None:
    if not any(np.ptp(values) for values in tracers):
        raise InputError("Every tracer is constant over the footprint. Give one that varies.")


def from_map(
    source: SkyMap, footprint: Footprint, nside: int, name: str, gaps: Gaps | None = None
) -> np.ndarray:
    """A map's values on the footprint at `nside`, averaged over unmasked area if it is finer."""
    grid = footprint.resampled(nside)
    region = grid.resampled(min(nside, source.nside))
    near = region.index(source.pixels, source.nside) >= 0
    near[near] = np.isfinite(unmarked(source.values[near], name, gaps))
    source = SkyMap(source.nside, source.pixels[near], source.values[near])
    if source.nside > nside and near.any():
        common = min(source.nside, max(footprint.nside, nside))
        source = SkyMap(
            common,
            source.summed(common).pixels,
            weighted_mean(source, np.ones(len(source.pixels)), common),
        )
        weights = footprint.resampled(common).at(source.pixels, common)
        with np.errstate(invalid="ignore"):
            source = SkyMap(
                nside, source.summed(nside).pixels, weighted_mean(source, weights, nside)
            )
    values = source.at(grid.pixels, max(nside, source.nside), outside=np.nan)
    return filled(values, grid, name, gaps, reach=max(MAX_GAP, pixel_size(source.nside)))


def unmarked(values: np.ndarray, name: str, gaps: Gaps | None = None) -> np.ndarray:
    """With NaN in place of any marker for "no value"."""
    markers = find_markers(values)
    for marker in markers:
        count = is_marked(values, [marker]).sum()
        log.warning(
            "The tracer `%s` is %g in %d places, which is taken for no value.", name, marker, count
        )
    if gaps:
        gaps.markers = sorted({*gaps.markers, *markers})
    return np.where(is_marked(values, markers), np.nan, values) if markers else values


def pixel_sums(points: np.ndarray, values: np.ndarray, nside: int) -> Table:
    """The `total` and `count` of finite values in each `pixel`, from values by (column, row)."""
    pixels, index = np.unique(parents(points, FINEST, nside), return_inverse=True)
    finite = np.isfinite(values)
    total, count = (
        np.reshape(
            [np.bincount(index, row, len(pixels)) for row in rows], (len(values), len(pixels))
        ).T
        for rows in (np.where(finite, values, 0), finite)
    )
    return Table({"pixel": pixels, "total": total, "count": count.astype(np.int32)})


def from_sums(
    sums: Iterable[Table],
    grid: Footprint,
    names: Sequence[str],
    gaps: dict[str, Gaps] | None = None,
) -> dict[str, np.ndarray]:
    """Pixel means of catalogue columns, from the `pixel_sums` of each part of a catalogue."""
    totals, counts = np.zeros((2, len(grid.pixels), len(names)))
    for part in sums:
        index = grid.index(part["pixel"], grid.nside)
        for result, name in ((totals, "total"), (counts, "count")):
            values = np.asarray(part[name], float).reshape(len(part), len(names))
            np.add.at(result, index[index >= 0], values[index >= 0])
    with np.errstate(invalid="ignore"):
        means = totals / counts
    return {
        name: filled(mean, grid, name, (gaps or {}).get(name))
        for name, mean in zip(names, means.T, strict=True)
    }


def from_nearest(
    points: np.ndarray, values: np.ndarray, grid: Footprint, name: str, gaps: Gaps | None = None
) -> np.ndarray:
    """The value of the nearest row, as for a table with one row for each tile."""
    usable = np.isfinite(values)
    distance, row = KDTree(centres(FINEST, points[usable])).query(grid.xyz)
    near = distance < chord(np.array(MAX_TILE_GAP))
    return filled(np.where(near, np.append(values[usable], np.nan)[row], np.nan), grid, name, gaps)


def from_counts(
    sums: Iterable[Table], grid: Footprint, name: str, gaps: Gaps | None = None
) -> np.ndarray:
    """Rows per deg², from the `pixel_sums` at `COUNT_NSIDE` of a condition on them."""
    coarse = grid.resampled(COUNT_NSIDE)
    counts = np.zeros(len(coarse.pixels))
    for part in sums:
        index = coarse.index(part["pixel"], COUNT_NSIDE)
        np.add.at(counts, index[index >= 0], part["total"][index >= 0, 0])
    # A large area without a single row was not covered by the catalogue.
    wide = SkyMap(COUNT_NSIDE, coarse.pixels, counts).summed(64).at(coarse.pixels, COUNT_NSIDE) > 0
    density = SkyMap(
        COUNT_NSIDE, coarse.pixels[wide], counts[wide] * 3600 / pixel_area(COUNT_NSIDE)
    )
    return from_map(density, grid, grid.nside, name, gaps)


def filled(
    values: np.ndarray,
    grid: Footprint,
    name: str,
    gaps: Gaps | None = None,
    *,
    reach: float = MAX_GAP,
) -> np.ndarray:
    """Give each pixel without a value that of the nearest pixel with one."""
    known = np.isfinite(values)
    if known.all():
        return values
    uncovered = 1.0
    if known.any():
        xyz = grid.xyz
        distance, nearest = KDTree(xyz[known]).query(xyz[~known])
        uncovered = grid.values[~known][distance > chord(np.array(reach))].sum() / grid.values.sum()
    if uncovered > MAX_UNCOVERED:
        raise InputError(
            f"The tracer `{name}` has no value near {uncovered:.0%} of the footprint. Check its "
            "ordering and frame, or mask that area."
        )
    share = float(np.average(~known, weights=grid.values))
    log.warning(
        "The tracer `%s` has no value in %.2g%% of the footprint, which takes the nearest.",
        name,
        100 * share,
    )
    if gaps:
        gaps.share = share
    result = values.copy()
    result[~known] = values[known][nearest]
    return result


def weighted_mean(source: SkyMap, weights: np.ndarray, nside: int) -> np.ndarray:
    total, weight = (
        SkyMap(source.nside, source.pixels, values).summed(nside).values
        for values in (source.values * weights, weights)
    )
    return total / weight
