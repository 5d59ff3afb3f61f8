"""The map estimator: Landy–Szalay with Footprint × Selection in place of random points.

All four terms come from grids. The engine then predicts its own error in each bin, and where
that is too large beside the jackknife error it counts DD exactly and, if need be, refines the
grid for the other three.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple, cast

import numpy as np

from wtheta.clustering.bins import Bins
from wtheta.clustering.estimator import (
    ACCURACY,
    Jackknife,
    Measurement,
    PatchCounts,
    Term,
    independent_pairs,
    landy_szalay,
)
from wtheta.clustering.grids import (
    Field,
    GridCounts,
    Grids,
    Product,
    cell_size,
    own_pairs,
    values_of,
)
from wtheta.clustering.pairs import count_pairs
from wtheta.clustering.withheld import withholding
from wtheta.errors import InputError
from wtheta.sky.counts import has_positions
from wtheta.sky.maps import Footprint, Selection
from wtheta.sky.patches import MAX_PATCHES, Patches, bisected
from wtheta.sky.pixels import pixel_area
from wtheta.sky.sample import Sample, pair_weight

MAX_THETA = 20 * 60
MAX_PIXELS = 2e9
"""The most footprint samples that one grid may take: about two minutes on one core."""
MAX_EXACT_PAIRS = 2e12

MIN_STEPS = 4.3
"""The fewest grid steps in an angle at which DR and RR are right."""
MIN_STEPS_DD = 6.5
"""The same for DD, which must also stay clear of self-pairs."""
STEPS, WIDTHS = 20, 6.1
"""A grid is made coarser once the angle, and this many widths of a bin, hold so many steps."""
SIGMAS = 3.5
"""The predicted rms error times this must be within the accuracy, so that every bin is."""


class Correlation(NamedTuple):
    """Two samples, each with its selection. Use one sample twice for an autocorrelation.

    A selection may be a catalogue of random points. For a `GridEstimator`, `second` may be a
    Selection, which stands for a catalogue of its randoms.
    """

    first: Sample
    second: Any
    first_selection: Field = None
    second_selection: Field = None

    @classmethod
    def auto(cls, sample: Sample, selection: Selection | None = None) -> "Correlation":
        return cls(sample, sample, selection, selection)

    @property
    def terms(self) -> list[tuple[Field, Field]]:
        """The two fields of DD, DR, RD and RR."""
        return [
            (a, b)
            for a in (self.first, self.first_selection)
            for b in (self.second, self.second_selection)
        ]


def measure(
    correlations: Sequence[Correlation],
    footprint: Footprint,
    patches: Patches,
    bins: Bins,
    *,
    jackknife: Jackknife = "match",
    accuracy: float = ACCURACY,
    threads: int = 1,
    withhold: bool = True,
) -> list[Measurement]:
    """w(θ) and its jackknife, within `accuracy` jackknife errors of exact counts in every bin.

    Mocks need not `withhold` any angle: the footprint's fractions thin them evenly, without holes.
    """
    finest = _nside_for_step(bins.min / MIN_STEPS, patches)
    patches, widths = patches.by_cell, WIDTHS * np.diff(bins.edges)
    scales = np.minimum.accumulate(np.minimum(bins.edges[:-1], widths)[::-1])[::-1]
    nsides = _ladder(bins, finest, patches, scales / STEPS)
    tallies = [_Tally.empty(c, footprint, patches, bins) for c in correlations]

    def fill(group: list[_Tally], nsides: np.ndarray) -> None:
        for part, grids in _levels(footprint, patches, bins, nsides):
            products = [p for t in group for p in t.products()]
            counts = grids.count(products, curved=True, threads=threads)
            for tally in group:
                tally.record(part, counts, grids)

    @cache
    def exact(first: Sample, second: Sample, stop: int) -> np.ndarray:
        _check_pairs(first, second, footprint, bins.edges[stop])
        counts = count_pairs(first, second, patches, bins.edges[: stop + 1], threads=threads)
        return np.stack([counts.ends, counts.within]) / pair_weight(first, second)

    fill(tallies, nsides)
    results = []
    for tally in tallies:
        pairs = independent_pairs(*tally.correlation[:2])
        while True:
            result = Measurement.from_terms(bins, tally.terms(), jackknife, pairs)
            failing = SIGMAS * tally.predicted_error() > accuracy * result.error
            gridded = np.flatnonzero(failing[tally.exact_bins :])
            if len(gridded) and tally.countable:
                stop = tally.exact_bins + gridded[-1] + 1
                tally.exact = {k: exact(*fields, stop) for k, fields in tally.countable.items()}
            elif failing.any():
                finer = np.maximum.accumulate((2 * tally.nsides * failing)[::-1])[::-1]
                fill([tally], finer * (finer > tally.nsides))
            else:
                break
        results.append(withholding(result, footprint) if withhold else result)
    return results


class GridEstimator:
    """Quick w(θ) for mocks: grids alone, with no jackknife and no check on the error.

    The error is noise of about half the shot noise, the same for any selection of one catalogue,
    so it drops out of means and paired differences. The grid step is at most half of `smallest`,
    by default the first bin's edge, and angles under five steps are smoothed. More `steps` in each
    angle make the noise less.
    """

    def __init__(
        self, footprint: Footprint, bins: Bins, smallest: float | None = None, steps: int = 6
    ):
        self.bins = bins
        pieces = bisected(footprint, int(np.clip(footprint.area / 40, 2, MAX_PATCHES)))
        finest = _nside_for_step(max(smallest or bins.min, 3) / 2, pieces)
        nsides = np.maximum(_ladder(bins, finest, pieces, bins.edges[:-1] / steps), finest // 4)
        self.levels = list(_levels(footprint, pieces, bins, nsides))

    def __call__(self, correlations: Sequence[Correlation]) -> np.ndarray:
        """w(θ) of shape (correlations, bins)."""
        products = [self._products(c) for c in correlations]
        terms = np.empty((4, len(correlations), self.bins.count))
        for part, grids in self.levels:
            pairs = grids.count([p for four in products for p in four], curved=False).pairs
            terms[..., part] = [[pairs[four[k]].sum(0) for four in products] for k in range(4)]
        for dd, c in zip(terms[0], correlations, strict=True):
            if isinstance(c.second, Sample):
                dd /= 1 - c.first.self_pairs(c.second).sum() / pair_weight(*c[:2])
        return landy_szalay(*terms)

    @staticmethod
    def _products(c: Correlation) -> list[Product]:
        dd, dr, _, rr = c.terms
        return [Product(*fields) for fields in (dd, dr, (c.second, c.first_selection), rr)]


@dataclass
class _Tally:
    """The counts of one correlation, filled in level by level."""

    correlation: Correlation
    bins: Bins
    possible: list[PatchCounts]
    counts: np.ndarray
    """By term, (ends, within), patch and bin, for fields scaled to a sum of one."""
    variance: np.ndarray
    """Of w from the grid, in each bin: with gridded DD, and with exact DD."""
    nsides: np.ndarray
    exact: dict[int, np.ndarray] = field(default_factory=dict)
    """The first bins of the `countable` terms."""

    @classmethod
    def empty(cls, c: Correlation, footprint: Footprint, patches: Patches, bins: Bins) -> "_Tally":
        share = {f: _shares(f, footprint, patches) for f in dict.fromkeys(c)}
        possible = [PatchCounts.possible(share[a], share[b]) for a, b in c.terms]
        own = own_pairs(c.first, c.second, patches)
        possible[0] = PatchCounts.possible(share[c.first], share[c.second], own)
        counts = np.zeros((4, 2, patches.count, bins.count))
        return cls(c, bins, possible, counts, np.zeros((2, bins.count)), np.zeros(bins.count, int))

    @property
    def exact_bins(self) -> int:
        return max((counts.shape[-1] for counts in self.exact.values()), default=0)

    @property
    def countable(self) -> dict[int, tuple[Any, Any]]:
        """The terms that are between two catalogues of points: as a rule, DD alone."""
        terms = enumerate(self.correlation.terms)
        return {k: fields for k, fields in terms if all(map(has_positions, fields))}

    def products(self) -> Iterator[Product]:
        for a, b in self.correlation.terms:
            yield from _by_patch(a, b)

    def record(self, part: slice, grid: GridCounts, grids: Grids) -> None:
        c = self.correlation
        for counts, fields in zip(self.counts, c.terms, strict=True):
            forward, backward, within = (grid.pairs[p] for p in _by_patch(*fields))
            counts[..., part] = (forward + backward) / 2, within
        self.nsides[part] = grids.nside

        rr = self.counts[3, 0, :, part].sum(axis=0)
        _check_overlap(rr, grids)
        misplaced = (grid.blur[1:] + grid.blur[:-1]) / np.diff(grids.edges)
        noise = np.array([grid.roughness[a] * grid.roughness[b] for a, b in c.terms])
        countable = np.isin(range(4), list(self.countable))
        remaining = noise[:3] @ ~countable[:3]
        orders = 2 if c.first is c.second else 1
        self.variance[:, part] = np.outer(
            [noise @ countable or remaining, remaining], orders * misplaced / rr
        )
        if self.countable:
            self.variance[0, part][grids.edges[:-1] < MIN_STEPS_DD * grids.cell] = np.inf

    def terms(self) -> list[Term]:
        for k, counts in self.exact.items():
            self.counts[k, ..., : self.exact_bins] = counts
        return [Term(PatchCounts(*c), n) for c, n in zip(self.counts, self.possible, strict=True)]

    def predicted_error(self) -> np.ndarray:
        gridded, exact = np.sqrt(self.variance)
        return np.where(np.arange(self.bins.count) < self.exact_bins, exact, gridded)


def _by_patch(a: Field, b: Field) -> list[Product]:
    """What the jackknife needs: each end in the patch in turn, and both."""
    return [Product(a, b), Product(b, a), Product(a, b, within=True)]


def _shares(points: Field, footprint: Footprint, patches: Patches) -> np.ndarray:
    """The share of a field that lies in each patch."""
    catalogue = isinstance(points, Sample) and has_positions(points)
    if catalogue and (footprint.index(cast(Sample, points).points) < 0).any():
        raise InputError("Some galaxies lie outside the footprint. Cut the sample to it first.")
    cells = values_of(points, footprint, patches.nside).at(patches.pixels, patches.nside)
    return np.bincount(patches.values, cells, patches.count) / cells.sum()


def _nside_for_step(step: float, patches: Patches) -> int:
    """The coarsest sampling whose grid step is at most `step` arcmin."""
    return max(patches.nside, 2 ** max(0, int(np.ceil(np.log2(cell_size(1) / step)))))


def _ladder(bins: Bins, finest: int, patches: Patches, steps: np.ndarray) -> np.ndarray:
    """The nside for each bin: four times coarser whenever its largest step allows."""
    if bins.max > MAX_THETA:
        raise InputError(
            f"The map estimator stops at {MAX_THETA}′, and the bins reach {bins.max:g}′. "
            "Lower the largest angle, or measure with random points."
        )
    nsides, nside = np.empty(bins.count, int), finest
    for k, theta in enumerate(bins.edges[:-1]):
        worthwhile = bins.max > 2 * theta
        while worthwhile and nside > patches.nside and steps[k] > 4 * cell_size(nside):
            nside = max(nside // 4, patches.nside)
        nsides[k] = nside
    return nsides


def _levels(
    footprint: Footprint, patches: Patches, bins: Bins, nsides: np.ndarray
) -> Iterator[tuple[slice, Grids]]:
    """Grids for each run of bins with one nside, skipping those with nside 0."""
    bounds = np.flatnonzero(np.diff(nsides, prepend=-1, append=-1))
    for start, stop in pairwise(bounds):
        if nside := int(nsides[start]):
            if footprint.area * 3600 / pixel_area(nside) > MAX_PIXELS:
                raise InputError(
                    f"The bin at {bins.centres[start]:.3g}′ needs a grid of "
                    f"{cell_size(nside):.2g}′ over {footprint.area:.0f} deg², which is past the "
                    "map estimator's limit. Raise the smallest angle, use wider bins, or measure "
                    "with random points."
                )
            yield slice(start, stop), Grids(footprint, patches, bins.edges[start : stop + 1], nside)


def _check_overlap(rr: np.ndarray, grids: Grids) -> None:
    """Refuse angles at which almost no pairs fit inside the footprint."""
    unbounded = np.pi * np.diff(grids.edges**2) / (grids.footprint.area * 3600)
    empty = rr < 1e-3 * unbounded
    if empty.any():
        raise InputError(
            f"Almost no two points of the footprint are {grids.edges[:-1][empty][0]:.3g}′ apart. "
            "Lower the largest angle."
        )


def _check_pairs(first: Sample, second: Sample, footprint: Footprint, theta: float) -> None:
    pairs = len(first) * len(second) * min(1, np.pi * theta**2 / (footprint.area * 3600))
    if pairs > MAX_EXACT_PAIRS:
        raise InputError(
            f"The accuracy asked for needs exact counts of {pairs:.1e} pairs out to {theta:.3g}′, "
            f"past the limit of {MAX_EXACT_PAIRS:.0e}. Lower the largest angle, use wider bins, "
            "or allow a larger `accuracy`."
        )
