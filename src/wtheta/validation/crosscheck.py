"""J21's own route (MiniSom, clones, TreeCorr) beside ours, on a small part of the survey."""

from dataclasses import replace

import numpy as np
from astropy.table import Table

from wtheta.clustering.bins import Bins
from wtheta.clustering.fields import Correlation
from wtheta.clustering.map_engine import measure
from wtheta.clustering.point_engine import measure_with_randoms
from wtheta.selection.counted import CountedClusters
from wtheta.selection.recipe import Recipe
from wtheta.sky.maps import Footprint, SkyMap
from wtheta.sky.patches import Patches, make_patches
from wtheta.sky.sample import Sample
from wtheta.sky.tracers import Tracers

GALAXIES = 4000
CLONES = 20
PATCHES = 12
RECIPE = Recipe((), clusters=10, size=20, training="online", densities="counted")


def cross_check(
    galaxies: Sample,
    footprint: Footprint,
    patches: Patches,
    tracers: Tracers,
    names: list[str],
    rng: np.random.Generator,
    *,
    threads: int = 1,
) -> Table:
    """w(θ) three ways: `paper`; `map`, with the same SOM; and `batch`, with a SOM of ours.

    `paper` and `map` should differ only by the shot noise of the clones, `clone_noise`.
    """
    footprint = footprint.within(_region(galaxies, patches))
    galaxies = galaxies[footprint.index(galaxies.points) >= 0]
    tracers = tracers.on(footprint)
    patches = make_patches(footprint, PATCHES)
    widest = np.sqrt(footprint.area) * 60 / 5
    bins = Bins(min(3, widest / 4), widest, 10)

    online, batch = (
        CountedClusters.train(
            replace(RECIPE, tracers=names, training=training),
            footprint,
            tracers,
            rng,
            galaxies=galaxies,
        )
        for training in ("online", "batch")
    )
    parent, points = np.hstack(list(online.clones(galaxies, CLONES, rng)))
    clones = Sample.from_points(points).weighted(galaxies.weights[parent[np.argsort(points)]])
    (paper,) = measure_with_randoms(
        [(galaxies, galaxies, clones, clones)], patches, bins, counter="treecorr", threads=threads
    )
    correlations = [Correlation.auto(galaxies, m.select(galaxies)) for m in (online, batch)]
    same, ours = measure(correlations, footprint, patches, bins, threads=threads, withhold=False)
    return Table(
        {
            "theta": bins.centres,
            "paper": paper.w,
            "map": same.w,
            "batch": ours.w,
            "w_err": same.error,
            "clone_noise": clone_noise(
                paper.resamplings - same.resamplings, galaxies, footprint, bins
            ),
        },
        units={"theta": "arcmin"},
        meta={"galaxies": len(galaxies), "area": footprint.area},
    )


def clone_noise(
    differences: np.ndarray, galaxies: Sample, footprint: Footprint, bins: Bins
) -> np.ndarray:
    """The jackknife error of a difference for the same galaxies, but no less than Poisson's."""
    pairs = (
        galaxies.effective_count**2 / 2 * np.pi * np.diff(bins.edges**2) / (footprint.area * 3600)
    )
    jackknife = differences.std(axis=0) * np.sqrt(len(differences) - 1)
    return np.maximum(jackknife, np.sqrt(2 / CLONES / pairs))


def _region(galaxies: Sample, patches: Patches) -> SkyMap:
    """The cells around the middle of the first patch that hold about `GALAXIES` galaxies."""
    xyz = patches.xyz
    order = np.argsort(-xyz @ xyz[patches.values == 0].mean(axis=0), kind="stable")
    counts = np.bincount(patches.index(galaxies.points) + 1, minlength=len(order) + 1)[1:]
    cells = np.sort(order[: np.searchsorted(np.cumsum(counts[order]), GALAXIES) + 1])
    return SkyMap(patches.nside, patches.pixels[cells], patches.values[cells])
