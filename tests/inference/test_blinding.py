from dataclasses import replace

import numpy as np
import pytest
from fitted import BINS, KEY, SAMPLES, TRUTH, footprint, measure, model_of
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import kstest

from wtheta.errors import InputError
from wtheta.inference.blinding import Blinding, Key, _draw
from wtheta.inference.likelihood import Likelihood
from wtheta.inference.model import Setup, build_model
from wtheta.inference.posterior import integrate
from wtheta.sky.redshifts import bright_redshifts
from wtheta.theory import MICE


def with_setup(likelihood, **settings):
    model = likelihood.model
    return replace(likelihood, model=replace(model, setups=[replace(model.setups[0], **settings)]))


def least_squares(likelihood):
    """The best b² at δz = 0, its error and its χ²."""
    template, inverse = likelihood.model(1), np.linalg.inv(likelihood.covariance)
    variance = 1 / (template @ inverse @ template)
    best = variance * template @ inverse @ likelihood.w
    residual = likelihood.w - best * template
    return best, np.sqrt(variance), residual @ inverse @ residual


def peak_and_width(likelihood):
    """Of b², marginalised over δz, with the prior on b divided out."""
    grid = integrate(likelihood)
    weights = grid.weights * grid.b
    mean = np.average(grid.b**2, weights=weights)
    return mean, np.sqrt(np.average((grid.b**2 - mean) ** 2, weights=weights))


def test_a_thousand_trials_move_the_peak_and_keep_the_width(rng):
    misses, widths = [], []
    for name in rng.choice(list(SAMPLES), 1000):
        model, key = model_of(name), Key(rng.bytes(32))
        true = with_setup(Likelihood.of(model, measure(model, TRUTH[name], rng)), prior=(0, 5))
        (before, sigma), (after, width) = map(peak_and_width, (true, Blinding(key)(true)))
        misses.append((after - before) / sigma - _draw(key, name))
        widths.append(width / sigma - 1)
    assert np.abs(misses).max() < 0.1
    assert np.abs(widths).max() < 0.1


@given(st.binary(min_size=32), st.floats(1, 3), st.integers(0, 2**32))
def test_only_the_peak_moves_and_it_stays_in_the_prior(secret, b, seed):
    model = model_of("luminous1")
    true = Likelihood.of(model, measure(model, b, np.random.default_rng(seed)))
    blinded = Blinding(Key(secret))(true)
    (before, sigma, chi2), (after, *rest) = least_squares(true), least_squares(blinded)
    assert 0.5 <= abs(after - before) / sigma <= 2
    assert 1 < after < 9 or not 1 - sigma < before < 9 + sigma
    assert rest == pytest.approx([sigma, chi2])
    assert np.linalg.det(np.linalg.solve(true.covariance, blinded.covariance)) == pytest.approx(1)
    np.testing.assert_array_equal(blinded.w, true.w)


def test_the_shift_grows_with_the_error_from_a_wide_prior_on_dz(rng):
    model = build_model(Setup("wide", bright_redshifts(), (0, 5), 0.01), BINS, footprint(), MICE)
    true = Likelihood.of(model, measure(model, 1.7, rng))
    (before, sigma), (after, _) = map(peak_and_width, (true, Blinding(KEY)(true)))
    assert sigma > 1.05 * least_squares(true)[1]
    assert (after - before) / sigma == pytest.approx(_draw(KEY, "wide"), abs=0.1)


def test_shifts_are_uniform_and_differ_between_samples():
    k = np.array([_draw(KEY, f"sample{i}") for i in range(2000)])
    assert kstest(k - np.copysign(0.5, k), "uniform", (-1.5, 3)).pvalue > 0.001


def test_other_settings_keep_the_shift_and_a_moved_prior_does_not_mirror_it(rng):
    def shift(likelihood):
        before, sigma, _ = least_squares(likelihood)
        return (least_squares(Blinding(KEY)(likelihood))[0] - before) / sigma

    model = model_of("luminous1")
    true = Likelihood.of(model, measure(model, 1.8, rng))
    other = Likelihood.of(
        replace(model, kept=BINS.centres > 40), measure(model, 2, rng, patches=50)
    )
    k, b = shift(true), np.sqrt(least_squares(true)[0])
    assert shift(with_setup(other, prior=(0.5, 4))) == pytest.approx(k)
    forced = shift(with_setup(true, prior=(1, b) if k > 0 else (b, 3)))
    assert forced * k < 0
    assert forced != pytest.approx(-k)


def test_data_without_noise_cannot_be_blinded(rng):
    model = model_of("dense1")
    exact = replace(Likelihood.of(model, measure(model, 1.7, rng)), w=model(1.7))
    with pytest.raises(InputError, match="exactly"):
        Blinding(KEY)(exact)


def test_v20_scheme_moves_chi2_as_designed_or_refuses(rng):
    model, blind = model_of("dense1"), Blinding(KEY, "v20")
    true = Likelihood.of(model, measure(model, 1.8, rng))
    root = np.linalg.inv(true.whitening)
    benign = replace(true, w=model(1.8) + root @ np.array([2, -2, 2, -2, 2, -2]))
    chi2 = np.square(blind(benign).residuals(model.alike(np.array([1.78, 1.82])))).sum(axis=1)
    assert np.isclose(chi2, 24).sum() == 1
    with pytest.raises(InputError, match="from the identity"):
        blind(replace(true, w=model(1.8) + root @ np.array([2, -2, 2, -2, 2, 0])))


def test_printing_shows_no_key():
    assert "guards" not in f"{KEY} {KEY!r} {Blinding(KEY)}"
