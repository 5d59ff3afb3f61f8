"""The default correction: a sparse trend in the tracers, and then clusters of those that matter.

docs/correction.md gives the reasons for each step.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np

from wtheta.errors import InputError
from wtheta.seeds import stream
from wtheta.selection import shapes
from wtheta.selection.bases import Basis
from wtheta.selection.clones import draw_clones, room_for_clones, stratified
from wtheta.selection.counted import CountedClusters
from wtheta.selection.pyramid import Pyramid
from wtheta.selection.ranks import Ranked
from wtheta.selection.recipe import Recipe
from wtheta.selection.som import Som, train_som
from wtheta.selection.trend import Trend
from wtheta.sky.coverage import seen_by
from wtheta.sky.maps import Footprint, Selection
from wtheta.sky.pixels import find
from wtheta.sky.sample import Sample
from wtheta.sky.tracers import Tracers

MAX_TRACERS = 200
SIZE, CLUSTERS, MAX_CLUSTERS = 32, 500, 1500
ROUNDS, CURVES_A_ROUND = 2, 5
PROMISING = 0.5
"""Curves in a tracer are tried if one alone would earn this share of its price."""
JOINT = 6
"""The most tracers that are multiplied together, or clustered."""
ROUGH = 15
"""The gain of clusters, in 2 ln L, that chance hardly ever gives."""


class OrganisedRandoms:
    """Finds for each sample which tracers matter, and how freely they may be followed.

    Where a method takes `randoms`, they are the user's own, and measure areas in place of the
    footprint.
    """

    adaptive = True
    faithful = True

    def __init__(self, recipe: Recipe, footprint: Footprint, tracers: Tracers, seed: int):
        self.recipe, self.footprint, self.tracers, self.seed = recipe, footprint, tracers, seed
        if len(recipe.tracers) > MAX_TRACERS:
            raise InputError(
                f"{len(recipe.tracers)} tracers are past the limit of {MAX_TRACERS}. Leave out "
                "those that repeat others."
            )
        grid = tracers.grid
        self.ranked = {name: Ranked.of(tracers.maps[name], grid.values) for name in recipe.tracers}
        if not any(tracer.standard.any() for tracer in self.ranked.values()):
            raise InputError("Every tracer is constant over the footprint. Give one that varies.")
        self.pyramid = Pyramid(grid)
        self._slopes = shapes.slopes(self.pyramid, self.ranked)
        self._curves = [shapes.curves(self.pyramid, *item) for item in self.ranked.items()]
        self._clusters = lru_cache(maxsize=4)(self._cluster_basis)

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
    ) -> "OrganisedRandoms | CountedClusters":
        """The model that a recipe describes. Only J21's can be trained on `galaxies`."""
        if recipe.counted:
            return CountedClusters.train(
                recipe, footprint, tracers, rng, galaxies=galaxies, threads=threads
            )
        return cls(recipe, footprint, tracers, int(rng.integers(2**31)))

    @property
    def nside(self) -> int:
        return self.tracers.grid.nside

    @property
    def apply(self) -> Literal["randoms", "weights"]:
        return self.recipe.apply

    def fit(self, sample: Sample, randoms: Sample | None = None) -> Trend:
        """Offer a sample ever freer terms, of which it takes those that it has evidence for."""
        trend = Trend(self.pyramid, sample, seen_by(randoms, self.tracers.grid))
        trend.offer([self._slopes])
        for _ in range(ROUNDS):
            promise = {c: trend.promise(c) for c in self._curves if c not in trend.pool}
            best = sorted(promise, key=lambda c: -promise[c])[:CURVES_A_ROUND]
            trend.offer([curves for curves in best if promise[curves] > PROMISING])
        if trend.used:
            joint = {name: self.ranked[name] for name in self.leading(trend)}
            pairs = [shapes.products(self.pyramid, joint)] if len(joint) > 1 else []
            trend.offer([shapes.response(self.pyramid, trend.log), *pairs])
        if len(names := self.leading(trend)) > 1:
            trend.offer_last(self._clusters(names))
        return trend

    def select(
        self, sample: Sample, *, parent: Sample | None = None, randoms: Sample | None = None
    ) -> Selection:
        return self.fit(sample, randoms).selection

    def carrier(self, rng: np.random.Generator) -> "_Detailed":
        return _Detailed(self, int(rng.integers(2**31)))

    def clones(
        self,
        galaxies: Sample,
        factor: int,
        rng: np.random.Generator,
        *,
        randoms: Sample | None = None,
        samples: Sequence[tuple[Sample, Selection]] = (),
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Chunks of (parent galaxy, point), `factor` for each galaxy.

        They follow the selection of the smallest of the `samples` that holds their parent, or
        else that of all the galaxies.
        """
        grid, sky = (
            seen_by(randoms, self.tracers.grid),
            room_for_clones(self.footprint, self.nside, randoms),
        )
        waiting = np.ones(len(galaxies), bool)
        for sample, selection in [*sorted(samples, key=lambda s: len(s[0])), (galaxies, None)]:
            rows = np.flatnonzero(waiting & (find(sample.points, galaxies.points) >= 0))
            if len(rows):
                waiting[rows] = False
                followed = selection or self.select(galaxies, randoms=randoms)
                strata = stratified(grid, followed, galaxies[rows], rng)
                for parent, points in draw_clones(*strata, sky, factor, rng):
                    yield rows[parent], points

    def leading(self, trend: Trend) -> tuple[str, ...]:
        """The tracers that matter most, in the recipe's order."""
        first = trend.tracers[:JOINT]
        return tuple(name for name in self.ranked if name in first)

    def som(self, names: Sequence[str]) -> tuple[Som, np.ndarray, np.ndarray]:
        """A SOM of some tracers' stretched scores, each cell's cluster, and each pixel's cell."""
        # The stretch gives unusual conditions clusters of their own.
        values = np.column_stack([np.sinh(self.ranked[name].scores()) for name in names])
        som = train_som(
            values,
            (self.recipe.size or SIZE, self.recipe.size or SIZE),
            stream(self.seed, *names),
            weights=self.tracers.grid.values.astype(float),
            training=self.recipe.training,
        )
        count = min(self.recipe.clusters or CLUSTERS, MAX_CLUSTERS)
        return som, som.clusters(count), som.match(values)[1]

    def _cluster_basis(self, names: tuple[str, ...]) -> Basis:
        _, clusters, cells = self.som(names)
        return shapes.clusters(
            self.pyramid, {n: self.ranked[n] for n in names}, clusters.ravel()[cells]
        )


@dataclass(frozen=True, eq=False)
class _Detailed:
    """The fit, with any fine detail that it leaves out, so that mocks show what that costs.

    Where clusters were clearly needed, there is structure on yet finer scales. The selection then
    has as much of J21's clusters' as the data show.
    """

    method: OrganisedRandoms
    seed: int

    def select(
        self, sample: Sample, *, parent: Sample | None = None, randoms: Sample | None = None
    ) -> Selection:
        method = self.method
        trend = method.fit(sample, randoms)
        last = trend.used[-1] if trend.used else None
        if not (last and last.term.kind == "clusters" and last.gain > ROUGH):
            return trend.selection
        smooth = trend.log - last.basis.values(trend.coefficients[last.basis])
        recipe = Recipe(last.term.tracers, clusters=100, size=40)
        counted = CountedClusters.train(recipe, method.footprint, method.tracers, stream(self.seed))
        ratio = counted.select(sample, randoms=randoms).values / np.exp(smooth)
        detail = np.log((ratio / np.average(ratio, weights=trend.grid.values)).clip(0.4, 2.5))
        multiple = min(trend.multiple_of(detail), 2)
        return Selection.normalised(trend.grid, np.exp(smooth + multiple * detail))
