"""Samples of galaxies, alone and in groups."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from astropy.table import Table

from wtheta.errors import InputError
from wtheta.sky.counts import Counts
from wtheta.sky.redshifts import Redshifts
from wtheta.sky.sample import Sample

if TYPE_CHECKING:
    from wtheta.api.survey import Survey


class Rows(NamedTuple):
    """How many rows a table has, how many pass the cuts, and how many of those are on the sky."""

    all: int
    passed: int
    kept: int


class Source(NamedTuple):
    """The table that a sample was cut from, with any unusual names of its columns."""

    table: Table
    id: str | None = None
    position: Sequence[str | None] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Galaxies:
    """One sample of a survey, from `Survey.sample` or `Survey.counts`."""

    survey: Survey
    name: str
    sample: Sample
    """Its points, sorted by position. Their column `input_row` gives their rows in the table."""
    randoms: Sample | None = None
    """The survey's random points, cut and weighted like the galaxies."""
    nz: Redshifts | None = None
    rows: Rows | None = None
    source: Source | None = None
    origin: Mapping[str, Any] = field(default_factory=dict)

    def __len__(self) -> int:
        return self.sample.size

    @property
    def is_map(self) -> bool:
        """Whether it is known only as counts in pixels."""
        return isinstance(self.sample, Counts)

    def __repr__(self) -> str:
        parts = [f"{len(self):,} at {len(self) / self.survey.footprint.area / 3600:.3g}/arcmin²"]
        if rows := self.rows:
            lost = rows.all - rows.passed, rows.passed - rows.kept
            parts.append("{:,} rows cut and {:,} off the sky".format(*lost))
        parts += [f"mean z {self.nz.mean:.3f}"] if self.nz else []
        return f"<Galaxies {self.name!r}: {'; '.join(parts)}>"

    def by_row(self, values: np.ndarray) -> np.ndarray:
        """A value for each galaxy, in the order of the table, with NaN for its other rows."""
        rows = self.sample.columns["input_row"]
        result = np.full(self.rows.all if self.rows else rows.max() + 1, np.nan)
        result[rows] = values
        return result


Samples = Galaxies | Sequence[Galaxies] | Mapping[str, Galaxies]
"""One sample or several. The keys of a dict rename them."""


def by_name(galaxies: Samples) -> dict[str, Galaxies]:
    listed = galaxies.values() if isinstance(galaxies, Mapping) else galaxies
    samples = list(listed) if isinstance(listed, Iterable) else [listed]
    if not (samples and all(isinstance(sample, Galaxies) for sample in samples)):
        raise InputError("Give galaxies from `survey.sample(table)`: one, a list or a dict.")
    names = list(galaxies) if isinstance(galaxies, Mapping) else [g.name for g in samples]
    if len(set(names)) < len(names):
        raise InputError("Two samples have one name. Give each its own `name`, or a dict of them.")
    return {name: replace(g, name=name) for name, g in zip(names, samples, strict=True)}


def survey_of(galaxies: Mapping[str, Galaxies]) -> Survey:
    survey, *others = by_survey(galaxies)
    if others:
        raise InputError("The samples are of different surveys. Give one survey's at a time.")
    return survey


def by_survey(galaxies: Mapping[str, Galaxies]) -> dict[Survey, dict[str, Galaxies]]:
    groups: dict[Survey, dict[str, Galaxies]] = {}
    for name, sample in galaxies.items():
        groups.setdefault(sample.survey, {})[name] = sample
    return groups


def points_of(galaxies: Mapping[str, Galaxies]) -> tuple[dict[str, Sample], dict[str, Sample]]:
    """Each sample's galaxies, and its randoms if it has any."""
    randoms = {name: g.randoms for name, g in galaxies.items() if g.randoms is not None}
    return {name: g.sample for name, g in galaxies.items()}, randoms
