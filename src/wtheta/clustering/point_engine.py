"""Landy–Szalay with every pair of random points counted."""

from collections.abc import Sequence
from functools import cache, partial
from itertools import pairwise
from typing import Literal

import numpy as np

from wtheta.clustering.bins import Bins
from wtheta.clustering.estimator import (
    Jackknife,
    Measurement,
    PatchCounts,
    Term,
    independent_pairs,
    possible_pairs,
)
from wtheta.clustering.pairs import PairCounter
from wtheta.sky.patches import Patches
from wtheta.sky.sample import Sample

Counter = Literal["auto", "exact", "treecorr"]


def measure_with_randoms(
    correlations: Sequence[tuple[Sample, Sample, Sample, Sample]],
    patches: Patches,
    bins: Bins,
    *,
    jackknife: Jackknife = "match",
    counter: Counter = "exact",
    threads: int = 1,
) -> list[Measurement]:
    """w(θ) for each (first galaxies, second galaxies, first randoms, second randoms)."""
    count = PairCounter(patches, bins.edges, threads).count
    if counter == "treecorr":
        count = partial(treecorr_pairs, patches=patches, edges=bins.edges, threads=threads)

    @cache
    def term(first: Sample, second: Sample) -> Term:
        return Term(count(first, second), possible_pairs(first, second, patches))

    return [
        Measurement.from_terms(
            bins,
            [term(d1, d2), term(d1, r2), term(d2, r1), term(r1, r2)],
            jackknife,
            independent_pairs(d1, d2),
        )
        for d1, d2, r1, r2 in correlations
    ]


def treecorr_pairs(
    first: Sample, second: Sample, patches: Patches, edges: np.ndarray, *, threads: int = 1
) -> PatchCounts:
    """Pairs by TreeCorr, with `bin_slop=0`.

    Its default tolerance can be several σ from exact counts, and one that is safe saves little.
    """
    import treecorr

    def catalogues(sample: Sample) -> dict[int, treecorr.Catalog]:
        patch, (ra, dec) = patches.of(sample), sample.angles
        rows = {p: patch == p for p in np.unique(patch[sample.weights != 0])}
        return {
            p: treecorr.Catalog(
                ra=ra[r], dec=dec[r], w=sample.weights[r], ra_units="deg", dec_units="deg"
            )
            for p, r in rows.items()
        }

    # It takes logarithmic bins together, and any others one at a time.
    whole = np.allclose(edges, np.geomspace(edges[0], edges[-1], len(edges)), rtol=1e-12, atol=0)
    options = {"sep_units": "arcmin", "metric": "Arc", "bin_slop": 0, "angle_slop": 1}
    counters = [
        treecorr.NNCorrelation(min_sep=run[0], max_sep=run[-1], nbins=len(run) - 1, **options)
        for run in ([edges] if whole else pairwise(edges))
    ]

    def count(a: treecorr.Catalog, b: treecorr.Catalog) -> np.ndarray:
        for counter in counters:
            counter.clear()
            if a is b:
                counter.process_auto(a, num_threads=threads)
            else:
                counter.process_cross(a, b, num_threads=threads)
        return np.concatenate([counter.weight for counter in counters]) * (2 if a is b else 1)

    ours = catalogues(first)
    theirs = ours if first is second else catalogues(second)
    counts = np.zeros((patches.count, patches.count, len(edges) - 1))
    for p, a in ours.items():
        for q, b in theirs.items():
            counts[p, q] = counts[q, p] if first is second and q < p else count(a, b)
    return PatchCounts.from_matrix(counts)
