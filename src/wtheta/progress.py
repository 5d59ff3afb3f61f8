"""Progress of long loops."""

import sys
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def progress(items: Iterable[T], label: str, total: int | None = None) -> Iterable[T]:
    """A bar that appears once a loop has taken a while, on the terminal even inside a job."""
    return tqdm(items, label, total, file=sys.__stderr__, delay=20, mininterval=10, leave=False)
