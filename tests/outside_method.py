"""A way to estimate the selection that the package knows nothing of."""

from dataclasses import dataclass

import numpy as np

import wtheta as wt


@dataclass(frozen=True)
class BinnedRecipe(wt.BaseRecipe):
    bins: int = 6


class Binned(wt.Method):
    """The density in equal bins of the first tracer."""

    recipe_type = BinnedRecipe

    def select(self, sample, *, parent=None, randoms=None):
        grid, values = self.tracers.grid, self.tracers.maps[self.recipe.tracers[0]]
        label = np.argsort(np.argsort(values)) * self.recipe.bins // len(values)
        density = np.bincount(label, sample.counts(grid)) / np.bincount(label, grid.values)
        return wt.Selection.normalised(grid, density[label])
