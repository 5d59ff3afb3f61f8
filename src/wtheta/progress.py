"""Progress of long loops."""

import sys
from collections.abc import Iterable
from typing import Any, TypeVar

from tqdm import tqdm

T = TypeVar("T")

STYLE: dict[str, Any] = {"delay": 3, "mininterval": 0.5, "leave": False}
"""Options for tqdm. A workflow's job, whose own output goes to its log, changes them."""


def progress(items: Iterable[T], label: str, total: int | None = None) -> Iterable[T]:
    """A bar that appears once a loop has taken a while."""
    return tqdm(items, label, total, **{"file": sys.stderr, **STYLE})
