"""Seed galaxies: the red component of a two-Gaussian mixture in each slice of redshift."""

from typing import NamedTuple

import numpy as np
from scipy import stats
from scipy.special import softmax

from wtheta.redsequence.colours import UNMEASURED_VARIANCE, Photometry
from wtheta.redsequence.splines import slices

SLICE_WIDTH = 0.02
MIN_PER_FIT = 80
"""A slice with fewer spectra borrows the nearest ones in redshift."""

KEPT_SHARE = 0.95
"""The share of a Gaussian red sequence that the cut on χ² keeps."""

RED_STARTS = (0.6, 0.87)
"""Fits start by calling red the galaxies above each of these quantiles of colour."""

MIN_SCATTER = 0.01
RIDGE_PRIOR = np.array([1e-6, 0.03**-2, 3.0**-2])
"""Precisions of a ridge's colour, and of its slopes with magnitude and with redshift."""


def chi2_cut(dof: np.ndarray, share: float = KEPT_SHARE) -> np.ndarray:
    """The χ² below which lies a share of galaxies that have `dof` colours."""
    return stats.chi2.ppf(share, np.arange(dof.max(initial=0) + 1))[dof]


def find_seeds(photometry: Photometry, z: np.ndarray, z_range: tuple[float, float]) -> np.ndarray:
    """Whether each galaxy lies near the red ridge of its slice. Unusable rows never do."""
    seeds = np.zeros(len(z), bool)
    rows = np.flatnonzero(photometry.usable & (z >= z_range[0]) & (z <= z_range[1]))
    edges = slices(*z_range, SLICE_WIDTH)
    label = np.digitize(z[rows], edges[1:-1])
    for index in np.unique(label):
        inside = label == index
        distance = np.where(inside, 0, np.abs(z[rows] - edges[index : index + 2].mean()))
        nearest = np.argsort(distance, kind="stable")[: max(inside.sum(), MIN_PER_FIT)]
        fitted = rows[nearest]
        seeds[fitted] |= inside[nearest] & _near_red_ridge(photometry[fitted], z[fitted])
    return seeds


def _near_red_ridge(photometry: Photometry, z: np.ndarray) -> np.ndarray:
    """Fit the colour that best parts red from blue, and from that start all the colours.

    A single Gaussian competes with these fits, since spectra may be of red galaxies alone.
    """
    colours, variances = photometry.colours, photometry.variances()
    noise = variances[:, :-1] + variances[:, 1:]
    known = noise < UNMEASURED_VARIANCE
    mag = photometry.ref_mag
    design = np.column_stack([np.ones(len(z)), mag - np.median(mag), z - np.median(z)])

    # The colour across the 4000 Å break has the widest spread for its errors.
    low, high = np.percentile(colours, [16, 84], axis=0)
    best = [np.argmax((high - low) / np.sqrt(np.median(noise, axis=0) + 0.03**2))]
    rank = stats.rankdata(np.where(known, colours, -np.inf)[:, best[0]]) / len(z)
    fits = [_fit_mixture(design, colours, noise, np.ones((1, len(z))))]
    for start in RED_STARTS:
        red = np.where((rank > start) & (rank < 0.98), 0.9, 0.001)
        first = _fit_mixture(design, colours[:, best], noise[:, best], np.array([red, 1 - red]))
        fits.append(_fit_mixture(design, colours, noise, first.membership))
    fit = min(fits, key=lambda fit: fit.penalty)
    return (fit.membership[0] > 0.5) & (fit.chi2 < chi2_cut(np.maximum(known.sum(axis=1), 1)))


class _Mixture(NamedTuple):
    membership: np.ndarray
    """Each galaxy's chance of belonging to each component, the red one first."""
    chi2: np.ndarray
    """About the red ridge."""
    penalty: float
    """−2 ln L with each galaxy in its likeliest component, plus 3 for each parameter.

    It favours two components only if they are well apart.
    """


def _fit_mixture(
    design: np.ndarray, colours: np.ndarray, noise: np.ndarray, membership: np.ndarray
) -> _Mixture:
    """Expectation–maximisation, from first memberships of shape (components, N).

    Each component is a ridge with intrinsic scatter, to which a galaxy's own errors are added.
    The blue one is kept at least as wide as the red one, so the two cannot swap.
    """
    scatter2 = np.full((len(membership), colours.shape[1]), 0.1**2)
    chi2, ln_p = np.empty((2, *membership.shape))
    for _ in range(15):
        for k, member in enumerate(np.maximum(membership, 1e-6)):
            precision = 1 / (scatter2[k] + noise)
            weight = member[:, None] * precision
            normal = (design.T * weight.T[:, None]) @ design + np.diag(RIDGE_PRIOR)
            ridge = np.linalg.solve(normal, ((weight * colours).T @ design)[..., None])[..., 0]
            squares = (colours - design @ ridge.T) ** 2
            excess = np.average(squares - noise, axis=0, weights=weight * precision)
            scatter2[k] = np.clip(excess, scatter2[0] if k else MIN_SCATTER**2, 1)
            variance = scatter2[k] + noise
            chi2[k] = (squares / variance).sum(axis=1)
            ln_p[k] = np.log(member.mean()) - (chi2[k] + np.log(variance).sum(axis=1)) / 2
        membership = softmax(ln_p, axis=0)
    parameters = scatter2.size * (design.shape[1] + 1) + len(membership)
    return _Mixture(membership, chi2[0], 3 * parameters - 2 * ln_p.max(axis=0).sum())
