"""The counts of one correlation, with their predicted error and the cheapest way to lower it."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from wtheta.clustering.bins import Bins
from wtheta.clustering.estimator import PatchCounts, Term
from wtheta.clustering.fields import Correlation, Field, by_patch, own_pairs, values_of
from wtheta.clustering.grids import GridCounts, Grids, Product, cell_size
from wtheta.clustering.ladder import (
    exact_cost,
    grid_cost,
    ladder,
    levels_of,
    nside_for_step,
    too_far,
)
from wtheta.clustering.pairs import PairCounter
from wtheta.clustering.short import bridge
from wtheta.clustering.sphere import Sphere
from wtheta.errors import InputError
from wtheta.sky.counts import has_positions
from wtheta.sky.maps import Footprint
from wtheta.sky.patches import Patches
from wtheta.sky.sample import Sample

MIN_STEPS = 4.3
"""The fewest grid steps in an angle at which DR and RR are right."""
MIN_STEPS_DD = 6.5
"""The same for DD, which must also stay clear of self-pairs."""
STEPS, WIDTHS = 10, 6.1
"""A grid is made coarser once the angle, and this many widths of a bin, hold so many steps."""
NEIGHBOURS, RANDOM_NEIGHBOURS = 1, 30
"""Grids need not resolve an angle that holds fewer galaxies, or random points, than this."""
FLAT = 40
"""In arcmin. Below this, flattening a tile moves RR by no more than a few parts in 100,000."""
MAX_EXACT_PAIRS = 2e12
STAGES = (0, 1, 1, 2)
"""The order in which DD, DR, RD and RR come to be counted exactly."""


class Tally:
    """Filled in level by level, for fields that are scaled to a sum of one."""

    def __init__(self, c: Correlation, footprint: Footprint, patches: Patches, bins: Bins):
        self.correlation, self.footprint, self.patches, self.bins = c, footprint, patches, bins
        self.area = footprint.area * 3600
        self.countable: dict[int, tuple[Any, Any]] = {
            k: fields for k, fields in enumerate(c.terms) if all(map(has_positions, fields))
        }
        """The terms that are between two catalogues of points. With a mask, that is DD alone."""
        share = {field: _shares(field, footprint, patches) for field in dict.fromkeys(c)}
        self.possible = [
            PatchCounts.possible(share[a], share[b], own_pairs(a, b, patches) if alike else 0)  # type: ignore[arg-type]
            for (a, b), alike in zip(
                c.terms, (True, False, False, 3 in self.countable), strict=True
            )
        ]
        self.counts = np.zeros((4, 2, patches.count, bins.count))
        """By term, (ends, within), patch and bin."""
        self.variances = np.zeros((4, bins.count))
        """What the grid adds to that of w, in each term."""
        self.nsides, self.filled = self._first_nsides(), np.zeros(bins.count, int)
        self.exact = dict.fromkeys(self.countable, self.unresolved)
        """The number of bins in which each of those is counted exactly."""
        self.short, self.flattened = np.zeros(0), np.zeros(bins.count, bool)

    @property
    def unresolved(self) -> int:
        """The number of bins that lie within `MIN_STEPS` of their grid."""
        return int(np.sum(self.bins.edges[:-1] < MIN_STEPS * cell_size(1) / self.nsides))

    @property
    def mixed(self) -> np.ndarray:
        """The bins that have exact terms or end a bridge, and so must allow for curvature."""
        last = max([self.unresolved, *self.exact.values()])
        return (np.arange(self.bins.count) <= last) & (self.bins.edges[1:] >= FLAT)

    @property
    def waiting(self) -> np.ndarray:
        """The nside of each bin that has yet to be counted on it, and else 0."""
        resolved = np.arange(self.bins.count) >= self.unresolved
        stale = (self.nsides != self.filled) | (self.flattened & self.mixed)
        return self.nsides * (resolved & stale)

    def products(self) -> Iterator[Product]:
        for three in self._by_patch():
            yield from three

    def record(self, part: slice, grid: GridCounts, grids: Grids | Sphere) -> None:
        c = self.correlation
        for counts, three in zip(self.counts, self._by_patch(), strict=True):
            forward, backward, within = (grid.pairs[product] for product in three)
            counts[..., part] = (forward + backward) / 2, within
        self.nsides[part] = self.filled[part] = grids.nside
        self.flattened[part] = grid.flattened

        rr = self.counts[3, 0, :, part].sum(axis=0)
        _check_overlap(rr, grids)
        misplaced = (grid.blur[1:] + grid.blur[:-1]) / np.diff(grids.edges)
        noise = [grid.roughness[a] * grid.roughness[b] for a, b in c.terms]
        orders = 2 if c.first is c.second else 1
        self.variances[:, part] = np.outer(noise, orders * misplaced / rr)

    def terms(self, counter: PairCounter) -> list[Term]:
        """With the exact counts that are wanted so far, and the angles below the grids."""
        edges, short = self.bins.edges, self.unresolved
        for k, stop in self.exact.items():
            if stop:
                _check_pairs(*self.countable[k], self.area, edges[stop])
                self.counts[k, ..., :stop] = counter.shares(*self.countable[k], stop)
        if len(self.countable) < 4 and short != len(self.short):
            self.short = np.zeros(0)
            if short:
                sky = edges[: short + 2], self.footprint, self.patches
                found, self.short = bridge(self.correlation, self.counts[..., short], *sky)
                for k, counts in found.items():
                    self.counts[k, ..., :short] = counts
        return [Term(PatchCounts(*c), n) for c, n in zip(self.counts, self.possible, strict=True)]

    def predicted_error(self) -> np.ndarray:
        """The rms error of w in each bin."""
        gridded = self._gridded()
        points = gridded.any(axis=0) & bool(self.countable)
        of_points = (self.variances * gridded).sum(axis=0)
        # While DD is on the grid too, the error of the maps' terms cancels against its own.
        of_maps = self.variances[[k for k in range(3) if k not in self.countable]].sum(axis=0)
        variance = of_points + of_maps * ~(points & gridded[0])
        variance[
            gridded[0] & (self.bins.edges[:-1] < MIN_STEPS_DD * cell_size(1) / self.nsides)
        ] = np.inf
        variance[: len(self.short)] = self.short
        return np.sqrt(variance)

    def improve(self, excess: np.ndarray) -> None:
        """Given each bin's error over that allowed: count some exactly, and refine the rest."""
        failing, gridded = excess > 1, self._gridded()
        stages = np.where(gridded, np.array(STAGES)[:, None], np.inf)
        following = gridded & (stages == stages.min(axis=0)) & failing
        # The error falls as the root of the step.
        factor = 2 ** np.ceil(np.log2(np.clip(excess, 1, 2**10) ** 2))
        finer = self.nsides * np.where(following.any(axis=0), factor, 2).astype(int) * failing

        def plan(stop: int) -> tuple[float, dict[int, int], np.ndarray]:
            counted = following & (np.arange(self.bins.count) < stop)
            exact = {
                k: int(np.flatnonzero(counted[k])[-1]) + 1 for k in self.exact if counted[k].any()
            }
            wanted = np.maximum.accumulate((finer * ~counted.any(axis=0))[::-1])[::-1]
            wanted *= np.arange(self.bins.count) >= np.argmax(finer * ~counted.any(axis=0) > 0)
            nsides, edges = wanted * (wanted > self.nsides), self.bins.edges
            cost = sum(
                exact_cost(*self.countable[k], edges[self.exact[k] : last + 1], self.area)
                for k, last in exact.items()
            ) + sum(
                grid_cost(nside, edges[first : last + 1], self.area, self.patches)
                for nside, first, last in levels_of(nsides)
            )
            return cost, exact, nsides

        _, exact, nsides = min(map(plan, range(self.bins.count + 1)), key=lambda way: way[0])
        short = self.unresolved
        if nsides[:short].any():
            nsides[:short] = nsides[:short].max()
        self.exact |= exact
        self.nsides = np.maximum(self.nsides, nsides)

    def _gridded(self) -> np.ndarray:
        """By term and bin: whether it could be counted exactly, and is not."""
        stops = [self.exact.get(k, self.bins.count) for k in range(4)]
        return np.arange(self.bins.count) >= np.array(stops)[:, None]

    def _first_nsides(self) -> np.ndarray:
        bins, c, smallest = self.bins, self.correlation, self.bins.min
        if 0 in self.countable:
            points = NEIGHBOURS / max(map(len, c[:2]))
            if 3 in self.countable:
                points = RANDOM_NEIGHBOURS / max(map(len, self.countable[3]))
            sparse = min(np.sqrt(points * self.area / np.pi), bins.edges[-2])
            smallest = sparse if sparse > 2 * smallest else smallest
        widths = WIDTHS * np.diff(bins.edges)
        scales = np.minimum.accumulate(np.minimum(bins.edges[:-1], widths)[::-1])[::-1]
        finest = nside_for_step(smallest / MIN_STEPS, self.patches)
        return ladder(bins, finest, self.patches, scales / STEPS)

    def _by_patch(self) -> list[list[Product]]:
        """What the jackknife needs of each term: each end in the patch in turn, and both."""
        both: dict[frozenset, Product] = {}
        return [
            [Product(a, b), Product(b, a), both.setdefault(frozenset((a, b)), Product(a, b, True))]
            for a, b in self.correlation.terms
        ]


def _shares(field: Field, footprint: Footprint, patches: Patches) -> np.ndarray:
    """The share of a field that lies in each patch."""
    if isinstance(field, Sample) and has_positions(field):
        shares = by_patch(field, patches) / field.weights.sum()
        if shares.sum() < 1 - 1e-9:
            raise InputError("Some galaxies lie outside the footprint. Cut the sample to it first.")
        return shares
    cells = values_of(field, footprint, patches.nside).at(patches.pixels, patches.nside)
    return np.bincount(patches.values, cells, patches.count) / cells.sum()


def _check_overlap(rr: np.ndarray, grids: Grids | Sphere) -> None:
    """Refuse angles at which almost no pairs fit inside the footprint."""
    unbounded = np.pi * np.diff(grids.edges**2) / (grids.footprint.area * 3600)
    empty = rr < 1e-3 * unbounded
    if empty.any():
        raise too_far(grids.edges[:-1][empty][0])


def _check_pairs(first: Sample, second: Sample, area: float, theta: float) -> None:
    pairs = len(first) * len(second) * min(1, np.pi * theta**2 / area)
    if pairs > MAX_EXACT_PAIRS:
        raise InputError(
            f"The accuracy asked for needs exact counts of {pairs:.1e} pairs out to {theta:.3g}′, "
            f"past the limit of {MAX_EXACT_PAIRS:.0e}. Lower the largest angle, use wider bins, "
            "or allow a larger `accuracy`."
        )
