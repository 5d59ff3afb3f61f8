"""Estimating each sample's selection, and handing it on as weights, randoms or a map."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from astropy.table import Table

from wtheta.api.cores import repeatable, thread_count
from wtheta.api.galaxies import Galaxies, Samples, by_name, by_survey, survey_of
from wtheta.api.inputs import described
from wtheta.api.survey import Survey
from wtheta.config import checked
from wtheta.config.setups import MethodSettings, built_in
from wtheta.errors import InputError, suggestion
from wtheta.io import catalogues, products
from wtheta.io.clones import clone_tables
from wtheta.io.store import Provenance, write_stream
from wtheta.progress import progress, stopwatch
from wtheta.seeds import stream
from wtheta.selection.methods import Choice, Method
from wtheta.selection.registry import method_named
from wtheta.sky.maps import Selection

SetUp = str | Mapping[str, Any] | Method
"""The name of a set-up, a dict of its settings in the config, or a method that is trained."""

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False, repr=False)
class Correction:
    """What a method found for some samples, from `correct`."""

    method: Method
    galaxies: Mapping[str, Galaxies]
    selections: Mapping[str, Selection]
    """1 + δ_OR for each sample."""
    terms: Table = field(default_factory=Table)
    """What each sample's selection is made of, for a method that chooses."""
    provenance: Provenance = field(default_factory=Provenance)

    def __repr__(self) -> str:
        sizes = (f"{name}: {s.values.std():.1%} rms" for name, s in self.selections.items())
        return f"<Correction by {type(self.method).__name__}; {', '.join(sizes)}>"

    def weights(self, name: str) -> np.ndarray:
        """1 / Selection for each row of a sample's table, with NaN where a row was dropped."""
        galaxies = self.galaxies[name]
        if galaxies.is_map:
            raise InputError("A map of counts has no rows to weight. Use `selections`.")
        return galaxies.by_row(self.selections[name].weights(galaxies.sample.points))

    def save_selections(self, path: Path | str) -> None:
        """δ_OR as a partial HEALPix map, with a column for each sample."""
        products.write_selections(path, self.selections, self.provenance)

    def save_weights(self, path: Path | str) -> None:
        """Each galaxy's ID, row, position, and photometric and total weight."""
        samples = {name: g.sample for name, g in self.galaxies.items()}
        identifiers = {
            name: catalogues.identifiers(g.source.table, g.source.id)
            for name, g in self.galaxies.items()
            if g.source
        }
        products.write_weights(path, samples, self.selections, self.provenance, identifiers)

    @stopwatch("clones")
    def save_clones(
        self, path: Path | str, factor: int = 20, *, parent: Galaxies | None = None, seed: int = 1
    ) -> None:
        """Organised randoms as a FITS table: `factor` for each galaxy, with its numeric columns.

        If the samples were cut from one `parent`, all of that is cloned. Otherwise each sample is,
        and the column `sample` tells several apart.
        """
        if any(galaxies.is_map for galaxies in self.galaxies.values()):
            raise InputError("A map of counts has no galaxies to clone. Use `save_selections`.")
        groups = [(parent, list(self.galaxies))] if parent else []
        groups = groups or [(galaxies, [name]) for name, galaxies in self.galaxies.items()]
        labels = np.array([galaxies.name.encode() for galaxies, _ in groups])

        def tables() -> Iterator[Table]:
            for label, (galaxies, names) in zip(labels[:, None], groups, strict=True):
                chunks = self.method.clones(
                    galaxies.sample,
                    factor,
                    stream(seed, "clones", galaxies.name),
                    randoms=galaxies.randoms,
                    samples=[(self.galaxies[name].sample, self.selections[name]) for name in names],
                )
                named = {"sample": label.repeat(len(galaxies))} if len(groups) > 1 else {}
                yield from clone_tables(chunks, _properties(galaxies) | named)

        count = factor * sum(len(galaxies) for galaxies, _ in groups)
        write_stream(path, tables(), count, self.provenance)


@repeatable
def train(
    survey: Survey,
    setup: SetUp = "som",
    *,
    name: str | None = None,
    purpose: str = "survey",
    galaxies: Galaxies | None = None,
    seed: int = 1,
    threads: int | None = None,
) -> Method:
    """A set-up's model of a survey's observing conditions, which can then correct any sample.

    Args:
        name, purpose: These and the `seed` fix its random draws.
        galaxies: J21's recipe trains on these, if they are given, in place of the maps.
    """
    if isinstance(setup, Method):
        grids = [maps.grid.pixels for maps in (setup.tracers, survey.tracers) if maps]
        if not np.array_equal(grids[0], grids[-1]):
            raise InputError(
                "The method was trained on another sky, or on finer tracers than a map of counts "
                "has. Give a set-up, or train it on `galaxies.survey`."
            )
        return setup
    if not (survey.tracers and survey.offered):
        raise InputError("A correction needs maps of observing conditions. Give `tracers`.")
    name, known = name or setup_name(setup), built_in()
    if isinstance(setup, str) and setup not in known and ":" not in setup:
        raise InputError(f"There is no set-up `{setup}`. {suggestion(setup, known)}")
    given = known.get(setup, {"method": setup}) if isinstance(setup, str) else setup
    settings = checked(MethodSettings, given, f"The set-up `{name}`")
    settings.offer(name, survey.offered)
    for tracer in set(settings.tracers or ()) - survey.tracers.maps.keys():
        raise InputError(f"`{name}` needs the tracer `{tracer}`, which the survey lacks. Add it.")
    return method_named(settings.method).train(
        settings.recipe(),
        survey.footprint,
        survey.tracers,
        stream(seed, "som", purpose, name),
        galaxies=galaxies.sample if galaxies else None,
        threads=thread_count(threads),
    )


@repeatable
def correct(
    galaxies: Samples, setup: SetUp = "som", *, parent: Galaxies | None = None, seed: int = 1
) -> Correction:
    """Estimate how the observing conditions select each sample.

    Args:
        parent: For J21's recipe, the catalogue whose galaxies mark out the clusters' areas.
    """
    samples = by_name(galaxies)
    method, selections, rows = train(survey_of(samples), setup, seed=seed), {}, []
    for name, each in progress(samples.items(), "selections"):
        selections[name], choices = method.explained(
            each.sample, parent=parent.sample if parent else None, randoms=each.randoms
        )
        rows += [(name, *choice) for choice in choices]
        for choice in choices:
            log.info("The sample `%s` takes the term `%s`: %s.", name, choice.term, choice.tracers)
    columns = {"sample": str, **Choice.__annotations__}
    terms = Table(rows=rows or None, names=list(columns), dtype=list(columns.values()))
    settings = origin(samples) | {"correction": described(vars(method.recipe))}
    return Correction(method, samples, selections, terms, Provenance(settings, seed))


def setup_name(setup: SetUp) -> str:
    if isinstance(setup, Method):
        return type(setup).__name__
    return setup if isinstance(setup, str) else setup.get("method", "som")


def origin(galaxies: Mapping[str, Galaxies]) -> dict[str, Any]:
    """Where some samples came from."""
    samples = {name: sample.origin for name, sample in galaxies.items()}
    surveys = [survey.origin for survey in by_survey(galaxies)]
    return {"survey": surveys if len(surveys) > 1 else surveys[0], "samples": samples}


def _properties(galaxies: Galaxies) -> dict[str, np.ndarray]:
    rows, source = galaxies.sample.columns["input_row"], galaxies.source
    own = catalogues.properties(source.table, rows, source.position) if source else {}
    return own | {"input_row": rows}
