"""Whether a user's random points can stand for the galaxies' sky."""

import logging

import numpy as np

from wtheta.errors import InputError
from wtheta.sky.maps import Footprint
from wtheta.sky.sample import Sample
from wtheta.sky.voids import SIGMAS, TOLERANCE, Cells, errors_of_variance

FEWEST, ENOUGH = 0.9, 10
"""Randoms for each galaxy."""
MAX_SHARED = 0.1
"""The share of the galaxies that may have a random point on top of them, beyond chance."""
CLOSE = 32
"""Points are on top of each other in cells this many times finer than the randoms' footprint."""

log = logging.getLogger(__name__)


def check_randoms(galaxies: Sample, randoms: Sample, footprint: Footprint, where: str) -> None:
    """Refuse randoms that copy the galaxies, are too few, or leave out some of their sky."""
    _check_independent(galaxies, randoms, max(2**15, CLOSE * footprint.nside), where)
    factor = randoms.effective_count / galaxies.effective_count
    if factor < FEWEST:
        raise InputError(
            f"There are only {factor:.2g} random points for each galaxy in {where}, so their noise "
            f"would swamp w(θ). Give {ENOUGH} or more, or a `mask`; and check their `cut`."
        )
    if factor < 0.95 * ENOUGH:
        log.warning(
            "%s: only %.2g random points for each galaxy, which adds %.0f%% to the shot noise.",
            where,
            factor,
            100 / factor,
        )
    for nside in (2 * footprint.nside, footprint.nside):
        _check_covered(galaxies, randoms, nside, where)


def _check_independent(galaxies: Sample, randoms: Sample, nside: int, where: str) -> None:
    """Rounded positions coincide too, but then the galaxies' do so among themselves."""
    ours, theirs = (points.tally(nside) for points in (galaxies, randoms))
    covered = np.average(theirs.at(ours.pixels, nside) > 0, weights=ours.values)
    on_galaxies = np.average(ours.at(theirs.pixels, nside) > 0, weights=theirs.values)
    twins = np.average(ours.values > 1, weights=ours.values)
    if covered > MAX_SHARED and on_galaxies > 3 * twins + 20 / len(randoms):
        raise InputError(
            f"{covered:.0%} of the galaxies in {where} have a random point on top of them, which "
            "would cancel their clustering. Give `randoms` with their own positions, or a `mask`."
        )


def _check_covered(galaxies: Sample, randoms: Sample, nside: int, where: str) -> None:
    """On one sky, a galaxy has no random in its cell as often as a random is alone in one."""
    ours, theirs = (points.tally(nside) for points in (galaxies, randoms))
    stray = ours.values[theirs.index(ours.pixels, nside) < 0]
    chance = len(galaxies) * (np.sum(theirs.values == 1) + 1) / len(randoms)
    if len(stray) > chance + SIGMAS * np.sqrt(chance + 1):
        share = (stray.sum() - chance) / len(galaxies)
        sky = randoms.summed(nside)
        shift = share / errors_of_variance(Cells.of(galaxies, sky).ladder()).min()
        if shift > TOLERANCE:
            raise InputError(
                f"{100 * share:.2g}% of the galaxies in {where} lie where there are no random "
                f"points, which would move w(θ) by about {shift:.1f}σ. Give `randoms` that cover "
                "them, or `cut` the galaxies as the randoms were."
            )
