"""w(θ) for the named samples of a survey, by whichever engine its inputs call for."""

from collections.abc import Mapping, Sequence

from wtheta.clustering.bins import Bins
from wtheta.clustering.estimator import ACCURACY, Jackknife, Measurement
from wtheta.clustering.map_engine import Correlation, measure
from wtheta.clustering.point_engine import Counter, measure_with_randoms
from wtheta.sky.maps import Footprint, Selection
from wtheta.sky.patches import Patches
from wtheta.sky.sample import Sample


def measure_survey(
    samples: Mapping[str, Sample],
    pairs: Sequence[Sequence[str]],
    footprint: Footprint,
    patches: Patches,
    bins: Bins,
    *,
    selections: Mapping[str, Selection] | None = None,
    randoms: Mapping[str, Sample] | None = None,
    jackknife: Jackknife = "match",
    accuracy: float = ACCURACY,
    counter: Counter = "exact",
    threads: int = 1,
) -> dict[tuple[str, str], Measurement]:
    """Correlate pairs of samples. Each sample's selection weights its footprint or its randoms."""
    selections = selections or {}
    if randoms:
        points = {
            name: r.weighted(selections[name].at(r.points)) if name in selections else r
            for name, r in randoms.items()
        }
        fours = [(samples[a], samples[b], points[a], points[b]) for a, b in pairs]
        results = measure_with_randoms(
            fours, patches, bins, jackknife=jackknife, counter=counter, threads=threads
        )
    else:
        correlations = [
            Correlation(samples[a], samples[b], selections.get(a), selections.get(b))
            for a, b in pairs
        ]
        results = measure(
            correlations,
            footprint,
            patches,
            bins,
            jackknife=jackknife,
            accuracy=accuracy,
            threads=threads,
        )
    return {(a, b): result for (a, b), result in zip(pairs, results, strict=True)}
