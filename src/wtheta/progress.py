"""Progress of long steps and of their loops."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from threading import Event, Lock, Thread
from typing import Any

from tqdm import tqdm

STYLE: dict[str, Any] = {"delay": 3, "mininterval": 0.5, "leave": False}
"""Options for tqdm. A workflow's job, whose own output goes to its log, changes them."""

PATIENCE = 8.0
"""The seconds after which a step shows that it is still running."""

_outermost = Lock()


def progress[T](items: Iterable[T], label: str, total: int | None = None) -> Iterable[T]:
    """A bar that appears once a loop has taken a while."""
    return tqdm(items, label, total, **{"file": sys.stderr, **STYLE})


@contextmanager
def stopwatch(label: str) -> Iterator[None]:
    """Show a long step's time, which also covers its work between loops. Inner steps show none."""
    if not _outermost.acquire(blocking=False):
        yield
        return
    done, start, style = Event(), time.monotonic(), {"file": sys.stderr, **STYLE, "delay": 0}

    def line() -> str:
        return f"{label}: {time.monotonic() - start:.0f} s"

    def tick() -> None:
        if not done.wait(PATIENCE):
            with tqdm(desc=line(), bar_format="{desc}", **style) as shown:
                while not done.wait(style["mininterval"]):
                    shown.set_description_str(line())

    ticking = Thread(target=tick)
    ticking.start()
    try:
        yield
    finally:
        done.set()
        ticking.join()
        _outermost.release()
