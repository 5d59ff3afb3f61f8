import numpy as np
import pytest
import reference
import skies
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Ridge as PlainRidge
from sklearn.preprocessing import PolynomialFeatures

from wtheta.selection.ridge import FOLDS, PENALTIES, Ridge, RidgeRecipe
from wtheta.sky.maps import Selection
from wtheta.sky.patches import make_patches
from wtheta.sky.tracers import Tracers
from wtheta.validation.trends import BINS, CROSS_EDGES, Trends

NAMES = ["depth", "seeing", "dummy"]


def survey(rng, strength=0.2, count=30_000):
    footprint = skies.with_holes(skies.box(0, -30, 12, 6, 1024), rng, per_deg2=10)
    grid = footprint.resampled(256)
    _, y, z = skies.centres(grid).T
    depth = np.sin(90 * y) + rng.normal(0, 0.3, len(y))
    maps = {"depth": depth, "seeing": np.cos(150 * z) - 0.5 * depth, "dummy": rng.random(len(y))}
    truth = Selection.normalised(grid, np.exp(strength * depth * (1 + maps["seeing"] / 2) / 2))
    return (
        footprint,
        Tracers(grid, maps),
        truth,
        skies.galaxies(footprint, count, rng, selection=truth),
    )


def test_penalty_and_prediction_match_scikit_learn(rng):
    _, tracers, _, galaxies = survey(rng)
    model, area = Ridge(RidgeRecipe(NAMES), tracers), tracers.grid.values
    values = tracers.matrix(NAMES) - np.average(tracers.matrix(NAMES), 0, area)
    x = PolynomialFeatures(2, include_bias=False).fit_transform(
        values / np.sqrt(np.average(values**2, 0, area))
    )
    y, weights = (
        galaxies.counts(tracers.grid) / area / (len(galaxies) / area.sum()),
        area / area.mean(),
    )

    def loss(penalty, out):
        fit = PlainRidge(penalty).fit(x[~out], y[~out], weights[~out])
        return weights[out] @ (fit.predict(x[out]) - y[out]) ** 2

    best = min(PENALTIES, key=lambda p: sum(loss(p, model.folds == k) for k in range(FOLDS)))
    selection, penalty = model.fit(galaxies)
    assert penalty == best
    np.testing.assert_allclose(
        selection.values, PlainRidge(best).fit(x, y, weights).predict(x), rtol=1e-6
    )


def test_folds_are_blocks_of_sky(rng):
    model = Ridge(RidgeRecipe(NAMES), survey(rng)[1])
    assert np.mean(np.diff(model.folds) == 0) > 5 / FOLDS  # 1 / FOLDS for pixels drawn at random


@given(st.integers(0, 2**32), st.floats(0, 3))
def test_selections_stay_positive_with_mean_one(seed, strength):
    _, tracers, _, galaxies = survey(np.random.default_rng(seed), strength, 2000)
    selection = Ridge(RidgeRecipe(NAMES, penalty=1e-4), tracers).select(galaxies)
    assert selection.values.min() > 0
    assert np.average(selection.values, weights=tracers.grid.values) == pytest.approx(1)


def test_weights_flatten_the_trends(rng):
    footprint, tracers, truth, galaxies = survey(rng)
    trends, patches = Trends.of(tracers, NAMES), make_patches(footprint, 40)
    selection = Ridge(RidgeRecipe(NAMES), tracers).select(galaxies)
    before, after = (
        trends.null_test(galaxies, footprint, patches, s)[2] / (BINS - 1) for s in (None, selection)
    )
    assert np.corrcoef(selection.values, truth.values)[0, 1] > 0.95
    assert before.max() > 10
    assert after.max() < 2.5


def test_components_are_uncorrelated_and_trends_are_plain_ratios(rng):
    footprint, tracers, _, galaxies = survey(rng)
    trends, area = Trends.of(tracers, NAMES), tracers.grid.values
    covariance = np.cov(trends.values[:, 3:].T, aweights=area)
    np.testing.assert_allclose(covariance, np.diag(np.diag(covariance)), atol=1e-9)
    deepest = tracers.maps["depth"] > np.quantile(
        tracers.maps["depth"], 1 - 1 / BINS, weights=area, method="inverted_cdf"
    )
    expected = (
        galaxies.counts(tracers.grid)[deepest].sum()
        / len(galaxies)
        / (area[deepest].sum() / area.sum())
    )
    assert trends.density(galaxies, footprint)[0, -1] == pytest.approx(expected, rel=0.005)


def test_cross_correlation_is_a_sum_over_pairs_of_pixels(rng):
    footprint, tracers, _, galaxies = survey(rng)
    trends, area, xyz = Trends.of(tracers, NAMES), tracers.grid.values, skies.centres(tracers.grid)
    component = trends.values[:, 3] / trends.values[:, 3].std()
    excess = galaxies.counts(tracers.grid) * area.sum() / len(galaxies) - area
    pairs = (
        reference.pair_counts(xyz, a, xyz, b, CROSS_EDGES)
        for a, b in ((excess, component * area), (area, area))
    )
    value, _ = trends.cross_correlations(galaxies, footprint, make_patches(footprint, 10))
    np.testing.assert_allclose(value[0], np.divide(*pairs), atol=1e-8)
