"""A part of the report, before it is laid out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from matplotlib.figure import Figure


class Finding(NamedTuple):
    """One sentence for the top of the report, and whether it is a check that passed."""

    text: str
    passed: bool | None = None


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
    findings: list[Finding] = field(default_factory=list)
    tables: list[Listing] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
