"""The default beside four other corrections on the same mocks of the wide survey, none calibrated.

The default is offered all 22 maps. Each rival gets whichever did best on separate training mocks:
just the maps that the selection is made of, or all of them; and one of its settings.
"""

from collections.abc import Callable
from functools import cache

import numpy as np
from common import row
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import ElasticNetCV
from sklearn.model_selection import PredefinedSplit
from wide import CLEAN, MOCKS, TYPICAL, UNUSUAL, USUAL, Case, each, effect, kept, mock, signed, sky
from wide_jobs import curves, sigma

from wtheta.clustering.fields import Correlation
from wtheta.config.wide import TRACERS
from wtheta.selection.counted import CountedClusters
from wtheta.selection.recipe import Recipe
from wtheta.selection.ridge import FLOOR, Ridge, RidgeRecipe
from wtheta.sky.maps import Selection
from wtheta.sky.sample import Sample

TRUE_MAPS = {
    "smooth": ("depth_i", "ebv", "seeing_r", "sky_z", "stars", "airmass_g"),
    "steps": ("depth_r", "exposures_i", "seeing_z", "ebv"),
    "periodic": ("airmass_i", "sky_g", "depth_z"),
    "stars": ("stars", "seeing_r", "depth_i"),
}
OPTIONS = {
    "J21's SOM": [("true", "occupied"), ("true", "maps"), ("all", "maps")],
    "V20's ridge": [("true", 256), ("true", 512), ("all", 256)],
    "Elastic net": [("true", 1), ("true", 2), ("all", 1)],
    "Random forest": [("true", 20), ("true", 80), ("true", 300)],
}
"""The maps; and the areas, the nside, the order of the terms, or the least pixels in a leaf."""
TRAINING = [CLEAN, TYPICAL, Case("smooth", 0.25), Case("steps", 0.08), Case("steps", 0.25)]
TRAINING_MOCKS = 3


@cache
def som(names: tuple[str, ...], areas: str) -> CountedClusters:
    recipe = Recipe(names, clusters=100, size=50, areas=areas, densities="counted")
    return CountedClusters.train(
        recipe, sky(False).footprint, sky(False).tracers, np.random.default_rng(1)
    )


@cache
def ridge(names: tuple[str, ...], nside: int = 256) -> Ridge:
    return Ridge(RidgeRecipe(names, nside), sky(False).tracers)


def regressed(names: tuple[str, ...], galaxies: Sample, predict: Callable) -> Selection:
    """From a function of the densities and areas of ridge's pixels, and five folds of blocks."""
    grid = ridge(names).properties.grid
    density = galaxies.counts(grid) / grid.values * grid.values.sum() / len(galaxies)
    found = predict(density, grid.values, PredefinedSplit(ridge(names).folds % 5))
    return Selection.normalised(grid, found.clip(min=FLOOR))


def select(rival: str, names: tuple[str, ...], setting: int | str, galaxies: Sample) -> Selection:
    if rival == "J21's SOM":
        return som(names, setting).select(galaxies)
    if rival == "V20's ridge":
        return ridge(names, setting).select(galaxies)
    x = ridge(names).features[:, : None if setting == 2 else len(names)]

    def net(y: np.ndarray, area: np.ndarray, folds: PredefinedSplit) -> np.ndarray:
        model = ElasticNetCV(l1_ratio=[0.2, 0.9], alphas=20, cv=folds)
        return model.fit(x, y, sample_weight=area).predict(x)

    def forest(y: np.ndarray, area: np.ndarray, folds: PredefinedSplit) -> np.ndarray:
        """Each block is predicted by trees that never saw it."""
        model = RandomForestRegressor(
            20, min_samples_leaf=setting, max_features=0.5, random_state=1
        )
        found = np.empty(len(y))
        for seen, unseen in folds.split():
            found[unseen] = model.fit(x[seen], y[seen], sample_weight=area[seen]).predict(x[unseen])
        return found

    return regressed(names, galaxies, net if rival == "Elastic net" else forest)


@kept
def errors(case: Case, index: int, use: str, tried: list[tuple]) -> np.ndarray:
    """Each (rival, maps, setting)'s w(θ), less that with the true selection."""
    galaxies, maps = (
        mock(case, index, use).galaxies,
        {"true": TRUE_MAPS[case.shape], "all": tuple(TRACERS)},
    )
    found = [select(rival, maps[which], setting, galaxies) for rival, which, setting in tried]
    w = sky(False).estimator(
        [Correlation.auto(galaxies, s) for s in (effect(case).selection, *found)]
    )
    return w[1:] - w[0]


def mean_errors(cases: list[Case], count: int, use: str, tried: list[tuple]) -> np.ndarray:
    """By case and option, in σ."""
    results = each(errors, ((case, k, use, tried) for k in range(count) for case in cases))
    return signed(np.array(results), sigma()).reshape(count, len(cases), -1).mean(axis=0)


def rms(values: np.ndarray) -> np.ndarray:
    return np.sqrt(np.mean(np.square(values), axis=0))


options = [(rival, *option) for rival, its in OPTIONS.items() for option in its]
scores = dict(
    zip(options, rms(mean_errors(TRAINING, TRAINING_MOCKS, "training", options)), strict=True)
)
best = [min((o for o in options if o[0] == rival), key=scores.get) for rival in OPTIONS]
print("Chosen in training:", best, "\n", flush=True)

judged = [case for case in USUAL + UNUSUAL if case.rms not in (0.04, 0.15)]
ours = [signed(raw - true, sigma()).mean() for true, raw, _ in map(curves, judged)]
table = np.c_[ours, mean_errors(judged, MOCKS, "judging", best)]
row("Selection", "Default", *OPTIONS)
row(*["---"] * 6)
for case, values in zip(judged, table, strict=True):
    row(case, *(f"{value:+z.2f}" for value in values))
row("rms", *(f"{value:.2f}" for value in rms(table)))
