"""The synthetic counterpart of KiDS-Bright: lognormal galaxies with r < 20."""

from itertools import pairwise

import numpy as np

from wtheta.kids.synthetic.conditions import Conditions, loss, sensitivity
from wtheta.simulate.lognormal import Fields, poisson_points
from wtheta.sky.maps import Footprint, Selection
from wtheta.sky.redshifts import Redshifts, bright_redshifts
from wtheta.sky.sample import Sample
from wtheta.theory import Cosmology, matter_spectra

SHELLS = np.array([0.01, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5, 0.65])
PHOTO_Z_SCATTER = 0.02


def draw_bright(
    footprint: Footprint,
    conditions: Conditions,
    rng: np.random.Generator,
    *,
    cosmology: Cosmology,
    bias: float,
    density: float,
) -> tuple[Sample, Selection]:
    """Galaxies at `density` per arcmin² once those not `observed` are dropped, and that selection.

    Redshift shells have independent fields, as they do in the Limber approximation.
    """
    grid = footprint.resampled(conditions.grid.nside)
    losses = loss(conditions.maps)
    nz = bright_redshifts()
    completeness = _mean_completeness(losses, nz, rng)
    parent_density = density / np.average(completeness, weights=grid.values)
    fields, points, redshifts = Fields(grid), [], []
    for low, high in pairwise(SHELLS):
        shell = nz.between(low, high)
        field = fields.lognormal(bias**2 * matter_spectra(cosmology, [shell]), rng)[0]
        share = shell.total / nz.total
        points.append(poisson_points(footprint, field, parent_density * share, rng))
        redshifts.append(shell.draw(len(points[-1]), rng))
    order = np.argsort(np.concatenate(points))
    sample = Sample.from_points(np.concatenate(points))
    z = np.concatenate(redshifts)[order]
    magnitude = _magnitudes(z, rng)
    photo_z = z + PHOTO_Z_SCATTER * (1 + z) * rng.standard_normal(len(z))
    chance = np.exp(-losses[grid.index(sample.points)] * sensitivity(z, magnitude))
    observed, red = rng.random(len(z)) < chance, rng.random(len(z)) < 0.3 + 0.6 * z
    colour = rng.normal(np.where(red, 2.75 + 1.5 * z, 1.9 + z), 0.2)
    sample = sample.with_columns(
        z_true=z, z_phot=photo_z, magnitude=magnitude, u_i=colour, observed=observed
    )
    return sample, Selection.normalised(grid, completeness)


def _magnitudes(z: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """r-band magnitudes. Distant galaxies crowd against the limit."""
    return 20 - rng.exponential(1.4 * np.exp(-z / 0.3))


def _mean_completeness(losses: np.ndarray, nz: Redshifts, rng: np.random.Generator) -> np.ndarray:
    """The chance of observing a galaxy, averaged over redshift and magnitude."""
    z = nz.draw(20_000, rng)
    table = np.linspace(losses.min(), losses.max(), 100)
    mean = np.exp(-np.outer(table, sensitivity(z, _magnitudes(z, rng)))).mean(axis=1)
    return np.interp(losses, table, mean)
