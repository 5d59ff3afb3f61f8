"""Checks as values."""

from collections.abc import Iterable
from typing import NamedTuple


class Check(NamedTuple):
    """One sentence, and whether what it says is a test that passed. A mere note has `None`."""

    text: str
    passed: bool | None = None


class Verdict:
    """The checks on one result. Printing it gives a line for each."""

    def __init__(self, checks: Iterable[Check]):
        self.checks = list(checks)

    @property
    def passed(self) -> bool | None:
        """`None` if nothing could be tested."""
        tested = [check.passed for check in self.checks if check.passed is not None]
        return all(tested) if tested else None

    @property
    def summary(self) -> str:
        return {True: "passed", False: "failed", None: "not checked"}[self.passed]

    @property
    def lines(self) -> list[str]:
        marks = {True: "Passed. ", False: "Failed. ", None: ""}
        return [marks[check.passed] + check.text for check in self.checks]

    def __repr__(self) -> str:
        return "\n".join(self.lines)
