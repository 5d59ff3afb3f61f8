"""What the benchmarks share. They read the finished run that they are given, and print Markdown."""

import json
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL
from typing import Any

import numpy as np
import psutil

ROOT = Path(__file__).resolve().parents[1]
NAME = sys.argv[1] if len(sys.argv) > 1 else "replica"
RESULTS = Path("results", NAME)
THREADS = 2


def timed[T](work: Callable[[], T]) -> tuple[T, float]:
    """A result, and the seconds that it took."""
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def run(command: Sequence[object], **options: Any) -> tuple[float, float]:
    """The seconds and the peak memory, in GB, of a process together with those that it starts."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([str(part) for part in command], stdout=DEVNULL, **options)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = process, *process.children(recursive=True)
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(min(0.3, 0.01 + (time.perf_counter() - start) / 300))
    if process.returncode:
        raise RuntimeError(f"{command} failed")
    return time.perf_counter() - start, peak / 2**30


def measure_command(catalogue: object, folder: str, *options: object) -> list[object]:
    program, output = Path(sys.executable).with_name("wtheta"), f"{folder}/w.ecsv"
    return [program, "measure", catalogue, *options, "--threads", THREADS, "-o", output]


def snakemake_command(folder: Path | str, target: str, config: object = None) -> list[object]:
    """Of this checkout's workflow, unless the folder has its own."""
    own = Path(folder, "Snakefile")
    options = ["--snakefile", own if own.exists() else ROOT / "Snakefile", "--directory", folder]
    options += ["--configfile", config] if config else []
    return [sys.executable, "-m", "snakemake", target, *options, "--cores", THREADS, "-q", "all"]


def workflow_command(folder: Path | str, **settings: object) -> list[object]:
    """From the files that some settings name to w(θ)."""
    config = Path(folder, "config.json")
    config.write_text(json.dumps({"name": "timed", **settings}, default=str))
    return snakemake_command(folder, "wtheta", config)


def worst(w: np.ndarray, exact: Any) -> str:
    """The largest departure from a measurement, in its σ."""
    return f"{np.nanmax(np.abs(w - exact.w) / exact.error):.2f}σ"


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
