"""Counting pairs, within one survey or between several."""

from collections.abc import Mapping, Sequence
from typing import Any

from wtheta.api.cores import repeatable, thread_count
from wtheta.api.correction import Correction
from wtheta.api.galaxies import Galaxies, Samples, by_name, by_survey, points_of
from wtheta.api.patches import PatchesLike, patches_for
from wtheta.api.result import Measurements
from wtheta.clustering.bins import Bins
from wtheta.clustering.estimator import Pair, distinct_pairs
from wtheta.clustering.survey import correlations, measure_survey
from wtheta.clustering.withheld import blanked
from wtheta.config import analysis, checked
from wtheta.covariance.analytic import Kinship
from wtheta.covariance.kinship import find_kinship
from wtheta.errors import InputError, suggestion
from wtheta.sky.maps import Footprint, union

Theta = Sequence[float] | Bins
"""The smallest and the largest angle in arcmin and the number of logarithmic bins, or `Bins`."""
THETA = (3, 300, 30)
Corrections = Correction | Sequence[Correction] | None
"""What `correct` returned, for each survey that is corrected."""


@repeatable
def correlate(
    galaxies: Samples,
    theta: Theta = THETA,
    *,
    cross: Sequence[Pair] = (),
    correction: Corrections = None,
    patches: PatchesLike = None,
    autos: Measurements | None = None,
    threads: int | None = None,
    **options: Any,
) -> Measurements:
    """Each correlation with its jackknife, uncalibrated. The `options` are those of `measure`.

    Any `autos` that were measured already, in the same way, are kept.
    """
    samples, bins = by_name(galaxies), as_bins(theta)
    pairs, shared = pairs_among(samples, cross), patches_for(samples, patches)
    options = checked(analysis.Measure, options, "measure").model_dump(include=set(options))
    _check_corrected(samples, corrections_by_name(correction))
    groups: dict[frozenset, list[Pair]] = {}
    for pair in pairs:
        if pair not in (autos or {}):
            groups.setdefault(frozenset(samples[name].survey for name in pair), []).append(pair)
    found = dict(autos or {})
    for surveys, group in groups.items():
        own = {name: samples[name] for pair in group for name in pair}
        sky, between = sky_of(own), len(surveys) > 1
        for a, b in group if between else ():
            _check_shared(samples[a], samples[b])
        measured = measure_survey(
            pairs=group,
            footprint=sky,
            patches=shared.on(sky),
            bins=bins,
            threads=thread_count(threads),
            withhold=not between,
            **_fields(own, correction),
            **options,
        )
        for (a, b), m in measured.items() if between else ():
            # Two masks often have the same holes, around the same stars.
            measured[a, b] = blanked(m, ~(found[a, a].reported & found[b, b].reported))
        found |= measured
    return {pair: found[pair] for pair in pairs}


@repeatable
def kinship(galaxies: Samples, correction: Corrections = None) -> Kinship:
    """The shot noise and the clustering that every two samples share."""
    samples = by_name(galaxies)
    fields = _fields(samples, correction)
    return find_kinship(
        list(samples), lambda pairs: correlations(pairs=pairs, **fields), sky_of(samples)
    )


def as_bins(theta: Theta) -> Bins:
    if isinstance(theta, Bins):
        return theta
    if len(theta) != 3 or not float(theta[2]).is_integer():
        raise InputError(
            "Give `theta` as two angles in arcmin and a whole number of bins, or as `wt.Bins`."
        )
    return Bins(float(theta[0]), float(theta[1]), int(theta[2]))


def pairs_among(samples: Mapping[str, Galaxies], cross: Sequence[Pair]) -> list[Pair]:
    """Every autocorrelation, and then each cross-correlation once."""
    for name in {name for pair in cross for name in pair} - samples.keys():
        raise InputError(f"`cross` names `{name}`, which is no sample. {suggestion(name, samples)}")
    return distinct_pairs([*((name, name) for name in samples), *cross])


def corrections_by_name(correction: Corrections) -> dict[str, Correction]:
    listed = [correction] if isinstance(correction, Correction) else correction or ()
    return {name: found for found in listed for name in found.galaxies}


def sky_of(samples: Mapping[str, Galaxies]) -> Footprint:
    """The survey's footprint, or one that covers those of several."""
    footprints = [survey.footprint for survey in by_survey(samples)]
    points = [s.points for kind in points_of(samples) for s in kind.values()]
    return union(footprints, points) if len(footprints) > 1 else footprints[0]


def _fields(samples: Mapping[str, Galaxies], correction: Corrections) -> dict[str, Any]:
    """Arguments for `correlations`."""
    (points, randoms), found = points_of(samples), corrections_by_name(correction)
    several = len(by_survey(samples)) > 1
    return {
        "samples": points,
        "selections": {name: c.selections[name] for name, c in found.items()},
        "apply": {name: c.method.apply for name, c in found.items()},
        "randoms": randoms,
        "footprints": {name: g.survey.footprint for name, g in samples.items()}
        if several
        else None,
    }


def _check_shared(first: Galaxies, second: Galaxies) -> None:
    ours, theirs = first.survey.footprint, second.survey.footprint
    nside = min(ours.nside, theirs.nside)
    if not theirs.resampled(nside).at(ours.resampled(nside).pixels, nside).any():
        raise InputError(
            f"`{first.name}` and `{second.name}` share no sky. Check the frames of their masks, or "
            "leave their cross-correlation out."
        )


def _check_corrected(samples: Mapping[str, Galaxies], found: Mapping[str, Correction]) -> None:
    """A correction is for all the samples of a survey, and for no others."""
    made_for = {name: correction.galaxies[name] for name, correction in found.items()}
    surveys = by_survey(made_for)
    given = {name: sample for name, sample in samples.items() if sample.survey in surveys}
    if points_of(made_for)[0] != points_of(given)[0]:
        raise InputError("The correction was made for other samples. Give those, or a set-up.")
