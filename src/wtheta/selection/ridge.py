"""Photometric weights from second-order ridge regression on survey properties (V20 Sect. 4.2)."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, NamedTuple

import numpy as np
from annotated_types import Gt, Interval

from wtheta.errors import InputError
from wtheta.selection.methods import BaseRecipe, Method
from wtheta.sky.coverage import seen_by
from wtheta.sky.maps import Apply, Footprint, Selection
from wtheta.sky.pieces import bisect
from wtheta.sky.sample import Sample
from wtheta.sky.tracers import Tracers

PENALTIES = np.logspace(-4, 7, 23)
BLOCKS, FOLDS = 50, 10
"""Folds are blocks of sky: neighbouring pixels share structure, and would leak it to each other."""
FLOOR = 0.1
"""The least selection that is predicted, so that weights stay positive and bounded."""


@dataclass(frozen=True, eq=False)
class RidgeRecipe(BaseRecipe):
    nside: Annotated[int, Interval(ge=16, le=4096)] = 256
    """The resolution of the regression."""
    penalty: Annotated[float, Gt(0)] | None = None
    """λ. By default it is cross-validated on blocks of sky, for each sample."""
    apply: Apply = field(default="weights", kw_only=True)

    def __post_init__(self) -> None:
        if self.nside.bit_count() != 1:
            raise InputError("Give an `nside` that is a power of two.")


class _Solver(NamedTuple):
    """Weighted ridge regression with a free intercept, for all penalties at once."""

    weights: np.ndarray
    mean: np.ndarray
    eigenvalues: np.ndarray
    eigenvectors: np.ndarray

    @classmethod
    def of(cls, x: np.ndarray, weights: np.ndarray) -> _Solver:
        mean = weights @ x / weights.sum()
        return cls(weights, mean, *np.linalg.eigh((x - mean).T * weights @ (x - mean)))

    def predict(
        self, x: np.ndarray, y: np.ndarray, at: np.ndarray, penalties: np.ndarray
    ) -> np.ndarray:
        """Predictions of shape (rows of `at`, penalties)."""
        level = self.weights @ y / self.weights.sum()
        projected = self.weights * (y - level) @ x @ self.eigenvectors
        slopes = self.eigenvectors @ (
            projected[:, None] / np.add.outer(self.eigenvalues, penalties)
        )
        return level + (at - self.mean) @ slopes


class Ridge(Method):
    """Regression of galaxy density on the tracers and all their products, by unmasked area."""

    recipe_type = RidgeRecipe

    def __init__(self, recipe: RidgeRecipe, tracers: Tracers, footprint: Footprint | None = None):
        """Only clones need a `footprint` that is finer than the tracers'."""
        super().__init__(recipe, footprint or tracers.grid, tracers)

    @classmethod
    def restore(
        cls, recipe: RidgeRecipe, footprint: Footprint, tracers: Tracers, state: Mapping
    ) -> Ridge:
        return cls(recipe, tracers, footprint)

    @property
    def nside(self) -> int:
        return min(self.recipe.nside, self.tracers.grid.nside)

    @property
    def adaptive(self) -> bool:
        return self.recipe.penalty is None

    @property
    def pixelwise(self) -> bool:
        return True

    @cached_property
    def properties(self) -> Tracers:
        return self.tracers.coarsened(self.recipe.nside)

    @cached_property
    def features(self) -> np.ndarray:
        """Each sᵢ and each sᵢsⱼ, in every pixel."""
        s = self.properties.standardised(self.recipe.tracers)
        first, second = np.triu_indices(s.shape[1])
        return np.c_[s, s[:, first] * s[:, second]]

    @cached_property
    def folds(self) -> np.ndarray:
        grid = self.properties.grid
        return bisect(grid.xyz, grid.values, min(BLOCKS, len(grid.pixels))) % FOLDS

    def fit(self, sample: Sample, randoms: Sample | None = None) -> tuple[Selection, float]:
        """The predicted density, and the λ behind it."""
        grid, x = seen_by(randoms, self.properties.grid), self.features
        everything, *by_fold = self._own_solvers if randoms is None else self._solvers(grid.values)
        counts, area = sample.counts(grid), everything.weights
        y = np.divide(counts / counts.mean(), area, out=np.zeros(len(area)), where=area > 0)
        penalty = self.recipe.penalty
        if penalty is None:
            loss = np.zeros(len(PENALTIES))
            for fold, solver in enumerate(by_fold):
                out = self.folds == fold
                loss += area[out] @ (solver.predict(x, y, x[out], PENALTIES) - y[out, None]) ** 2
            penalty = float(PENALTIES[loss.argmin()])
        density = everything.predict(x, y, x, np.array([penalty]))[:, 0]
        return Selection.normalised(grid, np.maximum(density, FLOOR)), penalty

    def select(
        self, sample: Sample, *, parent: Sample | None = None, randoms: Sample | None = None
    ) -> Selection:
        return self.fit(sample, randoms)[0]

    @cached_property
    def _own_solvers(self) -> list[_Solver]:
        return self._solvers(self.properties.grid.values)

    def _solvers(self, area: np.ndarray) -> list[_Solver]:
        """For all pixels, and then without each fold."""
        weights = area / area.mean()
        return [_Solver.of(self.features, weights * (self.folds != k)) for k in range(-1, FOLDS)]
