"""Finding parts of a footprint that are empty of galaxies for some other reason than clustering.

Everything here comes from counts in HEALPix cells, so it needs no bins and no pair counts.
"""

from typing import NamedTuple, Self

import numpy as np

from wtheta.errors import InputError
from wtheta.sky.counts import pixelisation_of
from wtheta.sky.maps import Footprint, SkyMap
from wtheta.sky.pieces import fields_of
from wtheta.sky.pixels import neighbours, parents, sky_angles
from wtheta.sky.sample import Sample

TOLERANCE = 0.3
"""In σ: the most by which a flaw in the footprint may move w(θ)."""
MAX_CELLS = 500_000
SPARSEST, OCCUPIED = 0.1, 3
"""The fewest galaxies that a cell may expect: for edges, and for its emptiness to mean anything."""
LEAST_CELLS = 20
"""For a variance."""
SURPRISE = 12
"""−ln of the chance that clustering leaves such a void anywhere in the footprint."""
SHAPES = 1.2
"""ln of the ways in which a void can grow by one cell."""
BESIDE_A_HOLE = 0.7
"""The relative density in the cells around a hole, which it partly covers."""
WHOLE = 0.95
BARE_BORDER, BARE_RIM, SIGMAS = 0.25, 0.85, 6
"""The relative densities below which an edge, or the outside of a mask's last pixels, is bare."""
RIM = 4
"""The rim is this many times thinner than a pixel of the mask."""


class Cells(NamedTuple):
    """Galaxies, and the number that a uniform sky would have, in the cells of one size."""

    expected: SkyMap
    counts: np.ndarray

    @classmethod
    def of(cls, sample: Sample, sky: SkyMap) -> Self:
        """Scaled to unweighted galaxies that have the sample's shot noise."""
        counts = sample.counts(sky) * sample.effective_count / sample.weights.sum()
        return cls(
            SkyMap(sky.nside, sky.pixels, sky.values * counts.sum() / sky.values.sum()), counts
        )

    @property
    def typical(self) -> float:
        """The galaxies that a cell expects, on average over the area."""
        return float(np.average(self.expected.values, weights=self.expected.values))

    @property
    def variance(self) -> float:
        """Of the density contrast, with its shot noise."""
        expected = self.expected.values
        return float(np.sum((self.counts - expected) ** 2 * (expected > 0)) / (expected @ expected))

    @property
    def clustering(self) -> float:
        """The same without it."""
        return max(self.variance - 1 / self.typical, 0)

    def ladder(self) -> list[Cells]:
        """These, and ever larger ones."""
        levels = [self]
        while (fine := levels[-1].expected).nside > 1 and len(fine.pixels) > LEAST_CELLS:
            counts = SkyMap(fine.nside, fine.pixels, levels[-1].counts).summed(fine.nside // 2)
            levels.append(Cells(fine.summed(fine.nside // 2), counts.values))
        return levels

    def without(self, bare: np.ndarray) -> Cells:
        """With a share of each cell's area taken out."""
        left = self.expected.values * (1 - bare)
        scaled = left * self.counts.sum() / left.sum()
        return Cells(SkyMap(self.expected.nside, self.expected.pixels, scaled), self.counts)


def check_filled(
    sample: Sample, footprint: Footprint, where: str, randoms: Sample | None = None
) -> None:
    """Refuse a footprint, or its `randoms`, with empty area that would be measured as structure."""
    finest = Cells.of(sample, _finest_sky(sample, footprint, randoms))
    levels = finest.ladder()
    holes = _holes(levels, mask := footprint if randoms is None else None)
    bare = np.maximum(holes, _bare_edges(levels, mask))
    if not bare.any() or (shift := _shift(finest, bare)) < TOLERANCE:
        return
    sky, lost = finest.expected, finest.expected.values * bare
    place = "along its edges"
    if holes @ sky.values > lost.sum() / 2:
        piece = fields_of(found := SkyMap(sky.nside, sky.pixels[holes > 0], lost[holes > 0]))
        largest = np.flatnonzero(piece == np.bincount(piece, found.values).argmax())
        ra, dec = sky_angles(found.xyz[largest[len(largest) // 2]])
        place = f"such as at RA {ra:.2f}°, Dec {dec:.2f}°"
    raise InputError(
        f"{lost.sum() / sky.values.sum():.2%} of the footprint holds none of the galaxies in "
        f"{where}, {place}. Clustering cannot explain that, and it would move w(θ) by about "
        f"{shift:.1f}σ. Give a `mask`, or `randoms`, with the catalogue's own edges and holes, and "
        "with any cut on position made there too."
    )


def errors_of_variance(levels: list[Cells]) -> np.ndarray:
    """The error of each level's variance, which stands for that of w(θ) within about a cell."""
    variances = np.array([level.variance for level in levels])
    cells = np.array([level.counts.sum() / level.typical for level in levels])
    own = (variances - np.r_[variances[1:], 0]).clip(min=variances / 4)
    return np.sqrt(np.cumsum((2 * own**2 / cells)[::-1])[::-1])


def _finest_sky(sample: Sample, footprint: Footprint, randoms: Sample | None) -> SkyMap:
    cells = min(MAX_CELLS, max(sample.effective_count / SPARSEST, 16 * LEAST_CELLS))
    ratio = np.sqrt(cells / footprint.values.sum(dtype=float))
    nside = 2 ** int(np.clip(np.log2(footprint.nside * ratio), 0, 20))
    if pixelisation := pixelisation_of(sample):
        nside = min(nside, pixelisation.nside)
    if randoms is None:
        return footprint.resampled(nside)
    # With fewer randoms in a cell, the gaps between them would look like edges.
    return randoms.summed(min(nside, footprint.nside))


def _voids(level: Cells, mask: Footprint | None) -> tuple[SkyMap, np.ndarray]:
    """The empty cells that are no accident of shot noise, and the void that each is part of.

    A real void is ragged and fades out, and a hole is not. So each cell's value is the galaxies
    that it would have at the density around its void, times the share of it that faces the void.
    """
    sky, empty = level.expected, level.counts == 0
    # A fraction does not say which part of its pixel is masked.
    if mask is not None and sky.nside > mask.nside:
        empty &= mask.at(sky.pixels, sky.nside) > WHOLE
    pixels, expected = sky.pixels[empty], sky.values[empty]
    void = fields_of(SkyMap(sky.nside, pixels, expected)) if empty.any() else pixels
    around = sky.index(neighbours(sky.nside, pixels), sky.nside)
    beside = (around >= 0) & (level.counts[around] > 0)
    seen, due = (
        np.bincount(void, (values[around] * beside).sum(axis=1))
        for values in (level.counts, sky.values)
    )
    expected = expected * np.minimum((seen + 1) / (due + 1) / BESIDE_A_HOLE, 1)[void]
    expected *= 1 - beside.mean(axis=1)
    kept = np.bincount(void, expected - SHAPES)[void] > SURPRISE + np.log(len(empty))
    return SkyMap(sky.nside, pixels[kept], expected[kept]), void[kept]


def _holes(levels: list[Cells], mask: Footprint | None) -> np.ndarray:
    """Which of the finest cells lie in voids that the clustering elsewhere could not have made.

    Such a void is unlikely both as one piece and as a chain of cells that could take any shape.
    """
    finest, voids = levels[0].expected, [_voids(c, mask) for c in levels if c.typical > OCCUPIED]
    suspect, bare = np.zeros((2, len(finest.pixels)))
    for cells, _ in voids:
        suspect[cells.index(finest.pixels, finest.nside) >= 0] = 1
    if not suspect.any():
        return bare
    rest = levels[0].without(suspect).ladder()
    sizes, variances = np.log([c.typical for c in rest]), [c.clustering for c in rest]
    # A few large cells show too little, so it may fall no faster than 1/θ, and may never rise.
    steps = 2.0 ** np.arange(len(rest))
    variances = np.maximum.accumulate(np.maximum.accumulate(variances[::-1])[::-1] * steps) / steps
    variances = variances.clip(min=1e-4)
    denser = 1 / (1 - np.average(suspect, weights=finest.values))
    for cells, void in voids:
        each = denser * cells.values
        whole = np.bincount(void, each)[void]
        small, large = np.interp(np.log([each, whole]), sizes, variances)
        as_one = _surprise(whole, np.sqrt(small * large))
        as_chain = np.bincount(void, _surprise(each, small) - SHAPES)[void]
        places = levels[0].counts.sum() * denser / whole
        unlikely = np.minimum(as_one, as_chain) > SURPRISE + np.log(places)
        part = SkyMap(cells.nside, cells.pixels[unlikely], cells.values[unlikely])
        bare[part.index(finest.pixels, finest.nside) >= 0] = 1
    return bare


def _surprise(expected: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """−ln of the negative binomial's chance of no galaxy, which is far above a lognormal's."""
    return np.log1p(expected * variance) / variance


def _bare_edges(levels: list[Cells], mask: Footprint | None) -> np.ndarray:
    """The share of each finest cell that is bare, judging by all cells on an edge together."""
    finest = levels[0].expected
    bare = np.zeros(len(finest.pixels))
    for k, level in enumerate(levels):
        sky, edge, nside = level.expected, _on_edge(level.expected), level.expected.nside
        beside, limit = ~edge, BARE_BORDER
        if mask is not None and nside > mask.nside:
            # Shallow edges thin out whole pixels. A mask that is too coarse has bare rims.
            whole = mask.at(sky.pixels, nside) > WHOLE
            edge &= whole
            if nside <= RIM * mask.nside:
                pixel = parents(sky.pixels, nside, mask.nside)
                beside, limit = ~edge & np.isin(pixel, pixel[edge]), BARE_RIM
        if edge.any() and level.counts[beside].any():
            density, around = (level.counts[p].sum() / sky.values[p].sum() for p in (edge, beside))
            # Cells along an edge share the clustering of the larger cells that hold them.
            shared = sum(2**j * above.clustering for j, above in enumerate(levels[k : k + 3])) / 2
            error = np.sqrt((1 + shared * level.typical) / sky.values[edge].sum())
            if density < min(limit, 1 - SIGMAS * error) * around:
                ring = SkyMap(nside, sky.pixels[edge], np.full(edge.sum(), 1 - density / around))
                bare = np.maximum(bare, ring.at(finest.pixels, finest.nside))
    return bare


def _on_edge(cells: SkyMap) -> np.ndarray:
    around = neighbours(cells.nside, cells.pixels)[:, ::2]
    return np.sum((cells.index(around, cells.nside) < 0) & (around >= 0), axis=1) > 0


def _shift(finest: Cells, bare: np.ndarray) -> float:
    """The most that bare area adds to the variance in cells of any size, in σ."""
    sound = finest.without(bare).ladder()
    added = [
        Cells(given.expected, right.expected.values).variance
        for given, right in zip(finest.ladder(), sound, strict=True)
    ]
    return float(np.max(added / errors_of_variance(sound)))
