"""J21's organised randoms: a sample's density in each cluster of a SOM of all the tracers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from functools import cached_property

import numpy as np

from wtheta.selection.clones import draw_clones, room_for_clones
from wtheta.selection.clusters import Territories
from wtheta.selection.methods import Method, SomView
from wtheta.selection.recipe import Recipe
from wtheta.selection.som import Som, train_som
from wtheta.sky.coverage import seen_by
from wtheta.sky.maps import Footprint, Selection, SkyMap
from wtheta.sky.pixels import nside_for
from wtheta.sky.sample import Sample
from wtheta.sky.tracers import Tracers

SIZE = 100


class CountedClusters(Method):
    """A SOM of the survey's conditions, cut into clusters."""

    recipe_type = Recipe

    def __init__(
        self, recipe: Recipe, footprint: Footprint, tracers: Tracers, som: Som, clusters: np.ndarray
    ):
        """`clusters` holds that of each of the SOM's cells."""
        super().__init__(replace(recipe, densities="counted"), footprint, tracers)
        self.som, self.cell_clusters = som, clusters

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
    ) -> CountedClusters:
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
        return cls(recipe, footprint, tracers, som, som.clusters(count))

    def state(self) -> dict[str, np.ndarray]:
        return {**asdict(self.som), "clusters": self.cell_clusters}

    @classmethod
    def restore(
        cls, recipe: Recipe, footprint: Footprint, tracers: Tracers, state: Mapping[str, np.ndarray]
    ) -> CountedClusters:
        som = Som(state["limits"], state["codebook"])
        return cls(recipe, footprint, tracers, som, state["clusters"])

    @property
    def pixelwise(self) -> bool:
        return self.recipe.areas == "maps"

    def carrier(self, rng: np.random.Generator) -> CountedClusters:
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

    def som_view(
        self, sample: Sample, selection: Selection, used: Sequence[str], randoms: Sample | None
    ) -> SomView:
        territories = self.territories(sample, randoms)
        density = territories.densities(self.labels(sample), sample.weights)
        contrast = np.zeros(self.cell_clusters.max() + 1)
        mean = np.average(density, weights=territories.areas)
        contrast[: len(density)] = np.where(territories.areas > 0, density / mean - 1, 0)
        planes = {name: self.som.planes[..., k] for k, name in enumerate(self.recipe.tracers)}
        return SomView(planes, self.cell_clusters, contrast)

    def _clusters(self, values: np.ndarray) -> np.ndarray:
        return self.cell_clusters.ravel()[self.som.match(values)[1]]
