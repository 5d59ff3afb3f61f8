"""One w(θ) with its jackknife, through each interface, beside TreeCorr with 20× randoms."""

import resource
import subprocess
import sys
import tempfile

import numpy as np
import treecorr
from common import NAME, RESULTS, THREADS, measure_command, row, run, timed, workflow_command

from wtheta.clustering.bins import Bins
from wtheta.clustering.estimator import Measurement
from wtheta.clustering.fields import Correlation
from wtheta.clustering.map_engine import measure
from wtheta.clustering.pairs import count_pairs
from wtheta.clustering.point_engine import treecorr_pairs
from wtheta.io import products
from wtheta.sky.pixels import random_points
from wtheta.sky.sample import Sample

BINS = Bins(3, 300, 30)
FULL_SKY = """import healpy as hp, sys
hp.write_map(sys.argv[2], hp.read_map(sys.argv[1]).clip(0), dtype="float32")"""

# Processes go first, since one that is started later inherits this one's peak memory.
with tempfile.TemporaryDirectory() as folder:
    mask, catalogue = (
        f"{folder}/mask.fits",
        f"resources/{NAME}/synthetic/KiDS_DR4_brightsample.fits",
    )
    subprocess.run(
        [sys.executable, "-c", FULL_SKY, RESULTS / "sky/footprint.fits", mask], check=True
    )
    command = run(measure_command(catalogue, mask, folder))
    workflow = run(workflow_command(catalogue, mask, folder))

rng = np.random.default_rng(0)
footprint = products.read_footprint(RESULTS / "sky/footprint.fits")
patches = products.read_patches(RESULTS / "bright/patches.fits")
galaxies = products.read_saved_sample(RESULTS / "bright/catalogue.fits")


def ours() -> Measurement:
    return measure([Correlation.auto(galaxies)], footprint, patches, BINS, threads=THREADS)[0]


def uniform(count: int) -> Sample:
    return Sample.from_points(
        random_points(rng.choice(footprint.pixels, count), footprint.nside, rng)
    )


def treecorr_defaults(randoms: Sample) -> np.ndarray:
    d, r = (
        treecorr.Catalog(ra=ra, dec=dec, ra_units="deg", dec_units="deg", patch=patches.of(s))
        for s in (galaxies, randoms)
        for ra, dec in [s.angles]
    )
    binning = {"min_sep": BINS.min, "max_sep": BINS.max, "nbins": BINS.count, "sep_units": "arcmin"}
    dd, dr, rr = (
        treecorr.NNCorrelation(**binning, var_method="jackknife", cross_patch_weight="match")
        for _ in range(3)
    )
    dd.process(d, num_threads=THREADS)
    dr.process(d, r, num_threads=THREADS)
    rr.process(r, num_threads=THREADS)
    return dd.calculateXi(rr=rr, dr=dr)[0]


def peak() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


ours()
result, seconds = timed(ours)
library = seconds, peak()
randoms = uniform(20 * len(galaxies))
theirs, baseline = timed(lambda: treecorr_defaults(randoms))

print(f"{len(galaxies):,} galaxies on {footprint.area:.0f} deg², {THREADS} threads")
runs = {
    "TreeCorr": (baseline, peak()),
    "library": library,
    "command": command,
    "workflow": workflow,
}
for label, (time, memory) in runs.items():
    row(label, f"{time:.1f} s", f"{baseline / time:.1f}×", f"{memory:.1f} GB")
worst = np.abs((theirs - result.w) / result.error).max()
print(f"TreeCorr's defaults differ from ours by up to {worst:.1f}σ")

# At equal accuracy TreeCorr needs bin_slop=0, which takes hours with 20× randoms. Its time for RR
# alone is extrapolated from a smaller catalogue as N^1.5, the best that a tree can do.
sample = uniform(len(galaxies) // 6)
slow, fast = (
    timed(lambda count=count: count(sample, sample, patches, BINS.edges, threads=THREADS))[1]
    for count in (treecorr_pairs, count_pairs)
)
exact = slow * (len(randoms) / len(sample)) ** 1.5
row(
    "TreeCorr at equal accuracy (extrapolated)", f"{exact:.0f} s", f"ours is {exact / seconds:.0f}×"
)
row(f"exact pairs of {len(sample):,} points", f"{fast:.2f} s", f"{slow / fast:.0f}× TreeCorr's")
