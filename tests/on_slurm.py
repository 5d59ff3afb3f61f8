"""The workflow on the cluster of slurm.sh. Only `make test-slurm` collects this file."""

import os
import subprocess

import numpy as np
import pytest
from astropy.table import Table
from runs import ROOT, TINY, Run

CONFIG = TINY | {"samples": {"near": TINY["samples"]["near"]}, "cross": []}
RESULT = "bright/wtheta/uniform/wtheta.ecsv"
TARGET = f"results/tiny/{RESULT}"

# The test cluster keeps no accounts, and can be asked often.
ON_CLUSTER = [
    f"--profile={ROOT / 'profiles/slurm'}",
    "--cores=256",  # as in the profile, which Run would override
    "--slurm-status-command=squeue",
    "--slurm-no-account",
    "--slurm-init-seconds-before-status-checks=1",
    "--seconds-between-status-checks=1",
]

# Python runs this as it starts. It ends one job as the kernel would for want of memory.
KILL_ONCE = """
import os, pathlib, signal, sys

marker = pathlib.Path("killed")
if sys.orig_argv[-1].endswith(".patches.py") and not marker.exists():
    marker.touch()
    os.kill(os.getpid(), signal.SIGKILL)
"""


@pytest.fixture(scope="module")
def cluster_run(tmp_path_factory):
    run = Run(tmp_path_factory.mktemp("slurm"), CONFIG, cold=True)
    hooks = tmp_path_factory.mktemp("hooks")
    (hooks / "sitecustomize.py").write_text(KILL_ONCE)
    run.env["PYTHONPATH"] = os.pathsep.join([str(hooks), str(ROOT / "src")])
    run.snakemake(*ON_CLUSTER, TARGET)
    return run


def submissions(rule):
    """The state, memory and time limit of each job that SLURM was given for a rule, in order."""
    command = ["squeue", "--noheader", "--states=all", "--sort=i", "--format=%k %T %m %l"]
    jobs = map(str.split, subprocess.check_output(command, text=True).splitlines())
    return [job[1:] for job in jobs if job[0].startswith(f"rule_{rule}")]


def test_results_are_those_of_a_local_run(cluster_run, tmp_path):
    local = Run(tmp_path, CONFIG)
    local.snakemake(TARGET)
    ours, theirs = (Table.read(run.results / RESULT) for run in (local, cluster_run))
    assert np.isfinite(ours["w"]).all()
    np.testing.assert_array_equal(ours.as_array(), theirs.as_array())


def test_a_killed_job_is_resubmitted_with_more_memory_and_time(cluster_run):
    states, memory, limits = zip(*submissions("patches"), strict=True)
    assert states == ("FAILED", "COMPLETED")
    first, second = (int(mb.removesuffix("M")) for mb in memory)
    assert second == pytest.approx(2 * first, abs=1)
    assert limits == ("15:00", "30:00")


def test_a_job_gets_its_threads(cluster_run):
    assert (
        "measure: 2 threads"
        in (cluster_run.results / "logs/measure/bright_uniform.log").read_text()
    )
