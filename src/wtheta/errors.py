"""The one exception that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A file or setting cannot be used. The message names the cause and the remedy."""


def suggestion(wanted: str, names: Iterable[str]) -> str:
    """The likely meaning of a mistyped name, or else the first few choices."""
    by_lower = {name.lower(): name for name in names}
    if close := get_close_matches(wanted.lower(), by_lower, n=1):
        return f"Did you mean `{repr(by_lower[close[0]])[1:-1]}`?"
    choices = list(by_lower.values())
    return f"Choose from: {', '.join(choices[:20])}{', …' if len(choices) > 20 else '.'}"


def missing_column(wanted: str, names: Iterable[str], where: str) -> InputError:
    return InputError(f"There is no column `{wanted}` in {where}. {suggestion(wanted, names)}")
