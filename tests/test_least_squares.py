"""The parts of the default correction's fit, each against dense linear algebra."""

import numpy as np
import pytest
import skies
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal, norm, rankdata

from wtheta.calibration.spectra import PIECES
from wtheta.errors import InputError
from wtheta.selection import shapes
from wtheta.selection.evidence import Evidence, shrinkage
from wtheta.selection.pyramid import Pyramid
from wtheta.selection.ranks import Ranked
from wtheta.simulate.lognormal import Fields
from wtheta.sky.maps import Footprint
from wtheta.sky.pixels import pixel_area
from wtheta.theory import at_every_ell

seeds = st.integers(0, 2**32)


def ragged(rng, nside=64, radius=9):
    """Two fields, one across RA = 0 and one at a pole, with holes and partly masked pixels."""
    whole = skies.joined(skies.disc(0, 5, radius, nside), skies.disc(0, -90, radius / 2, nside))
    kept = whole.pixels[rng.random(len(whole.pixels)) < 0.9]
    return Footprint(nside, kept, rng.uniform(0.2, 1, len(kept)))


@given(seeds)
def test_fisher_matrices_and_scores_are_those_of_one_dense_precision_matrix(seed):
    rng = np.random.default_rng(seed)
    pyramid = Pyramid(grid := ragged(rng))
    size, variances = len(grid.pixels), rng.uniform(1, 5, len(pyramid.levels))
    rows = pyramid.details(np.eye(size))
    precision = sum(w.T @ w / variance for w, variance in zip(rows, variances, strict=True))
    assert np.abs(precision.sum(axis=1)).max() < 1e-4 * precision.max()

    tracers = {name: Ranked.of(rng.random(size), grid.values) for name in "ab"}
    bases = [
        shapes.slopes(pyramid, tracers),
        shapes.curves(pyramid, "a", tracers["a"]),
        shapes.products(pyramid, tracers),
        shapes.response(pyramid, rng.standard_normal(size)),
        shapes.clusters(pyramid, tracers, rng.integers(9, size=size)),
    ]
    maps = [np.zeros((len(basis.factor), size), np.float32) for basis in bases]
    for basis, rows in zip(bases, maps, strict=True):
        for row, unit in zip(rows, np.eye(len(rows)), strict=True):
            basis.add_to(row, unit)
    maps = [rows.T for rows in maps]
    data = rng.standard_normal(size)
    weights = pyramid.weighted(pyramid.details(data), variances)
    for basis, x in zip(bases, maps, strict=True):
        for fast, slow in (
            (basis.project(weights), x.T @ precision @ data),
            (basis.fisher(bases[0], variances), x.T @ precision @ maps[0]),
            (basis.fisher(basis, variances), x.T @ precision @ x),
        ):
            np.testing.assert_allclose(fast, slow, atol=1e-3 * np.abs(slow).max())


@pytest.mark.parametrize(("clustering", "low", "high"), [(0, 0.65, 1.1), (1, 0.75, 1.5)])
def test_chance_slopes_have_about_the_quoted_variance(rng, clustering, low, high):
    pyramid = Pyramid(grid := ragged(rng, 256, 12))
    fields = Fields(grid)
    spectrum = at_every_ell(0.3 * PIECES.sum(axis=0)[None, None], fields.lmax)
    templates = np.transpose([fields.gaussian(spectrum, rng)[0] for _ in range(20)])
    information, squares = [(x**2).sum(axis=0) for x in pyramid.details(templates)], []
    for _ in range(40):
        shot = rng.standard_normal(len(grid.pixels)) / np.sqrt(0.15 * pixel_area(256) * grid.values)
        details = pyramid.details(clustering * fields.gaussian(spectrum, rng)[0] + shot)
        variances = pyramid.variances(details)
        score = pyramid.weighted(details, variances).cells @ templates
        squares.append(score**2 / (1 / variances @ information))
    assert low < np.mean(squares) < high


def test_a_footprint_of_a_few_pixels_is_refused():
    with pytest.raises(InputError, match="Raise `tracer_nside`"):
        Pyramid(skies.disc(0, 0, 1, 64))


@given(seeds)
def test_gains_are_changes_in_the_marginal_likelihood(seed):
    rng, ranks = np.random.default_rng(seed), [1, 3, 2]
    x = rng.standard_normal((30, 6)) + rng.standard_normal((30, 1))
    y, variances = x @ rng.standard_normal(6) + rng.standard_normal(30), rng.uniform(0.1, 2, 3)

    def twice_log(variances):
        covariance = np.eye(30) + x * np.repeat(variances, ranks) @ x.T
        return 2 * multivariate_normal(cov=covariance).logpdf(y)

    evidence = Evidence(x.T @ x, y @ x, ranks)
    for term, variance in [(0, 7), *enumerate(variances)]:
        evidence.admit(term, variance)
    for term, (now, best, at) in enumerate(evidence.gains(np.arange(3)).T):
        without, tuned = (twice_log(np.where(np.arange(3) == term, v, variances)) for v in (0, at))
        assert [now, best] == pytest.approx(
            [twice_log(variances) - without, tuned - without], abs=1e-6
        )
        assert best >= max(now, 0) - 1e-9

    posterior = np.linalg.inv(x.T @ x + np.diag(1 / np.repeat(variances, ranks)))
    mean = (posterior @ x.T @ y)[2:4]
    chi2 = mean @ np.linalg.solve(posterior[2:4, 2:4], mean)
    assert evidence.significance(1, np.array([1, 2])) == pytest.approx(chi2)


def test_a_proxy_that_is_chosen_first_is_dropped_again(rng):
    a, b, noise, own = rng.standard_normal((4, 400))
    x = np.c_[a, b, a + b + 0.7 * own]
    evidence = Evidence(x.T @ x, (a + b + noise) @ x, [1, 1, 1])
    assert evidence.gains(np.arange(3))[1].argmax() == 2
    evidence.choose(np.full(3, 5))
    assert list(evidence.variances > 0) == [True, True, False]


@given(seeds)
def test_shrinkage_leaves_residuals_with_the_covariance_of_the_noise(seed):
    x = np.random.default_rng(seed).standard_normal((12, 4)) * [0.1, 1, 3, 30]
    leave = np.eye(12) - x @ shrinkage(x.T @ x) @ x.T
    np.testing.assert_allclose(leave @ (np.eye(12) + x @ x.T) @ leave.T, np.eye(12), atol=1e-8)


@given(seeds, st.floats(-20, 20))
def test_scores_are_those_of_the_ranks_whatever_the_units_or_tails(seed, exponent):
    values = np.random.default_rng(seed).integers(40, size=300) / 4
    expected = norm.ppf((rankdata(values) - 0.5) / 300)
    for version in (values, 10**exponent * values, np.exp(2 * values)):
        ranked = Ranked.of(version, np.ones(300))
        np.testing.assert_allclose(ranked.scores(), expected, atol=0.015)
        assert ranked.standardised().std() == pytest.approx(1, abs=1e-4)
