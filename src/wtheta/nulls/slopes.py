"""The slope of the galaxies' density against each map, by generalised least squares.

Observing conditions act in each place alone, so their slope is the same on every scale. A map that
holds real structure is steeper on the scales where that structure makes up more of it.
"""

from typing import NamedTuple

import numpy as np

from wtheta.nulls.chance import scatter
from wtheta.nulls.templates import Templates
from wtheta.nulls.whitening import SMALL_LEVELS, Whitening

RIDGE = 1e-5
CURVED, KNOTS = 8, np.linspace(-2, 2, 11)
"""So many of the steepest maps may bend at these scores, lest a curve pass for structure."""


class ByScale(NamedTuple):
    """For each map, its slope on large scales, and how that on the smallest differs."""

    large: np.ndarray
    large_error: np.ndarray
    change: np.ndarray
    """By (map, the data and then each mock)."""


class Slopes:
    """Against standardised maps, with one sample's noise."""

    def __init__(self, templates: Templates, whitening: Whitening):
        self.templates, self.whitening = templates, whitening
        self.maps = whitening(templates.standard)

    def __call__(self, contrasts: np.ndarray) -> np.ndarray:
        """Each map's slope when it is fitted alone, by (all scales or large ones, contrast, map).

        Small scales weigh most in the first, and are where a noisy or coarse map is wrong.
        """
        y = self.whitening(contrasts)
        parts = ((y[rows], self.maps[rows]) for rows in self.whitening.ranges)
        return np.array([y.T @ x / np.square(x).sum(axis=0).clip(min=1e-30) for y, x in parts])

    def by_scale(self, log_density: np.ndarray, mocks: np.ndarray) -> ByScale:
        """With all maps fitted together to the uncorrected galaxies, and to some mocks.

        If a map holds some of the galaxies' own density, the best guess of that density at each
        level is the maps times the inverse of their covariance there. That is fitted too.
        """
        y, count = self.whitening(np.c_[log_density, mocks]), self.maps.shape[1]
        steepest = np.argsort(-np.abs(y[:, 0] @ self.maps) / np.linalg.norm(self.maps, axis=0))
        levels = np.split(self.maps.astype(float), np.cumsum(self.whitening.sizes)[:SMALL_LEVELS])
        precisions = [_inverse(own.T @ own / len(own)) for own in levels[:-1]]
        guesses = np.vstack([*map(np.matmul, levels[:-1], precisions, strict=True), 0 * levels[-1]])
        x = np.c_[self.maps, guesses, self._bends(steepest[:CURVED])]
        fit = _inverse(x.T @ x) @ (x.T @ y)
        change = fit[count : 2 * count] * np.diag(precisions[0])[:, None]
        return ByScale(fit[:count, 0], scatter(fit[:count, 1:].T), change)

    def _bends(self, chosen: np.ndarray) -> np.ndarray:
        """Hinges in the scores of some maps, without their straight parts."""
        shares, bends = self.templates.cells.shares.astype(np.float32), []
        for k in chosen:
            hinges = np.abs(self.templates.scores[:, [k]] - KNOTS.astype(np.float32))
            line = self.templates.standard[:, k]
            bends.append(hinges - np.outer(line, shares * line @ hinges))
        return self.whitening(np.hstack(bends))


def _inverse(products: np.ndarray) -> np.ndarray:
    """Of the products of some maps, in any units, which may repeat each other."""
    scale = np.sqrt(np.outer(*[np.diag(products).clip(min=1e-30)] * 2))
    return np.linalg.inv(products / scale + RIDGE * np.eye(len(scale))) / scale
