"""Galaxies in groups and clusters, whose counts have far heavier tails than a lognormal field's."""

import numpy as np

from wtheta.simulate.lognormal import poisson_points
from wtheta.sky.maps import Footprint, SkyMap
from wtheta.sky.pixels import ARCMIN, FINEST, centres, pixels_of

IN_HALOES = 0.35
"""The share of galaxies that have companions."""
RICHNESS = np.arange(3, 401)
ABUNDANCE = RICHNESS**-2.8 / np.sum(RICHNESS**-2.8)
RADIUS = 0.35
"""In arcmin, times the cube root of the richness: the scale of a halo's exponential profile."""


def halo_points(
    footprint: Footprint, density: SkyMap, mean: float, rng: np.random.Generator
) -> np.ndarray:
    """As `poisson_points`, with some of the points gathered in haloes that follow the density."""
    lone = poisson_points(footprint, density, (1 - IN_HALOES) * mean, rng)
    everywhere = Footprint(density.nside, density.pixels, np.ones(len(density.pixels)))
    hosts = poisson_points(everywhere, density, IN_HALOES * mean / (RICHNESS @ ABUNDANCE), rng)
    richness = rng.choice(RICHNESS, len(hosts), p=ABUNDANCE)
    scale = np.repeat(RADIUS * ARCMIN * np.cbrt(richness), richness)
    spread = scale * np.sqrt(rng.gamma(1.5, 2, len(scale)))
    offsets = spread[:, None] * rng.standard_normal((len(scale), 3))
    members = pixels_of(FINEST, centres(FINEST, np.repeat(hosts, richness)) + offsets)
    members.sort()
    return np.sort(np.r_[lone, members[rng.random(len(members)) < footprint.at(members)]])
