"""What the benchmarks share. They read the finished run that they are given, and print Markdown."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

NAME = sys.argv[1] if len(sys.argv) > 1 else "replica"
RESULTS = Path("results", NAME)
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


def measure_command(catalogue: str, mask: str, folder: str) -> list[object]:
    program = Path(sys.executable).with_name("wtheta")
    return [
        program,
        "measure",
        catalogue,
        "--mask",
        mask,
        "--threads",
        THREADS,
        "-o",
        f"{folder}/w.ecsv",
    ]


def workflow_command(catalogue: str, mask: str, folder: str, **settings: object) -> list[object]:
    survey = {"catalogue": str(Path(catalogue).resolve()), "mask": mask}
    config = Path(folder, "config.json")
    config.write_text(json.dumps({"name": "timed", "survey": survey, **settings}))
    options = ["--directory", folder, "--configfile", config, "--cores", THREADS, "--quiet", "all"]
    return [
        sys.executable,
        "-m",
        "snakemake",
        "--snakefile",
        Path(__file__).parents[1] / "Snakefile",
        *options,
        "--",
        "wtheta",
    ]


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
