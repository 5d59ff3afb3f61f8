"""Running the workflow in a scratch folder."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import warm
import yaml

ROOT = Path(__file__).parents[1]


class Run:
    """A working folder with a config.

    A `cold` run starts Snakemake and each job as a user's does, in a new interpreter.
    """

    def __init__(self, folder, config, cold=False):
        self.folder, self.config, self.cold, self.env = folder, config, cold, dict(os.environ)
        self.results = folder / "results" / config["name"]

    def copy_code(self):
        """From now on use a copy of the package, with what is compiled so far, to be edited."""
        shutil.copytree(ROOT / "src", self.folder / "src")
        self.env["PYTHONPATH"] = str(self.folder / "src")

    def options(self, changes=None):
        """Write the config, and give the options that run it."""
        settings = yaml.safe_dump(self.config | (changes or {}), sort_keys=False)
        (self.folder / "config.yaml").write_text(settings)
        options = ["--snakefile", ROOT / "Snakefile", "--configfile", "config.yaml"]
        return [*options, "--workflow-profile", ROOT / "profiles/default", "--cores", "2"]

    def command(self, *arguments, changes=None):
        return [sys.executable, "-m", "snakemake", *self.options(changes), *arguments]

    def snakemake(self, *arguments, changes=None, check=True):
        if self.cold:
            done = subprocess.run(
                self.command(*arguments, changes=changes),
                cwd=self.folder,
                env=self.env,
                text=True,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            )
            status, output = done.returncode, done.stdout
        else:
            arguments = [*self.options(changes), *arguments]
            status, output = warm.snakemake(arguments, self.folder, self.env)
        assert (status == 0) == check, output[-5000:]
        return output

    def planned(self, *targets, changes=None):
        """The rules with a script that a run would execute."""
        plan = self.snakemake("--dry-run", *targets, changes=changes)
        return set(re.findall(r"^\w*rule (\w+):\n(?:    .*\n)*?    output:", plan, re.MULTILINE))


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
