"""The default correction: a sparse trend in the tracers, and then clusters of those that matter.

docs/correction.md gives the reasons for each step.
"""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from wtheta.errors import InputError
from wtheta.seeds import stream
from wtheta.selection import shapes
from wtheta.selection.bases import Basis
from wtheta.selection.counted import CountedClusters
from wtheta.selection.methods import Choice, Method, SomView
from wtheta.selection.pyramid import MAX_CELLS, Pyramid
from wtheta.selection.ranks import Ranked
from wtheta.selection.recipe import Recipe
from wtheta.selection.som import Som, train_som
from wtheta.selection.trend import Trend
from wtheta.sky.coverage import seen_by
from wtheta.sky.maps import Footprint, Selection
from wtheta.sky.sample import Sample
from wtheta.sky.tracers import Tracers, check_varied

MAX_TRACERS = 200
SIZE, CLUSTERS, MAX_CLUSTERS = 32, 500, 1500
ROUNDS, CURVES_A_ROUND = 2, 5
PROMISING = 0.5
"""Curves in a tracer are tried if one alone would earn this share of its price."""
JOINT = 6
"""The most tracers that are multiplied together, or clustered."""
ROUGH = 15
"""The gain of clusters, in 2 ln L, that chance hardly ever gives."""


class _Offers(NamedTuple):
    """What every sample is offered."""

    pyramid: Pyramid
    slopes: Basis
    curves: list[Basis]


class OrganisedRandoms(Method):
    """Finds for each sample which tracers matter, and how freely they may be followed."""

    recipe_type = Recipe
    faithful = chooses = True

    def __init__(self, recipe: Recipe, footprint: Footprint, tracers: Tracers, seed: int):
        super().__init__(recipe, footprint, tracers)
        if len(recipe.tracers) > MAX_TRACERS:
            raise InputError(
                f"{len(recipe.tracers)} tracers are past the limit of {MAX_TRACERS}. Leave out "
                "those that repeat others."
            )
        check_varied(tracers.maps[name] for name in recipe.tracers)
        self.seed, self.clustered = seed, True
        self._latest = lru_cache(maxsize=1)(self.fit)
        self._clusters = lru_cache(maxsize=4)(self._cluster_basis)
        self._products = lru_cache(maxsize=8)(self._product_basis)

    @classmethod
    def kind(cls, recipe: Recipe) -> type[Method]:
        return CountedClusters if recipe.counted else cls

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
    ) -> OrganisedRandoms | CountedClusters:
        """The model that a recipe describes. Only J21's can be trained on `galaxies`."""
        if recipe.counted:
            return CountedClusters.train(
                recipe, footprint, tracers, rng, galaxies=galaxies, threads=threads
            )
        return cls(recipe, footprint, tracers, int(rng.integers(2**31)))

    def state(self) -> dict[str, np.ndarray]:
        return {"seed": np.array([self.seed])}

    @classmethod
    def restore(
        cls, recipe: Recipe, footprint: Footprint, tracers: Tracers, state: Mapping[str, np.ndarray]
    ) -> Method:
        if "seed" in state:
            return cls(recipe, footprint, tracers, int(state["seed"][0]))
        return CountedClusters.restore(recipe, footprint, tracers, state)

    @property
    def adaptive(self) -> bool:
        return True

    @property
    def pixelwise(self) -> bool:
        return True

    @cached_property
    def compact(self) -> Tracers:
        """The tracers that it fits, at no more than their own resolution."""
        return self.tracers.compacted(self.recipe.tracers, MAX_CELLS)

    @cached_property
    def ranked(self) -> dict[str, Ranked]:
        maps, areas = self.compact.maps, self.compact.grid.values
        return {name: Ranked.of(maps[name], areas) for name in self.recipe.tracers}

    @cached_property
    def _offers(self) -> _Offers:
        pyramid = Pyramid(self.compact.grid)
        curves: list[Basis] = [shapes.curves(pyramid, *item) for item in self.ranked.items()]
        return _Offers(pyramid, shapes.slopes(pyramid, self.ranked), curves)

    def fit(self, sample: Sample, randoms: Sample | None = None) -> Trend:
        """Offer a sample ever freer terms, of which it takes those that it has evidence for."""
        pyramid, slopes, all_curves = self._offers
        trend = Trend(pyramid, sample, seen_by(randoms, self.compact.grid))
        trend.offer([slopes])
        for _ in range(ROUNDS):
            untried = [curves for curves in all_curves if curves not in trend.pool]
            promise = dict(zip(untried, trend.promises(untried), strict=True))
            best = sorted(promise, key=lambda c: -promise[c])[:CURVES_A_ROUND]
            trend.offer([curves for curves in best if promise[curves] > PROMISING])
        if trend.used:
            pairs = [self._products(names)] if len(names := self.leading(trend)) > 1 else []
            trend.offer([shapes.response(pyramid, trend.log), *pairs])
        if self.clustered and len(names := self.leading(trend)) > 1:
            trend.offer_last(self._clusters(names))
        return trend

    def select(
        self, sample: Sample, *, parent: Sample | None = None, randoms: Sample | None = None
    ) -> Selection:
        return self._on_grid(self.fit(sample, randoms).selection)

    def explained(
        self, sample: Sample, *, parent: Sample | None = None, randoms: Sample | None = None
    ) -> tuple[Selection, list[Choice]]:
        trend, choices = self.fit(sample, randoms), []
        for used in sorted(trend.used, key=lambda used: -used.gain):
            names = used.credits if used.term.kind == "slopes" else used.term.tracers
            sizes = round(used.gain, 1), round(used.freedom, 1)
            choices.append(Choice(" ".join(names) or "-", used.term.kind, *sizes))
        return self._on_grid(trend.selection), choices

    def for_mocks(self, sample: Sample, randoms: Sample | None = None) -> OrganisedRandoms:
        """Clusters take most of a fit's time. They are tried on mocks if the sample took them."""
        kinds = [used.term.kind for used in self._latest(sample, randoms).used]
        method = copy(self)
        method.tracers, method.clustered = self.compact, "clusters" in kinds
        return method

    def carrier(self, rng: np.random.Generator) -> _Detailed:
        return _Detailed(self, int(rng.integers(2**31)))

    def som_view(
        self, sample: Sample, selection: Selection, used: Sequence[str], randoms: Sample | None
    ) -> SomView:
        names = (used or self.recipe.tracers)[:JOINT]
        som, clusters, cells = self.som(names)
        grid, labels, count = self.compact.grid, clusters.ravel()[cells], clusters.max() + 1
        areas = grid.values
        excess = np.bincount(
            labels, self.tracers.grid.expected(selection, grid.nside) - areas, count
        )
        planes = {n: self.ranked[n].at(np.arcsinh(som.planes[..., k])) for k, n in enumerate(names)}
        return SomView(planes, clusters, excess / np.bincount(labels, areas, count).clip(min=1e-9))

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
            weights=self.compact.grid.values.astype(float),
            training=self.recipe.training,
        )
        count = min(self.recipe.clusters or CLUSTERS, MAX_CLUSTERS)
        return som, som.clusters(count), som.match(values)[1]

    def _on_grid(self, selection: Selection) -> Selection:
        grid = self.tracers.grid
        return Selection(grid.nside, grid.pixels, selection.at(grid.pixels, grid.nside))

    def _product_basis(self, names: tuple[str, ...]) -> Basis:
        return shapes.products(self._offers.pyramid, {name: self.ranked[name] for name in names})

    def _cluster_basis(self, names: tuple[str, ...]) -> Basis:
        _, clusters, cells = self.som(names)
        return shapes.clusters(
            self._offers.pyramid, {n: self.ranked[n] for n in names}, clusters.ravel()[cells]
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
        trend = method._latest(sample, randoms)
        last = trend.used[-1] if trend.used else None
        if not (last and last.term.kind == "clusters" and last.gain > ROUGH):
            return trend.selection
        smooth = trend.log.copy()
        last.basis.add_to(smooth, -trend.coefficients[last.basis])
        recipe = Recipe(last.term.tracers, clusters=100, size=40)
        counted = CountedClusters.train(recipe, method.footprint, method.compact, stream(self.seed))
        ratio = counted.select(sample, randoms=randoms).values / np.exp(smooth)
        detail = np.log((ratio / np.average(ratio, weights=trend.grid.values)).clip(0.4, 2.5))
        multiple = min(trend.multiple_of(detail), 2)
        return Selection.normalised(trend.grid, np.exp(smooth + multiple * detail))
