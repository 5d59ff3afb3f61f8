"""Testing corrected galaxies against maps, their position, and each other."""

from itertools import combinations
from typing import Any

from astropy.table import Table

from wtheta.api.cores import repeatable
from wtheta.api.correction import Correction
from wtheta.api.galaxies import Galaxies, Samples, by_name, survey_of
from wtheta.api.result import Measurements
from wtheta.checks.null_tests import judged
from wtheta.nulls.cells import FEWEST_USABLE, Cells
from wtheta.nulls.statistics import Tested, against_maps, are_apart, between
from wtheta.nulls.templates import POSITION, Templates
from wtheta.progress import progress
from wtheta.seeds import stream
from wtheta.sky.counts import pixelisation_of
from wtheta.sky.maps import Footprint

FINEST_NSIDE = 1024


@repeatable
def null_tests(
    galaxies: Samples,
    measured: Measurements,
    correction: Correction | None = None,
    *,
    mocks: int = 120,
    among: int | None = None,
    seed: int = 1,
) -> Table:
    """A row for each sample and each thing that it should not follow, for `Result.tested`.

    Args:
        galaxies: Samples of one survey.
        measured: What `correlate` returned with the `correction`.
        mocks: The most that each sample is compared with. With none, nothing is tested.
        among: The number of samples in the whole run, which share its false alarms.
    """
    samples = by_name(galaxies)
    tracers, sky = survey_of(samples).tracers, _sky(samples)
    if not mocks or len(sky.pixels) < FEWEST_USABLE:
        return Table()
    cells = Cells(sky, next(iter(measured.values())).bins)
    templates = Templates(cells, tracers.maps if tracers else {})
    kinds = dict.fromkeys(correction.method.recipe.tracers if correction else (), "tracer")
    kinds |= dict.fromkeys(POSITION, "position")
    labels = {name: tracers.label(name) for name in tracers.maps} if tracers else {}
    labels |= {name: f"{name} [deg]" for name in POSITION}

    rows: list[dict[str, Any]] = []
    tested = {}
    for name, g in progress(samples.items(), "null tests"):
        selection = correction.selections[name] if correction else None
        rng = stream(seed, "null tests", name)
        own = Tested.of(cells, g.sample, selection, g.randoms, measured[name, name], mocks, rng)
        for row in against_maps(own, templates):
            about = {"kind": kinds.get(row["map"], "checked"), "label": labels[row["map"]]}
            rows.append({"sample": name, "map": row["map"], **about, **row})
        tested[name] = own
    for a, b in combinations(samples.values(), 2):
        for one, other in ((a, b), (b, a)) if a.nz and b.nz and are_apart(a.nz, b.nz) else ():
            about = {"sample": one.name, "map": other.name, "kind": "sample", "label": other.name}
            rows.append(_blank(rows[0]) | about | between(tested[one.name], tested[other.name]))
    return judged(Table(rows), among or len(samples))


def _sky(samples: dict[str, Galaxies]) -> Footprint:
    """The footprint at the finest resolution that the maps and all the samples have."""
    survey = survey_of(samples)
    if survey.tracers:
        return survey.tracers.grid
    maps = filter(None, (pixelisation_of(galaxies.sample) for galaxies in samples.values()))
    return survey.footprint.resampled(min([FINEST_NSIDE, *(own.nside for own in maps)]))


def _blank(row: dict[str, Any]) -> dict[str, Any]:
    return {key: value * float("nan") for key, value in row.items() if not isinstance(value, str)}
