"""What a report says of the run itself: its files, settings, versions and times."""

import json
import re
import shutil
import subprocess
from collections.abc import Mapping
from datetime import UTC, datetime
from importlib.metadata import distribution, version
from pathlib import Path
from typing import Any

import yaml

PACKAGES = ("wtheta", "snakemake", "numpy", "scipy", "numba", "astropy", "pyccl", "emcee")
FILES = {
    "wtheta.ecsv": "w(θ), with its errors and the versions before correction",
    "covariance.fits": "The jackknife's covariance and resamplings",
    "data_vector.sacc": "w(θ), n(z) and an invertible covariance, in SACC",
    "data_vector.2pt.fits": "The same for CosmoSIS",
    "null_tests.ecsv": "Every null test",
    "calibration.ecsv": "The size of the systematic and of the calibration",
    "weights.fits": "Each galaxy's weight",
    "selection.fits": "The map of the density that observing conditions predict",
    "terms.ecsv": "The tracers that each sample used",
    "recovery*.ecsv": "The test of the correction on mocks",
    "full_*.ecsv": "The further studies on mocks",
    "coverage_*.ecsv": "Fits to mocks",
    "artificial.ecsv": "The test with invented tracers",
    "bins.ecsv": "The redshift bins of the red samples",
    "bias_*.ecsv": "The fitted biases",
    "wtheta_*.sacc": "The likelihood that was fitted",
}


def description(file: Path | str) -> str:
    return next(text for pattern, text in FILES.items() if Path(file).match(pattern))


def settings_text(config: Mapping[str, Any]) -> str:
    return yaml.safe_dump(config, sort_keys=False, allow_unicode=True, default_flow_style=None)


def run_record(logs: Path | str) -> dict[str, Any]:
    return {
        "date": datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC"),
        "commit": commit(),
        "versions": {name: version(name) for name in PACKAGES},
        "times": step_times(logs),
    }


def commit() -> str | None:
    """The package's, if it runs from a clone or was installed from one."""
    root = Path(__file__).parents[3]
    if (root / ".git").exists() and shutil.which("git"):
        command = ["git", "-C", str(root), "describe", "--always", "--dirty", "--exclude=*"]
        return subprocess.run(command, capture_output=True, text=True).stdout.strip() or None
    origin = json.loads(distribution("wtheta").read_text("direct_url.json") or "{}")
    return origin.get("vcs_info", {}).get("commit_id")


def step_times(logs: Path | str) -> list[tuple[str, int, float]]:
    """Each rule, its number of jobs and their total seconds, from the last lines of their logs."""
    seconds: dict[str, list[float]] = {}
    for log in Path(logs).rglob("*.log"):
        if match := re.search(rb"^(\w+) took ([\d.]+) s$", log.read_bytes()[-200:], re.MULTILINE):
            seconds.setdefault(match[1].decode(), []).append(float(match[2]))
    return sorted(((rule, len(s), sum(s)) for rule, s in seconds.items()), key=lambda row: -row[2])
