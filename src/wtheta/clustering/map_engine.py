"""Landy–Szalay on grids, with random points or with Footprint × Selection in their place.

All four terms come from grids. The engine then predicts its own error in each bin, and where
that is too large beside the jackknife error it counts pairs exactly or refines the grid.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

import numpy as np

from wtheta.clustering.bins import Bins
from wtheta.clustering.estimator import (
    ACCURACY,
    Jackknife,
    Measurement,
    independent_pairs,
    landy_szalay,
)
from wtheta.clustering.fields import Correlation
from wtheta.clustering.grids import Product
from wtheta.clustering.ladder import Level, grids_for, ladder, levels_of, nside_for_step
from wtheta.clustering.pairs import PairCounter
from wtheta.clustering.tally import Tally
from wtheta.clustering.withheld import withholding
from wtheta.sky.maps import Footprint
from wtheta.sky.patches import MAX_PATCHES, Patches, bisected
from wtheta.sky.sample import Sample, pair_weight

SIGMAS = 3.5
"""The predicted rms error times this must be within the accuracy, so that every bin is."""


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
    patches = patches.by_cell
    tallies = [Tally(c, footprint, patches, bins) for c in correlations]
    counter, results = PairCounter(patches, bins.edges, threads), {}
    while waiting := [tally for tally in tallies if tally not in results]:
        sharing: dict[tuple[Level, bool], list[Tally]] = defaultdict(list)
        for tally in waiting:
            for level in levels_of(tally.waiting):
                sharing[level, bool(tally.mixed[slice(*level[1:])].any())].append(tally)
        for (level, curved), group in sharing.items():
            grids = grids_for(level, footprint, patches, bins)
            products = [product for tally in group for product in tally.products()]
            counts = grids.count(products, curved=curved, threads=threads)
            for tally in group:
                tally.record(slice(*level[1:]), counts, grids)
        for tally in waiting:
            pairs = independent_pairs(*tally.correlation[:2])
            result = Measurement.from_terms(bins, tally.terms(counter), jackknife, pairs)
            excess = SIGMAS * tally.predicted_error() / (accuracy * result.error)
            if (excess > 1).any():
                tally.improve(excess)
            else:
                results[tally] = withholding(result, footprint) if withhold else result
    return [results[tally] for tally in tallies]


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
        finest = nside_for_step(max(smallest or bins.min, 3) / 2, pieces)
        nsides = np.maximum(ladder(bins, finest, pieces, bins.edges[:-1] / steps), finest // 4)
        self.levels = [
            (slice(*level[1:]), grids_for(level, footprint, pieces, bins))
            for level in levels_of(nsides)
        ]

    def __call__(self, correlations: Sequence[Correlation]) -> np.ndarray:
        """w(θ) of shape (correlations, bins)."""
        products = [self._products(c) for c in correlations]
        terms = np.empty((4, len(correlations), self.bins.count))
        for part, grids in self.levels:
            pairs = grids.count(list(chain(*products)), curved=False, quiet=True).pairs
            terms[..., part] = [[pairs[four[k]].sum(0) for four in products] for k in range(4)]
        for dd, c in zip(terms[0], correlations, strict=True):
            if isinstance(c.second, Sample):
                dd /= 1 - c.first.self_pairs(c.second).sum() / pair_weight(*c[:2])
        return landy_szalay(*terms)

    @staticmethod
    def _products(c: Correlation) -> list[Product]:
        dd, dr, _, rr = c.terms
        return [Product(*fields) for fields in (dd, dr, (c.second, c.first_selection), rr)]
