"""A part of the report, before it is laid out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from astropy.table import Table
from matplotlib.figure import Figure

from wtheta.checks.verdict import Check


class Listing(NamedTuple):
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]


class Picture(NamedTuple):
    name: str
    """The stem of the figure's files."""
    caption: str
    figure: Figure


@dataclass
class Section:
    title: str
    findings: list[Check] = field(default_factory=list)
    tables: list[Listing] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)


def titled(topic: str, analysis: str) -> str:
    return topic + {"bright": "", "lrg": " of the red samples"}.get(analysis, f" of {analysis}")


def listing(caption: str, table: Table, formats: Mapping[str, str]) -> Listing:
    """Some columns of a table, each with its format. NaN is shown as a dash."""
    rows = [
        [
            "–" if row[name] != row[name] else format(row[name], spec)
            for name, spec in formats.items()
        ]
        for row in table
    ]
    return Listing(caption, [name.replace("_", " ") for name in formats], rows)
