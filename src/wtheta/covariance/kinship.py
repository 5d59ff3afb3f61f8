"""How samples are related, including those whose cross-correlation was not asked for."""

from collections.abc import Callable, Sequence
from itertools import combinations_with_replacement

import numpy as np

from wtheta.clustering.bins import Bins
from wtheta.clustering.estimator import Pair
from wtheta.clustering.fields import Correlation
from wtheta.clustering.ladder import MAX_THETA
from wtheta.clustering.map_engine import GridEstimator
from wtheta.covariance.analytic import Kinship
from wtheta.sky.counts import pixelisation_of
from wtheta.sky.maps import Footprint
from wtheta.sky.sample import Sample, pair_weight

SMALLEST, SHARE = 6, 1 / 300
"""Clustering is compared from this many arcmin, or this share of the sky's side if more."""
DETECTED = 3
"""Weaker clustering than this many times its shot noise counts as that."""


def find_kinship(
    names: list[str], fields: Callable[[Sequence[Pair]], list[Correlation]], footprint: Footprint
) -> Kinship:
    """From one quick pass over the sky, in which `fields` gives the correlation of any pair."""
    wanted = fields(list(combinations_with_replacement(names, 2)))
    upper, noise, w = np.triu_indices(len(names)), *np.zeros((2, len(names), len(names)))
    noise[upper] = noise[upper[::-1]] = [_shared(*c[:2]) + _shared(*c[2:]) for c in wanted]
    if len(names) == 1:
        return Kinship(names, noise, np.eye(1))
    pixels = [p.smallest for c in wanted if (p := pixelisation_of(c.first))]
    low = min(max(SMALLEST, SHARE * 60 * np.sqrt(footprint.area), *pixels), MAX_THETA / 2)
    bins = Bins(low, min(4 * low, MAX_THETA), 1)
    with np.errstate(all="ignore"):  # Skies that lie apart have no pairs.
        found = GridEstimator(footprint, bins)(wanted)[:, 0]
    w[upper] = w[upper[::-1]] = np.nan_to_num(found, posinf=0, neginf=0)
    shot = np.diag(noise) * np.sqrt(2 * footprint.area * 3600 / (np.pi * bins.max**2))
    scale = np.sqrt(np.maximum(np.diag(w), DETECTED * shot))
    return Kinship(names, noise, _consistent(w / np.outer(scale, scale)))


def _consistent(coefficients: np.ndarray) -> np.ndarray:
    """Noisy coefficients, brought to some that fields can have."""
    np.fill_diagonal(coefficients, 1)
    values, vectors = np.linalg.eigh(coefficients.clip(-1, 1))
    matrix = (vectors * values.clip(min=0)) @ vectors.T
    return matrix / np.sqrt(np.outer(np.diag(matrix), np.diag(matrix)))


def _shared(first: object, second: object) -> float:
    """Random points have shot noise too."""
    if not (isinstance(first, Sample) and isinstance(second, Sample)):
        return 0
    return first.self_pairs(second).sum() / pair_weight(first, second)
