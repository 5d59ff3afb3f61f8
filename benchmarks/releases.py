"""Whole runs of this commit beside those of release 0.1.0, each from a fresh copy of its code.

Give the folder that holds catwise/ to time that too. A further argument keeps the runs there.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from astropy.table import Table
from common import ROOT, row, run, snakemake_command, workflow_command

sys.path.append(str(ROOT / "tests"))
from real_skies import Catwise

RELEASE = "147e5e7"


def catwise_command(data: Path, folder: Path) -> list[object]:
    """The quasars as points, scattered in their pixels, since the release took no counts."""
    Table(Catwise(data).quasars.angles, names=("RA", "DEC")).write(folder / "quasars.fits")
    return workflow_command(
        folder,
        survey={"catalogue": "quasars.fits", "mask": data / "catwise/mask.fits.gz"},
        tracers={name: data / f"catwise/{name}.fits.gz" for name in Catwise.MAPS},
        tracer_nside=64,
        measure={"theta": [120, 1200], "bins": 10},
    )


def times(commit: str, folder: Path) -> dict[str, float]:
    folder.mkdir(parents=True)
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True, check=True)
    subprocess.run(["tar", "x"], input=archive.stdout, cwd=folder, check=True)
    replica = folder / "config/replica.yaml"
    commands = {
        "A first `demo`": snakemake_command(folder, "all"),
        "`replica`, target `wtheta`": snakemake_command(folder, "wtheta", replica),
        "`replica`, target `all`": snakemake_command(folder, "all", replica),
    }
    if len(sys.argv) > 1:
        commands["CatWISE"] = catwise_command(Path(sys.argv[1]).resolve(), folder)
    environment = os.environ | {"PYTHONPATH": str(folder / "src")}
    seconds = {}
    for name, command in commands.items():
        seconds[name] = run(command, env=environment, cwd=folder)[0]
        print(f"{commit}: {name} took {seconds[name]:.0f} s", file=sys.stderr)
    seconds["`replica`, target `all`"] += seconds["`replica`, target `wtheta`"]
    return seconds


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        place = Path(sys.argv[2] if len(sys.argv) > 2 else scratch).resolve()
        new, old = (times(commit, place / commit) for commit in ("HEAD", RELEASE))
    row("Run", "0.1.0", "Now", "Speed-up")
    for name in new:
        row(name, f"{old[name]:.0f} s", f"{new[name]:.0f} s", f"{old[name] / new[name]:.1f}")
