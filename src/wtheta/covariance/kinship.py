"""How samples are related, including those whose cross-correlation was not asked for."""

from collections.abc import Callable, Sequence
from itertools import combinations_with_replacement

import numpy as np

from wtheta.clustering.bins import Bins
from wtheta.clustering.estimator import Pair
from wtheta.clustering.map_engine import MAX_THETA, Correlation, GridEstimator
from wtheta.covariance.gaussian import Kinship
from wtheta.sky.counts import pixelisation_of
from wtheta.sky.maps import Footprint
from wtheta.sky.sample import Sample

SMALLEST, SHARE = 6, 1 / 300
"""Clustering is compared from this many arcmin, or this share of the sky's side if more."""


def find_kinship(
    names: list[str], fields: Callable[[Sequence[Pair]], list[Correlation]], footprint: Footprint
) -> Kinship:
    """From one quick pass over the sky, in which `fields` gives the correlation of any pair."""
    wanted = fields(list(combinations_with_replacement(names, 2)))
    upper, noise, w = np.triu_indices(len(names)), *np.zeros((2, len(names), len(names)))
    noise[upper] = noise[upper[::-1]] = [_shared(*c[:2]) + _shared(*c[2:]) for c in wanted]
    if len(names) > 1:
        pixels = [p.smallest for c in wanted if (p := pixelisation_of(c.first))]
        low = min(max(SMALLEST, SHARE * 60 * np.sqrt(footprint.area), *pixels), MAX_THETA / 2)
        estimator = GridEstimator(footprint, Bins(low, min(4 * low, MAX_THETA), 1))
        with np.errstate(all="ignore"):  # Skies that lie apart have no pairs.
            w[upper] = w[upper[::-1]] = np.nan_to_num(estimator(wanted)[:, 0], posinf=0, neginf=0)
    scale = np.sqrt(np.diag(w).clip(min=1e-9))
    correlation = np.where(np.eye(len(names)), 1, (w / np.outer(scale, scale)).clip(-1, 1))
    return Kinship(names, noise, correlation)


def _shared(first: object, second: object) -> float:
    """Random points have shot noise too."""
    if not (isinstance(first, Sample) and isinstance(second, Sample)):
        return 0
    return first.self_pairs(second).sum() / (first.weights.sum() * second.weights.sum())
