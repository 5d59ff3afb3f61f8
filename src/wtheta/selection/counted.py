"""J21's organised randoms: a sample's density in each cluster of a SOM of all the tracers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from wtheta.selection.clones import draw_clones, room_for_clones
from wtheta.selection.clusters import Territories
from wtheta.selection.recipe import Recipe
from wtheta.selection.som import Som, train_som
from wtheta.sky.coverage import seen_by
from wtheta.sky.maps import Footprint, Selection, SkyMap
from wtheta.sky.pixels import nside_for
from wtheta.sky.sample import Sample
from wtheta.sky.tracers import Tracers

SIZE = 100


@dataclass(frozen=True, eq=False)
class CountedClusters:
    """A SOM of the survey's conditions, cut into clusters.

    Where a method takes `randoms`, they are the user's own, and measure areas in place of the
    footprint.
    """

    recipe: Recipe
    som: Som
    cell_clusters: np.ndarray
    footprint: Footprint
    tracers: Tracers

    @classmethod
    def train(
        cls,
        recipe: Recipe,
        footprint: Footprint,
        tracers: Tracers,
        rng: np.random.Generator,
        *,
        galaxies: Sample | None = None,
        threads: int = 1,
    ) -> "CountedClusters":
        """Train on `galaxies` if given, or else on the footprint's pixels by area."""
        if galaxies is None:
            values, weights = tracers.matrix(recipe.tracers), tracers.grid.values
        else:
            values, weights = tracers.of_galaxies(galaxies, recipe.tracers), None
        shape = recipe.size or SIZE, recipe.size or SIZE
        som = train_som(
            values, shape, rng, weights=weights, training=recipe.training, threads=threads
        )
        count = recipe.clusters or int(np.clip(footprint.area, 30, 2000))
        return cls(recipe, som, som.clusters(count), footprint, tracers)

    @property
    def nside(self) -> int:
        return self.tracers.grid.nside

    @property
    def apply(self) -> Literal["randoms", "weights"]:
        return self.recipe.apply

    @property
    def adaptive(self) -> bool:
        return False

    def carrier(self, rng: np.random.Generator) -> "CountedClusters":
        """An independent SOM with few clusters: a quiet estimate that ours cannot copy exactly."""
        clusters = int(np.clip((self.cell_clusters.max() + 1) // 8, 20, 200))
        recipe = replace(self.recipe, clusters=clusters, size=40, training="batch", areas="maps")
        return self.train(recipe, self.footprint, self.tracers, rng)

    @cached_property
    def cluster_map(self) -> SkyMap:
        """The cluster of each pixel of the tracer maps."""
        grid = self.tracers.grid
        return SkyMap(
            grid.nside, grid.pixels, self._clusters(self.tracers.matrix(self.recipe.tracers))
        )

    def labels(self, galaxies: Sample) -> np.ndarray:
        """The cluster of each galaxy. J21's recipe prefers a galaxy's own tracer values."""
        if self.recipe.areas == "occupied" and set(self.recipe.tracers) & set(galaxies.columns):
            return self._clusters(self.tracers.of_galaxies(galaxies, self.recipe.tracers))
        return self.cluster_map.nearest(galaxies.points)

    def territories(self, parent: Sample, randoms: Sample | None = None) -> Territories:
        """The sky of each cluster. Only J21's recipe depends on the `parent` catalogue."""
        if self.recipe.areas == "maps":
            return Territories.from_map(seen_by(randoms, self.tracers.grid), self.cluster_map)
        grid = seen_by(randoms, self.footprint.resampled(nside_for(self.recipe.cell)))
        return Territories.from_galaxies(grid, parent, self.labels(parent), self.recipe.smoothing)

    def select(
        self, sample: Sample, *, parent: Sample | None = None, randoms: Sample | None = None
    ) -> Selection:
        """The Selection of a sample, which was cut from `parent` or else stands alone."""
        territories = self.territories(sample if parent is None else parent, randoms)
        return territories.selection(self.labels(sample), sample.weights)

    def clones(
        self,
        galaxies: Sample,
        factor: int,
        rng: np.random.Generator,
        *,
        randoms: Sample | None = None,
        samples: Sequence[tuple[Sample, Selection]] = (),
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Chunks of (parent galaxy, point), `factor` for each galaxy. They suit any `samples`."""
        territories = self.territories(galaxies, randoms)
        sky = room_for_clones(self.footprint, territories.grid.nside, randoms)
        return draw_clones(self.labels(galaxies), territories, sky, factor, rng)

    def _clusters(self, values: np.ndarray) -> np.ndarray:
        return self.cell_clusters.ravel()[self.som.match(values)[1]]
