"""1 deg² from 1″, with a mask of star holes and with 10× randoms, through the library."""

import healpy as hp
import numpy as np
from common import THREADS, row, timed

import wtheta as wt
from wtheta.sky.maps import Footprint
from wtheta.sky.pixels import ARCMIN, FINEST, centres, sky_angles

THETA, FACTOR = (1 / 60, 20, 20), 10
CASES = [(16384, 20_000), (16384, 200_000), (131072, 20_000), (131072, 200_000)]
"""The mask's nside, and the number of galaxies."""

rng = np.random.default_rng(0)


def mask_of(nside: int) -> Footprint:
    pixels = np.sort(hp.query_disc(nside, hp.ang2vec(150, 2, lonlat=True), 36 * ARCMIN, nest=True))
    stars = zip(centres(nside, rng.choice(pixels, 400)), rng.uniform(0.1, 0.9, 400), strict=True)
    holes = [hp.query_disc(nside, star, radius * ARCMIN, nest=True) for star, radius in stars]
    pixels = pixels[~np.isin(pixels, np.concatenate(holes), kind="table")]
    return Footprint(nside, pixels, np.ones(len(pixels), np.float32))


def scattered(mask: Footprint, count: int) -> dict[str, np.ndarray]:
    points = mask.scattered(rng.integers(len(mask.pixels), size=count), rng)
    return dict(zip(("RA", "DEC"), sky_angles(centres(FINEST, points)), strict=True))


def seconds(galaxies: dict, **sky: object) -> float:
    return timed(lambda: wt.measure(wt.Survey(**sky).sample(galaxies), THETA, threads=THREADS))[1]


row("The mask's nside", "Galaxies", "With the mask", "With randoms", "Ratio")
for k, (nside, count) in enumerate([CASES[0], *CASES]):
    mask = mask_of(nside)
    galaxies = scattered(mask, count)
    ours = seconds(galaxies, mask=mask)
    other = seconds(galaxies, randoms=scattered(mask, FACTOR * count))
    if k:  # The first only loads the code.
        row(nside, f"{count:,}", f"{ours:.1f} s", f"{other:.1f} s", f"{ours / other:.1f}")
