"""Training, clustering and assigning a 100×100 SOM, beside MiniSom, and then on more tracers."""

from functools import partial

import numpy as np
from common import RESULTS, THREADS, row, timed
from minisom import MiniSom

from wtheta.io import products
from wtheta.selection.counted import CountedClusters
from wtheta.selection.recipe import Recipe
from wtheta.selection.som import Som, scaled, train_online
from wtheta.simulate.exposures import draw_conditions
from wtheta.sky.tracers import Tracers

SHOWN = 100_000
"""MiniSom is shown this many galaxies, and its time is scaled up to all of them."""

rng = np.random.default_rng(0)
footprint = products.read_footprint(RESULTS / "sky/footprint.fits")
tracers = products.read_tracers(RESULTS / "sky/tracers.fits")
galaxies = products.read_saved_sample(RESULTS / "bright/catalogue.fits")
names = ["MU_THRESHOLD", "psf_ell", "psf_fwhm"]
values = tracers.of_galaxies(galaxies, names)


def ours(tracers: Tracers, names: list[str]) -> CountedClusters:
    model = CountedClusters.train(Recipe(names, 100), footprint, tracers, rng, threads=THREADS)
    model.labels(galaxies)
    return model


model, seconds = timed(partial(ours, tracers, names))
rows = scaled(rng.choice(values, SHOWN), model.som.limits)
codebook, training = timed(lambda: train_online(rows, (100, 100), rng))
peer = MiniSom(100, 100, len(names))
_, lookup = timed(lambda: [peer.winner(r) for r in rows[:10_000]])
baseline = len(galaxies) * (training / SHOWN + lookup / 10_000)

errors = [som.match(values)[0].mean() for som in (Som(model.som.limits, codebook), model.som)]
row("MiniSom (extrapolated)", f"{baseline:.0f} s", "1", f"quantisation error {errors[0]:.4f}")
row(
    "batch", f"{seconds:.1f} s", f"{baseline / seconds:.0f}×", f"quantisation error {errors[1]:.4f}"
)

grid = footprint.resampled(1024)
many = Tracers(grid, draw_conditions(grid, rng))
for count in (6, 22):
    row(f"{count} tracers", f"{timed(partial(ours, many, list(many.maps)[:count]))[1]:.1f} s")
