"""w(θ) for the named samples of a survey, by whichever engine its inputs call for."""

from collections.abc import Mapping, Sequence
from typing import Literal

from wtheta.clustering.bins import Bins
from wtheta.clustering.estimator import ACCURACY, Jackknife, Measurement, Pair
from wtheta.clustering.map_engine import Correlation, measure
from wtheta.clustering.point_engine import Counter, measure_with_randoms
from wtheta.sky.maps import Footprint, Selection
from wtheta.sky.patches import Patches
from wtheta.sky.sample import Sample


def correlations(
    samples: Mapping[str, Sample],
    pairs: Sequence[Sequence[str]],
    selections: Mapping[str, Selection] | None = None,
    apply: Literal["randoms", "weights"] = "randoms",
) -> list[Correlation]:
    """Pairs of samples, with their selections as organised randoms or as photometric weights."""
    selections = selections or {}
    if selections and apply == "weights":
        weighted = {n: s.weighted(selections[n].weights(s.points)) for n, s in samples.items()}
        return correlations(weighted, pairs)
    return [
        Correlation(samples[a], samples[b], selections.get(a), selections.get(b)) for a, b in pairs
    ]


def measure_survey(
    samples: Mapping[str, Sample],
    pairs: Sequence[Sequence[str]],
    footprint: Footprint,
    patches: Patches,
    bins: Bins,
    *,
    selections: Mapping[str, Selection] | None = None,
    apply: Literal["randoms", "weights"] = "randoms",
    randoms: Mapping[str, Sample] | None = None,
    jackknife: Jackknife = "match",
    accuracy: float = ACCURACY,
    counter: Counter = "exact",
    threads: int = 1,
    withhold: bool = True,
) -> dict[Pair, Measurement]:
    """Correlate pairs of samples, with each one's own `randoms` if given and else the footprint."""
    wanted = correlations(samples, pairs, selections, apply)
    if randoms:
        if selections and apply == "randoms":
            randoms = {n: r.weighted(selections[n].at(r.points)) for n, r in randoms.items()}
        fours = [
            (c.first, c.second, randoms[a], randoms[b])
            for c, (a, b) in zip(wanted, pairs, strict=True)
        ]
        results = measure_with_randoms(
            fours, patches, bins, jackknife=jackknife, counter=counter, threads=threads
        )
    else:
        results = measure(
            wanted,
            footprint,
            patches,
            bins,
            jackknife=jackknife,
            accuracy=accuracy,
            threads=threads,
            withhold=withhold,
        )
    return {(a, b): result for (a, b), result in zip(pairs, results, strict=True)}
