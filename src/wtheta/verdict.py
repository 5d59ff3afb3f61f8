"""Checks as values, and the one verdict that they add up to."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

if TYPE_CHECKING:
    from astropy.table import Table

Status = Literal["pass", "inconclusive", "fail"]
STATUSES: tuple[Status, ...] = ("fail", "inconclusive", "pass")
"""The worst first."""

FALSE_ALARMS = {"null tests": 0.035, "validation": 0.005, "fits": 0.01}
"""The chance that a whole run fails each kind of check although nothing is wrong: 5% in all."""


class Check(NamedTuple):
    """One statement, and how it came out. A mere note has no `status`."""

    text: str
    status: Status | None = None
    remedy: str = ""
    """What to change, unless it passed."""
    samples: tuple[str, ...] = ()
    """It bears on every correlation that has all of these. With none, it is about the run."""

    @property
    def is_problem(self) -> bool:
        return self.status in ("fail", "inconclusive")

    @classmethod
    def unpacked(cls, values: Sequence[Any]) -> Self:
        """From JSON."""
        text, status, remedy, samples = values
        return cls(text, status, remedy, tuple(samples))


def graded(*, failed: Any, unsure: Any = False) -> Status:
    return "fail" if failed else "inconclusive" if unsure else "pass"


def worst(statuses: Iterable[str | None]) -> Status:
    """Without any test, it is inconclusive."""
    found = set(statuses)
    return next((status for status in STATUSES if status in found), "inconclusive")


def label_of(samples: Sequence[str]) -> str:
    """Of a correlation."""
    return " × ".join(dict.fromkeys(samples))


def listed(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


class Verdict:
    """`pass`, `inconclusive` or `fail`, for each of some correlations and for all together.

    Printing it gives the reasons for anything but a pass, and what to change.
    """

    def __init__(self, checks: Iterable[Check], correlations: Iterable[Sequence[str]] = ()):
        self.checks = list(dict.fromkeys(checks))
        self.correlations = list(dict.fromkeys(map(tuple, correlations)))

    @classmethod
    def joined(cls, verdicts: Sequence[Verdict]) -> Self:
        checks = (check for verdict in verdicts for check in verdict.checks)
        return cls(checks, (pair for verdict in verdicts for pair in verdict.correlations))

    @classmethod
    def unpacked(cls, values: Mapping[str, Any]) -> Self:
        return cls(map(Check.unpacked, values["checks"]), values["correlations"])

    @property
    def packed(self) -> dict[str, Any]:
        """For JSON."""
        return {"checks": self.checks, "correlations": self.correlations}

    def of(self, *samples: str) -> Verdict:
        """That of one sample's autocorrelation, or of two samples' cross-correlation."""
        own = (check for check in self.checks if check.samples and {*check.samples} <= {*samples})
        return Verdict(own, [(samples[0], samples[-1])])

    @property
    def without_notes(self) -> Verdict:
        return Verdict((check for check in self.checks if check.status), self.correlations)

    @property
    def status(self) -> Status:
        return worst(check.status for check in self.checks)

    @property
    def passed(self) -> bool:
        return self.status == "pass"

    @property
    def groups(self) -> dict[Status, list[str]]:
        """The correlations that have each status, the worst first."""
        own = {label_of(pair): self.of(*pair).status for pair in self.correlations}
        groups = {status: [name for name in own if own[name] == status] for status in STATUSES}
        return {status: names for status, names in groups.items() if names}

    @property
    def findings(self) -> list[tuple[Check, list[str]]]:
        """Each statement once, with all that it is about."""
        alike: dict[Check, list[str]] = {}
        for check in self.checks:
            about = alike.setdefault(check._replace(samples=()), [])
            about += [label_of(check.samples)] * bool(check.samples)
        return list(alike.items())

    @property
    def problems(self) -> list[tuple[Check, list[str]]]:
        """Those that did not pass, the failures first."""
        found = [(check, about) for check, about in self.findings if check.is_problem]
        return sorted(found, key=lambda item: item[0].status != "fail")

    @property
    def lines(self) -> list[str]:
        """As it is printed, and as every file of results holds it."""
        lines = [f"Verdict: {self.status}"]
        if len(self.correlations) > 1:
            lines += [f"  {status}: {', '.join(names)}" for status, names in self.groups.items()]
        for check, about in self.problems:
            heading = f"{check.status} for {', '.join(about)}" if about else str(check.status)
            lines.append(f"- {heading}: {check.text} {check.remedy}".rstrip())
        return lines + [f"- {c.text}" for c in self.checks if not (c.status or c.samples)]

    @property
    def table(self) -> Table:
        """A row for every check, those that passed included."""
        from astropy.table import Table

        rows = [
            (label_of(c.samples) or "run", c.status or "note", c.text, c.remedy * c.is_problem)
            for c in self.checks
        ]
        return Table(
            rows=rows or None, names=("about", "verdict", "reason", "remedy"), dtype="UUUU"
        )

    def __repr__(self) -> str:
        return "\n".join(self.lines)
