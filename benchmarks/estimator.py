"""One w(θ) with its jackknife on the replica, beside TreeCorr with 20× randoms."""

import resource
import sys
import tempfile
from pathlib import Path

import healpy as hp
import numpy as np
import treecorr
from common import RESULTS, THREADS, row, run, timed

from wtheta.clustering.bins import Bins
from wtheta.clustering.map_engine import Correlation, measure
from wtheta.clustering.pairs import count_pairs
from wtheta.clustering.point_engine import treecorr_pairs
from wtheta.io import products
from wtheta.sky.pixels import random_points
from wtheta.sky.sample import Sample

BINS = Bins(3, 300, 30)
rng = np.random.default_rng(0)
footprint = products.read_footprint(RESULTS / "sky/footprint.fits")
patches = products.read_patches(RESULTS / "bright/patches.fits")
galaxies = products.read_sample(RESULTS / "bright/catalogue.fits")


def ours():  # noqa: ANN201
    return measure([Correlation.auto(galaxies)], footprint, patches, BINS, threads=THREADS)[0]


def uniform(count: int) -> Sample:
    return Sample.from_points(
        random_points(rng.choice(footprint.pixels, count), footprint.nside, rng)
    )


def treecorr_defaults(randoms: Sample) -> np.ndarray:
    d, r = (
        treecorr.Catalog(
            ra=ra, dec=dec, ra_units="deg", dec_units="deg", patch=patches.nearest(s.points)
        )
        for s in (galaxies, randoms)
        for ra, dec in [s.angles]
    )
    dd, dr, rr = (
        treecorr.NNCorrelation(
            min_sep=3,
            max_sep=300,
            nbins=30,
            sep_units="arcmin",
            var_method="jackknife",
            cross_patch_weight="match",
        )
        for _ in range(3)
    )
    dd.process(d, num_threads=THREADS)
    dr.process(d, r, num_threads=THREADS)
    rr.process(r, num_threads=THREADS)
    return dd.calculateXi(rr=rr, dr=dr)[0]


def peak() -> str:
    return f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.1f} GB"


ours()
result, seconds = timed(ours)
library_memory = peak()

with tempfile.TemporaryDirectory() as folder:
    mask = np.zeros(12 * footprint.nside**2, np.float32)
    mask[hp.nest2ring(footprint.nside, footprint.pixels)] = footprint.values
    hp.write_map(f"{folder}/mask.fits", mask, dtype=np.float32)
    del mask
    catalogue = "resources/replica/synthetic/KiDS_DR4_brightsample.fits"
    command = [
        Path(sys.executable).with_name("wtheta"),
        "measure",
        catalogue,
        "--mask",
        f"{folder}/mask.fits",
    ]
    whole, memory = run([*command, "--threads", THREADS, "-o", f"{folder}/w.ecsv"])

randoms = uniform(20 * len(galaxies))
theirs, baseline = timed(lambda: treecorr_defaults(randoms))
worst = np.abs((theirs - result.w) / result.error).max()
print(f"{len(galaxies):,} galaxies on {footprint.area:.0f} deg², {THREADS} threads")
row("TreeCorr, defaults", f"{baseline:.0f} s", "1", peak())
row("library", f"{seconds:.1f} s", f"{baseline / seconds:.0f}×", library_memory)
row("wtheta measure", f"{whole:.1f} s", f"{baseline / whole:.0f}×", f"{memory:.1f} GB")
print(f"TreeCorr's defaults differ from ours by up to {worst:.1f}σ")

# At equal accuracy TreeCorr needs bin_slop=0, which would take days with 20× randoms. Its time
# is measured on two thinned catalogues and extrapolated, as a power law, to RR alone.
sizes = 100_000, 200_000
times = [
    timed(lambda s=s: treecorr_pairs(s, s, patches, BINS.edges, threads=THREADS))[1]
    for s in map(uniform, sizes)
]
power = np.log(times[1] / times[0]) / np.log(2)
for label, exponent in (("as measured", power), ("the best case for a tree", 1.5)):
    exact = times[1] * (len(randoms) / sizes[1]) ** exponent
    row(
        f"TreeCorr, exact, N^{exponent:.2f} ({label})",
        f"{exact / 3600:.1f} h",
        f"ours is {exact / seconds:.0f}×",
    )
sample = uniform(sizes[1])
_, counted = timed(lambda: count_pairs(sample, sample, patches, BINS.edges, threads=THREADS))
row(
    f"exact pairs of {sizes[1]:,} points",
    f"{counted:.1f} s",
    f"{times[1] / counted:.0f}× TreeCorr's",
)
