"""w(θ) for the named samples of a survey, by whichever engine its inputs call for."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import chain
from typing import Any, cast

from wtheta.clustering.bins import Bins
from wtheta.clustering.estimator import ACCURACY, Jackknife, Measurement, Pair
from wtheta.clustering.fields import Correlation, Elsewhere, Field
from wtheta.clustering.ladder import MAX_THETA, exact_cost
from wtheta.clustering.map_engine import measure
from wtheta.clustering.point_engine import Counter, measure_with_randoms
from wtheta.clustering.withheld import beyond
from wtheta.sky.counts import has_positions, pixelisation_of
from wtheta.sky.maps import Apply, Footprint, Selection, union
from wtheta.sky.patches import Patches
from wtheta.sky.sample import Sample

QUICK = 2
"""Every pair is counted if that takes fewer seconds than this, since grids would save little."""


def correlations(
    samples: Mapping[str, Sample],
    pairs: Sequence[Sequence[str]],
    selections: Mapping[str, Selection] | None = None,
    apply: Apply | Mapping[str, Apply] = "randoms",
    *,
    randoms: Mapping[str, Sample] | None = None,
    footprints: Mapping[str, Footprint] | None = None,
) -> list[Correlation]:
    """Pairs of samples, with their selections as organised randoms or as photometric weights.

    A sample may have its own `randoms`, or, if the surveys differ, its own footprint.
    """

    @cache
    def fields(name: str) -> tuple[Sample, Field]:
        sample, selection = samples[name], (selections or {}).get(name)
        if selection and (apply if isinstance(apply, str) else apply[name]) == "weights":
            sample, selection = sample.weighted(selection.weights(sample.points)), None
        if randoms and name in randoms:
            points = randoms[name]
            return sample, points.weighted(selection.at(points.points)) if selection else points
        return sample, Elsewhere(footprints[name], selection) if footprints else selection

    return [Correlation(fields(a)[0], fields(b)[0], fields(a)[1], fields(b)[1]) for a, b in pairs]


def measure_survey(
    samples: Mapping[str, Sample],
    pairs: Sequence[Sequence[str]],
    footprint: Footprint,
    patches: Patches,
    bins: Bins,
    *,
    selections: Mapping[str, Selection] | None = None,
    apply: Apply | Mapping[str, Apply] = "randoms",
    randoms: Mapping[str, Sample] | None = None,
    footprints: Mapping[str, Footprint] | None = None,
    jackknife: Jackknife = "match",
    accuracy: float = ACCURACY,
    counter: Counter = "auto",
    threads: int = 1,
    withhold: bool = True,
) -> dict[Pair, Measurement]:
    """Correlate pairs of samples on grids, unless all have `randoms` and every pair is counted."""
    wanted = correlations(samples, pairs, selections, apply, randoms=randoms, footprints=footprints)
    options: dict[str, Any] = {"jackknife": jackknife, "threads": threads}
    fields: list[Any] = list(dict.fromkeys(chain(*wanted)))
    if not all(map(has_positions, fields)):
        options |= {"accuracy": accuracy, "withhold": withhold}
        results = measure_on_grids(wanted, footprint, patches, bins, **options)
    elif counter == "auto" and _is_long(max(fields, key=len), footprint, bins):
        # The randoms' footprint is not exact, and the cells must hold every point.
        patches = patches.on(union([footprint], (sample.points for sample in fields)))
        options |= {"accuracy": accuracy, "withhold": False}
        results = measure(wanted, footprint, patches, bins, **options)
    else:
        results = measure_with_randoms(cast(Any, wanted), patches, bins, counter=counter, **options)
    return {(a, b): result for (a, b), result in zip(pairs, results, strict=True)}


def measure_on_grids(
    wanted: Sequence[Correlation],
    footprint: Footprint,
    patches: Patches,
    bins: Bins,
    **options: Any,
) -> list[Measurement]:
    """By the map engine, which is spared the angles within the pixels of any map of counts."""
    limits = [max(p.smallest if p else 0 for p in map(pixelisation_of, c[:2])) for c in wanted]
    results: dict[int, Measurement] = {}
    for limit in dict.fromkeys(limits):
        group = [k for k, own in enumerate(limits) if own == limit]
        found = measure(
            [wanted[k] for k in group], footprint, patches, beyond(bins, limit), **options
        )
        results |= {k: m.padded(bins) for k, m in zip(group, found, strict=True)}
    return [results[k] for k in range(len(wanted))]


def _is_long(randoms: Sample, footprint: Footprint, bins: Bins) -> bool:
    """Whether exact counts would take a while, and grids could serve."""
    cost = exact_cost(randoms, randoms, bins.edges, footprint.area * 3600)
    return cost > QUICK and bins.max <= MAX_THETA
