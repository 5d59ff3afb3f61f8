"""One w(θ) with its jackknife from 10× random points, beside TreeCorr and Corrfunc.

For Corrfunc, set CORRFUNC to a Python that has it, such as one from conda-forge.
"""

import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import peers
from astropy.table import Table
from common import NAME, RESULTS, THREADS, measure_command, row, run, timed, workflow_command, worst
from peers import EDGES

from wtheta.clustering.pairs import count_pairs
from wtheta.io import products, store
from wtheta.sky.sample import Sample

FACTOR = 10

footprint = products.read_footprint(RESULTS / "sky/footprint.fits")
galaxies = products.read_saved_sample(RESULTS / "bright/catalogue.fits")
rng = np.random.default_rng(0)


def write(path: str, sample: Sample) -> None:
    """In no order, as random points come."""
    Table(sample.angles, names=("RA", "DEC"))[rng.permutation(len(sample))].write(path)


with tempfile.TemporaryDirectory() as folder:
    files = {"catalogue": f"{folder}/galaxies.fits", "randoms": f"{folder}/randoms.fits"}
    rows = rng.integers(len(footprint.pixels), size=FACTOR * len(galaxies))
    write(files["catalogue"], galaxies)
    write(files["randoms"], Sample.from_points(footprint.scattered(rows, rng)))

    command = measure_command(files["catalogue"], folder, "--randoms", files["randoms"])
    cost = min(run(command) for _ in range(2))
    runs = {"`wtheta measure`": (store.read_table(f"{folder}/w.ecsv")["w"], *cost)}
    cost = run(workflow_command(folder, survey=files))
    runs["Workflow"] = store.read_table(f"{folder}/results/timed/bright/wtheta.ecsv")["w"], *cost
    cost = run([sys.executable, peers.__file__, "treecorr_files", *files.values(), f"{folder}/w"])
    runs["TreeCorr's defaults"] = np.load(f"{folder}/w.npy"), *cost
    cost = run([*command, "--counter", "exact"])
    table = store.read_table(f"{folder}/w.ecsv")
    exact = SimpleNamespace(w=table["w"], error=table["w_err"])
    runs["`--counter exact`"] = exact.w, *cost

    print(f"{NAME}: {len(galaxies):,} galaxies and {FACTOR}× randoms, {THREADS} threads")
    row("Code", "Time", "Over the command's", "Worst bin", "Memory")
    for label, (w, time, memory) in runs.items():
        ratio = time / runs["`wtheta measure`"][1]
        row(label, f"{time:.1f} s", f"{ratio:.1f}", worst(w, exact), f"{memory:.1f} GB")

    np.save(points := Path(folder, "points.npy"), galaxies.angles)
    if theirs := peers.corrfunc(points):
        patches = products.read_patches(RESULTS / "bright/patches.fits")
        plain = Sample(galaxies.points, galaxies.xyz, np.ones(len(galaxies)))
        dd, seconds = timed(lambda: count_pairs(plain, plain, patches, EDGES, threads=THREADS))
        apart = np.abs(theirs["pairs"] / dd.total - 1).max()
        print(
            f"DD alone takes Corrfunc {theirs['seconds']:.1f} s and our exact counter "
            f"{seconds:.1f} s. Their counts differ by at most {apart:.0e}."
        )
