"""What the benchmarks share. They read results/replica, and print Markdown rows."""

import os
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

RESULTS = Path("results/replica")
THREADS = 2

T = TypeVar("T")


def timed(work: Callable[[], T]) -> tuple[T, float]:
    """A result, and the seconds that it took."""
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def run(command: Sequence[object]) -> tuple[float, float]:
    """The seconds and the peak memory, in GB, of a whole process."""
    start = time.perf_counter()
    process = subprocess.Popen([str(part) for part in command])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 2**20


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
