"""The objects of the nine-band catalogues: clustered red and blue galaxies, and stars."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
from astropy.table import Table, vstack

from wtheta.kids.presets import BANDS
from wtheta.kids.synthetic.conditions import Conditions, loss
from wtheta.kids.synthetic.photometry import observe
from wtheta.kids.synthetic.populations import BLUE, RED, STAR_DENSITY, Z_MAX, draw_stars
from wtheta.progress import progress
from wtheta.seeds import stream
from wtheta.simulate.lognormal import Fields, poisson_points
from wtheta.sky.maps import Footprint, SkyMap
from wtheta.sky.pixels import FINEST, centres, sky_angles
from wtheta.sky.redshifts import Redshifts
from wtheta.theory import Cosmology, matter_spectra

SHELLS = np.r_[0.01, np.arange(0.1, 0.86, 0.025), 0.9, Z_MAX]
"""Each has its own field. They are thin beside a bin's n(z), so that Limber's w(θ) comes out."""

EXTINCTION = np.array([1.86, 1.45, 1, 0.74, 0.6, 0.44, 0.31, 0.2, 0.13])
"""In each band, relative to r."""
APERTURE_SCATTER = 0.15
"""In magnitudes: limits differ from object to object with the size of its aperture."""


def clustered_objects(
    footprint: Footprint,
    conditions: Conditions,
    seed: int,
    cosmology: Cosmology,
    bias: float,
    threads: int,
) -> Table:
    """True objects with their `point` and `z`, after the survey's losses. Stars have z = 0."""
    grid = conditions.grid
    fields = Fields(grid)
    spectra = [
        matter_spectra(cosmology, [Redshifts(np.array(z), np.ones(2))]) for z in pairwise(SHELLS)
    ]

    def shell(k: int) -> Table:
        rng = stream(seed, "survey shell", k)
        (field,) = fields.lognormal(bias**2 * spectra[k], rng)
        return _galaxies(footprint, field, SHELLS[k], SHELLS[k + 1], rng)

    rng = stream(seed, "survey faint stars")
    RED.surface_density(0, Z_MAX)  # Loads the templates once, and not in each thread.
    with ThreadPoolExecutor(threads) as pool:
        parts = list(progress(pool.map(shell, range(len(spectra))), "shells", len(spectra)))
    stars = SkyMap(grid.nside, grid.pixels, conditions.maps["stars"] / 510)
    true = vstack([*parts, _stars(footprint, stars, rng)])
    true = true[np.argsort(true["point"])]
    losses = loss(conditions.maps)[grid.index(true["point"].data)]
    return true[rng.random(len(true)) < np.exp(-losses * 10 ** (0.05 * (true["r_total"] - 21.5)))]


def unclustered_objects(footprint: Footprint, rng: np.random.Generator) -> Table:
    """The same for a small calibration field."""
    flat = SkyMap(footprint.nside, footprint.pixels, np.ones(len(footprint.pixels)))
    shells = [_galaxies(footprint, flat, low, high, rng) for low, high in pairwise(SHELLS)]
    return vstack([*shells, _stars(footprint, flat, rng)])


def catalogue(true: Table, local: dict[str, np.ndarray], rng: np.random.Generator) -> Table:
    """The release's columns for objects seen under `local` conditions, with `z_true` added."""
    limits = np.transpose([local[f"MAG_LIM_{band}"] for band in BANDS])
    limits = limits + rng.normal(0, APERTURE_SCATTER, (len(true), 1)).astype(np.float32)
    table = observe(true, limits - local["EXTINCTION_r"][:, None] * EXTINCTION, rng)
    table["RAJ2000"], table["DECJ2000"] = sky_angles(centres(FINEST, true["point"].data))
    table["MAG_AUTO"] += local["EXTINCTION_r"] * (table["MAG_AUTO"] < 99)
    for name in ("MU_THRESHOLD", "Level", "BackGr", "EXTINCTION_r"):
        table[name] = local[name]
    for band, limit in zip(BANDS, limits.T, strict=True):
        table[f"MAG_LIM_{band}"] = limit
    table["MASK"] = np.zeros(len(true), np.int16)
    table["z_true"] = true["z"].astype(np.float32)
    return table


def _galaxies(
    footprint: Footprint, field: SkyMap, low: float, high: float, rng: np.random.Generator
) -> Table:
    parts = []
    for population in (RED, BLUE):
        points = poisson_points(footprint, field, population.surface_density(low, high), rng)
        edges = np.linspace(low, high, 11)
        counts = [population.surface_density(*z) for z in pairwise(edges)]
        z = np.interp(rng.uniform(0, sum(counts), len(points)), np.cumsum([0, *counts]), edges)
        parts.append(population.draw(z, rng))
        parts[-1]["point"], parts[-1]["z"] = points, z
    return vstack(parts)


def _stars(footprint: Footprint, density: SkyMap, rng: np.random.Generator) -> Table:
    points = poisson_points(footprint, density, STAR_DENSITY, rng)
    stars = draw_stars(len(points), rng)
    stars["point"], stars["z"] = points, 0.0
    return stars
