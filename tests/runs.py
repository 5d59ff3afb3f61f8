"""Running the workflow in a scratch folder."""

import os
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import healpy as hp
import numpy as np
import pandas as pd
import reference
import yaml

ROOT = Path(__file__).parents[1]


class Run:
    """A working folder with a config."""

    def __init__(self, folder, config):
        self.folder, self.config, self.env = folder, config, dict(os.environ)
        self.results = folder / "results" / config["name"]

    def copy_code(self):
        """From now on use a copy of the package, with what is compiled so far, to be edited."""
        shutil.copytree(ROOT / "src", self.folder / "src")
        self.env["PYTHONPATH"] = str(self.folder / "src")

    def command(self, *arguments, changes=None):
        """Write the config, and give the command that runs it."""
        settings = yaml.safe_dump(self.config | (changes or {}), sort_keys=False)
        (self.folder / "config.yaml").write_text(settings)
        options = ["--snakefile", ROOT / "Snakefile", "--configfile", "config.yaml"]
        options += ["--workflow-profile", ROOT / "profiles/default", "--cores", "2"]
        return [sys.executable, "-m", "snakemake", *options, *arguments]

    def snakemake(self, *arguments, changes=None, check=True):
        done = subprocess.run(
            self.command(*arguments, changes=changes),
            cwd=self.folder,
            env=self.env,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        assert (done.returncode == 0) == check, done.stdout[-5000:]
        return done.stdout

    def planned(self, *targets, changes=None):
        """The rules with a script that a run would execute."""
        plan = self.snakemake("--dry-run", *targets, changes=changes)
        return set(re.findall(r"^\w*rule (\w+):\n(?:    .*\n)*?    output:", plan, re.MULTILINE))


@cache
def exact_2dflens(folder):
    frames = (pd.read_parquet(folder / f"{name}.parquet") for name in ("galaxies", "randoms"))
    points = [
        (hp.ang2vec(f.RA.values, f.Dec.values, lonlat=True), f.wei.to_numpy(float, copy=True))
        for f in frames
    ]
    return reference.points_w(*points, np.geomspace(3, 300, 31))


SMALL_SOM = {"size": 15, "clusters": 20}

TINY = {
    "name": "tiny",
    "synthetic": {
        "stripes": [[-2.5, 2.5, -32, -29], [180, 183, -1, 2]],
        "coverage": 1,
        "density": 0.2,
    },
    "reference": None,
    "lrg": None,
    "samples": {"near": "zphot_ANNz2 <= 0.2", "far": "zphot_ANNz2 > 0.2"},
    "cross": [["near", "far"]],
    "setups": {"som": SMALL_SOM, "100A": SMALL_SOM},
    "tracer_nside": 512,
    "clones": 3,
    "measure": {"theta": [6, 60], "bins": 6, "patches": 12},
    "calibration": {"mocks": 20},
    "mocks": {"count": 4, "batch": 2, "nside": 512},
    "validation": {"biases": ["100A"], "pairs": [["100Ax2", "100A"]]},
}
"""The bright analysis on 18 deg²."""
