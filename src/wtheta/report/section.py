"""A part of the report, before it is laid out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from astropy.table import Table
from matplotlib.figure import Figure

from wtheta.verdict import Check, Verdict

Columns = Mapping[str, tuple[str, str]]
"""The heading and the format of some columns of a table, by name."""


class Listing(NamedTuple):
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    lead: bool = False
    """Whether it opens the report, in place of standing in its section."""


class Picture(NamedTuple):
    name: str
    """The stem of the figure's files."""
    caption: str
    figure: Figure
    lead: bool = False


@dataclass
class Section:
    title: str
    findings: list[Check] = field(default_factory=list)
    tables: list[Listing] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    verdict: Verdict = field(default_factory=lambda: Verdict([]))
    """That of a result. The section shows those of its checks that no other section does."""
    main: bool = False
    """Whether it is open even when all of its checks passed."""


def titled(topic: str, analysis: str) -> str:
    return topic + {"bright": "", "lrg": " of the red samples"}.get(analysis, f" of {analysis}")


def listing(caption: str, table: Table, columns: Columns) -> Listing:
    """NaN is shown as a dash."""
    rows = [
        ["–" if row[n] != row[n] else format(row[n], spec) for n, (_, spec) in columns.items()]
        for row in table
    ]
    return Listing(caption, [heading for heading, _ in columns.values()], rows)
