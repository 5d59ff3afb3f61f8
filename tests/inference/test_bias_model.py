from dataclasses import replace

import numpy as np
import pytest
from fitted import BINS, footprint, gaussian, measure, model_of
from scipy.special import j1

from wtheta import theory
from wtheta.clustering.bins import Bins
from wtheta.errors import InputError
from wtheta.inference.likelihood import Likelihood
from wtheta.inference.model import Setup, build_model
from wtheta.inference.setup import minimum_angle, true_redshifts
from wtheta.sky.redshifts import Redshifts, bright_redshifts
from wtheta.theory import MICE

HISTOGRAM = Redshifts.from_values(np.random.default_rng(0).uniform(0.15, 0.43, 5000))


def hankel(nz, edges):
    """V20 Eq. 8 by plain quadrature, averaged over annuli. Only P(k) and χ(z) come from CCL."""
    cosmo, ell = theory.ccl_cosmology(MICE), np.geomspace(0.01, 3e5, 600)
    z = np.linspace(max(nz.z[0], 1e-3), nz.z[-1], 600)
    chi = cosmo.comoving_radial_distance(1 / (1 + z))
    kernel = (np.interp(z, nz.z, nz.n) / nz.total / chi) ** 2 / np.gradient(chi, z)
    power = [cosmo.nonlin_matter_power(ell / c, 1 / (1 + x)) for c, x in zip(chi, z, strict=True)]
    spectrum = np.trapezoid(kernel[:, None] * power, z, axis=0)
    fine = np.r_[np.arange(0.05, 500, 0.1), np.arange(500.5, 3e5, 2)]
    c_ell = np.exp(np.interp(np.log(fine), np.log(ell), np.log(spectrum)))
    c_ell *= np.exp(-((fine / 1.5e5) ** 4))
    theta = np.radians(edges / 60)
    discs = [t * np.trapezoid(c_ell * j1(fine * t), fine) for t in theta]
    return np.diff(discs) / np.diff(theta**2) / np.pi


@pytest.mark.parametrize(
    "nz", [bright_redshifts(), gaussian(0.241, 0.045), gaussian(0.704, 0.06), HISTOGRAM]
)
def test_theory_matches_a_hankel_integral(nz):
    edges = Bins(3, 300, 30).edges
    ours = theory.binned_w(theory.matter_spectra(MICE, [nz])[0, 0], edges)
    reference = hankel(nz, edges)
    amplitude = np.abs(reference)
    for i in np.flatnonzero(np.diff(np.sign(reference))):
        near = slice(i - 1, i + 3)
        amplitude[near] = amplitude[near].max()
    error = np.abs(ours - reference) / amplitude
    assert error.max() < 0.005


@pytest.mark.parametrize(
    ("z", "published"), [(0.241, 39.8), (0.383, 25.9), (0.531, 19.3), (0.704, 15.2)]
)
def test_scale_cuts_are_the_papers(z, published):
    assert minimum_angle(8, z, MICE) == pytest.approx(published, rel=0.01)


@pytest.mark.parametrize("dz", [0, -0.0101, 0.0063])
def test_table_matches_a_direct_calculation(dz):
    model = model_of("dense1")
    spectrum = theory.matter_spectra(MICE, [gaussian(0.241 - dz, 0.045)])[0, 0]
    w = theory.binned_w(spectrum, BINS.edges) - theory.integral_constraint(spectrum, footprint())
    np.testing.assert_allclose(model(1.5, dz), 1.5**2 * w[model.kept], rtol=2e-3)


def test_a_shift_leaves_no_negative_redshifts():
    shifted = true_redshifts(bright_redshifts(), 0.023)
    assert shifted.z[0] == 0
    assert shifted.mean == pytest.approx(bright_redshifts().mean - 0.023, abs=1e-3)


def test_hartlap_counts_the_bins_after_the_cut(rng):
    model = model_of("dense1")
    measurement = measure(model, 1.7, rng, patches=12)  # fewer than the 15 measured bins
    whitening = Likelihood.of(model, measurement).whitening
    expected = (12 - 6 - 2) / 11 * np.linalg.inv(measurement.covariance[-6:, -6:])
    np.testing.assert_allclose(whitening.T @ whitening, expected)
    np.testing.assert_allclose(whitening, np.linalg.cholesky(expected).T, atol=1e-6)


def test_unusable_measurements_are_refused(rng):
    model = model_of("dense1")
    good = measure(model, 1.7, rng)
    for bad, message in (
        (measure(model, 1.7, rng, patches=8), "at least 9 patches"),
        (replace(good, bins=Bins(10, 200, 15)), "other bins"),
        (replace(good, w=good.w * np.nan), "not finite"),
        (replace(good, resamplings=np.tile(good.resamplings[:4], (25, 1))), "singular"),
    ):
        with pytest.raises(InputError, match=message):
            Likelihood.of(model, bad)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"prior": (3, 1)}, "low < high"),
        ({"dz_width": -0.01}, "width on δz"),
        ({"dz_width": 0.1}, "width on δz"),
        ({"min_scale": -1}, "scale cut"),
        ({"min_scale": 30}, "Fewer than two bins"),
    ],
)
def test_unusable_settings_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        build_model(Setup("red", gaussian(0.3, 0.04), **settings), BINS, footprint(), MICE)
