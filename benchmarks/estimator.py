"""One w(θ) with its jackknife from a mask, through each interface, beside TreeCorr.

Accuracy is against our own engine at a fifth of its usual tolerance. The tests hold that engine to
an independent reference, which would take days here.
"""

import resource
import tempfile

import healpy as hp
import numpy as np
import peers
import treecorr
from common import NAME, RESULTS, THREADS, measure_command, row, run, timed, workflow_command, worst

import wtheta as wt
from wtheta.clustering.estimator import Measurement
from wtheta.io import products, store
from wtheta.sky.maps import Footprint
from wtheta.sky.pixels import sky_angles
from wtheta.sky.sample import Sample

REPEATS = 3
"""The quick ones are timed by the best of so many."""

footprint = products.read_footprint(RESULTS / "sky/footprint.fits")
sample = products.read_saved_sample(RESULTS / "bright/catalogue.fits")
patches = products.read_patches(RESULTS / "bright/patches.fits")


def ours(accuracy: float = 0.1) -> Measurement:
    """From new objects, so that nothing is kept from one call to the next."""
    survey = wt.Survey(Footprint(footprint.nside, footprint.pixels, footprint.values))
    galaxies = wt.Galaxies(survey, "all", Sample(sample.points, sample.xyz, sample.weights))
    found = wt.correlate(galaxies, patches=patches, accuracy=accuracy, threads=THREADS)
    return found["all", "all"]


def catalogue(points: Sample, **columns: np.ndarray) -> treecorr.Catalog:
    ra, dec = points.angles
    return treecorr.Catalog(ra=ra, dec=dec, patch=patches.of(points), **columns, **peers.DEGREES)


def treecorr_pixels(nside: int) -> tuple[np.ndarray, float]:
    grid = footprint.resampled(nside)
    density = sample.counts(grid) / grid.values
    contrast = density / np.average(density, weights=grid.values) - 1
    pixels = catalogue(Sample.from_angles(*sky_angles(grid.xyz)), k=contrast, w=grid.values)
    return timed(lambda: peers.treecorr_pixels(pixels))


def treecorr_randoms(factor: int) -> tuple[np.ndarray, float]:
    rng = np.random.default_rng(0)
    rows = rng.integers(len(footprint.pixels), size=factor * len(sample))
    both = catalogue(sample), catalogue(Sample.from_points(footprint.scattered(rows, rng)))
    return timed(lambda: peers.treecorr_randoms(*both))


def peak() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


result, seconds = min((timed(ours) for _ in range(REPEATS)), key=lambda both: both[1])
runs = {"Library": (result.w, seconds, peak())}
exact = ours(0.02)
for nside in (2048, 4096):
    runs[f"TreeCorr on nside {nside} pixels"] = *treecorr_pixels(nside), peak()
runs["TreeCorr, 20× randoms"] = *treecorr_randoms(20), peak()

with tempfile.TemporaryDirectory() as folder:
    survey = {"catalogue": f"{folder}/galaxies.fits", "mask": f"{folder}/mask.fits"}
    store.write_table(survey["catalogue"], products.sample_table(sample), store.Provenance())
    sky = np.zeros(12 * footprint.nside**2, np.float32)
    sky[hp.nest2ring(footprint.nside, footprint.pixels)] = footprint.values
    hp.write_map(survey["mask"], sky)
    cost = run(measure_command(survey["catalogue"], folder, "--mask", survey["mask"]))
    runs["`wtheta measure`"] = store.read_table(f"{folder}/w.ecsv")["w"], *cost
    cost = run(workflow_command(folder, survey=survey))
    runs["Workflow"] = store.read_table(f"{folder}/results/timed/bright/wtheta.ecsv")["w"], *cost

print(f"{NAME}: {len(sample):,} galaxies on {footprint.area:.0f} deg², {THREADS} threads")
row("Code", "Time", "Over the library's", "Worst bin", "Memory")
for label, (w, time, memory) in runs.items():
    row(label, f"{time:.1f} s", f"{time / seconds:.1f}", worst(w, exact), f"{memory:.1f} GB")
