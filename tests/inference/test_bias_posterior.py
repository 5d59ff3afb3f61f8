from dataclasses import replace

import numpy as np
import pytest
from astropy.table import Table, vstack
from fitted import TRUTH, measure, model_of
from hypothesis import given
from hypothesis import strategies as st

from wtheta.errors import InputError
from wtheta.inference.coverage import coverage, fit_mocks
from wtheta.inference.evolution import passive_bias, passive_evolution
from wtheta.inference.fit import Goodness, constraints, fit_bias
from wtheta.inference.likelihood import Likelihood
from wtheta.inference.posterior import integrate
from wtheta.report.coverage import coverage_section
from wtheta.theory import MICE


@pytest.mark.parametrize(("name", "b"), [("dense1", 1.7), ("luminous1", 1.9), ("luminous3", 1.0)])
def test_chain_agrees_with_grid(name, b, rng):
    """0.1σ is about four times the Monte Carlo error of a quantile."""
    fit = fit_bias(model_of(name), measure(model_of(name), b, rng), blinding=None, seed=1)
    chain, grid = constraints(fit.chain), constraints(integrate(fit.likelihood))
    assert fit.chain.steps > 50 * fit.chain.tau
    for column, value in grid.items():
        assert abs(chain[column] - value) <= 0.1 * grid[f"{column.split('_')[0]}_err"]


def test_chain_depends_on_its_seed_alone(rng):
    model = model_of("luminous1")
    measurement, chains = measure(model, 1.9, rng), []
    for disturbance in (1, 2):
        np.random.seed(disturbance)  # noqa: NPY002
        chains.append(fit_bias(model, measurement, blinding=None, seed=1).chain.b)
        assert np.random.random() == np.random.RandomState(disturbance).random()  # noqa: NPY002
    np.testing.assert_array_equal(*chains)


def test_a_short_chain_is_refused(rng):
    model = model_of("dense1")
    with pytest.raises(InputError, match="not converged in 200 steps"):
        fit_bias(model, measure(model, 1.7, rng), blinding=None, seed=1, max_steps=200)


@given(st.floats(1.3, 2.7), st.floats(-5, -1.5), st.integers(0, 2**32))
def test_grid_matches_least_squares_however_narrow_the_peak(b, log_noise, seed):
    model = model_of("luminous1")
    measurement = measure(model, b, np.random.default_rng(seed), noise=10**log_noise)
    likelihood = Likelihood.of(model, measurement)
    weighted = np.linalg.solve(likelihood.covariance, model(1))
    best = np.sqrt(weighted @ likelihood.w / (weighted @ model(1)))
    error = (weighted @ model(1)) ** -0.5 / (2 * best)
    found = constraints(integrate(likelihood))
    assert found["b"] == pytest.approx(best, abs=0.02 * error)
    assert found["b_err"] == pytest.approx(error, rel=0.01)


@pytest.mark.parametrize(("b", "pressed"), [(0.5, True), (1, True), (2, False), (4, True)])
def test_a_posterior_against_its_prior_is_flagged(b, pressed, rng):
    likelihood = Likelihood.of(model_of("dense3"), measure(model_of("dense3"), b, rng))
    assert Goodness.of(likelihood, blind=False).pressed == [pressed]


def test_intervals_cover_the_truth_unless_the_data_are_contaminated(rng):
    trials = []
    for name in ("dense1", "luminous1", "luminous3"):
        clean = [measure(model_of(name), TRUTH[name], rng) for _ in range(400)]
        dirty = [replace(m, w=m.w + 2 * m.error) for m in clean[:10]]
        trials.append(fit_mocks(model_of(name), {"clean": clean, "dirty": dirty}, TRUTH[name]))
    summary = coverage(vstack(trials))
    clean, dirty = summary[summary["sample"] == "all"]
    assert abs(clean["mean_error"]) < 0.2
    assert 0.58 < clean["coverage"] < 0.78
    assert clean["chi2_per_dof"] == pytest.approx(1, abs=0.1)
    assert dirty["mean_error"] > 2
    assert [finding.status for finding in coverage_section(summary).findings] == ["pass", None]


def test_passive_evolution_recovers_b0():
    z = np.array([0.5, 0.2, 0.35, 0.3])
    b = passive_bias(1.6, z, MICE)
    assert passive_bias(1.6, np.zeros(1), MICE) == pytest.approx(1.6)
    assert b[0] == pytest.approx(1 + 0.6 / 0.79, abs=0.01)
    summary = Table({"family": ["dense"] * 3 + [""], "z_mean": z, "b": b, "b_err": [0.1] * 4})
    np.testing.assert_allclose(passive_evolution(summary, MICE)["b0"], [1.6, 1.6])
    summary["b"][1] += 0.2
    every, last = passive_evolution(summary, MICE)
    assert (last["b0"], last["chi2"], last["dof"]) == pytest.approx((1.6, 4, 2))
    assert every["b0"] > 1.6
    assert every["chi2"] < 4
