"""Runs that are killed, or fill their disk. Slow, and the second needs root: `make test-resume`."""

import os
import signal
import subprocess
import time

import numpy as np
import psutil
import pytest
from astropy.table import Table
from runs import TINY, Run

TARGET = "wtheta"


def answer(run):
    return Table.read(run.results / "bright/wtheta.ecsv").as_array().tolist()


@pytest.fixture(scope="module")
def calm(tmp_path_factory):
    run = Run(tmp_path_factory.mktemp("calm"), TINY)
    run.snakemake(TARGET)
    return run


def test_ten_kills_change_nothing(calm, tmp_path):
    run = Run(tmp_path, TINY)
    for delay in np.random.default_rng(0).uniform(3, 11, 10):
        process = subprocess.Popen(
            run.command(TARGET), cwd=tmp_path, stderr=subprocess.DEVNULL, start_new_session=True
        )
        time.sleep(delay)
        jobs = psutil.Process(process.pid).children(recursive=True)
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        assert not [job for job in psutil.wait_procs(jobs, 1)[1] if job.status() != "zombie"]
        run.snakemake("--unlock")
    run.snakemake(TARGET)
    assert answer(run) == answer(calm)


@pytest.mark.skipif(os.geteuid() != 0, reason="mounts a small file system")
def test_a_full_disk_is_named_and_the_run_resumes(calm, tmp_path):
    run, disk = Run(tmp_path, TINY), tmp_path / "results"
    disk.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", disk], check=True)
    try:
        output = run.snakemake(TARGET, check=False)
        assert "wtheta: error" in output
        assert "while making results/tiny/" in output
        subprocess.run(["mount", "-o", "remount,size=200m", disk], check=True)
        run.snakemake(TARGET)
        assert answer(run) == answer(calm)
    finally:
        subprocess.run(["umount", disk], check=True)
