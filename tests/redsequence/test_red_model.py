"""Training and estimation, on galaxies drawn from a known template."""

from dataclasses import replace

import numpy as np
import pytest
import redsequence_reference as reference
from astropy.table import MaskedColumn
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from wtheta.errors import InputError
from wtheta.redsequence import Model, train
from wtheta.redsequence.afterburner import Afterburner
from wtheta.redsequence.colours import Photometry
from wtheta.redsequence.fitting import clipped_variance
from wtheta.redsequence.luminosity import SDSS_R_PIVOT
from wtheta.redsequence.mixtures import chi2_cut, find_seeds
from wtheta.redsequence.splines import nmad

seeded = settings(derandomize=True, deadline=None, max_examples=20)


@pytest.fixture(scope="module")
def spectra():
    return reference.toy_galaxies(10_000, np.random.default_rng(0), overstated=2)


@pytest.fixture(scope="module")
def model(spectra):
    return train(*spectra[:4])


def red_galaxies(count, seed=1):
    return reference.toy_galaxies(count, np.random.default_rng(seed), blue=0, overstated=2)[:4]


@pytest.mark.parametrize("blue", [0, 0.3, 0.8])
def test_seeds_are_the_red_galaxies(blue):
    *photometry, z, red = reference.toy_galaxies(4000, np.random.default_rng(0), blue=blue)
    seeds = find_seeds(Photometry.of(*photometry), z, (0.1, 0.6))
    assert red[seeds].mean() > 0.98
    assert seeds[red].mean() > 0.9


def test_template_recovers_ridge_scatter_and_error_scale(model):
    z = np.linspace(0.13, 0.57, 30)
    mag, template = model.pivot(z), model.template
    assert_allclose(template.colours(z, mag).T, reference.toy_colours(z, mag, 4), atol=0.012)
    assert_allclose(template.slope.mean(axis=1), -0.02, atol=0.004)
    scatter = np.sqrt(np.einsum("aaz->a", template.intrinsic) / len(template.z))
    assert_allclose(scatter, reference.TOY_SCATTER, rtol=0.1)
    assert_allclose(template.error_scale, 0.5, rtol=0.1)


def test_unclipped_galaxies_have_the_expected_chi2(model):
    *photometry, z = red_galaxies(20_000)
    assert model.template.chi2(z, Photometry.of(*photometry)).mean() == pytest.approx(3, rel=0.05)


def test_clipped_variance_matches_a_simulation():
    draws, dof = np.random.default_rng(0).standard_normal((400_000, 3)), np.array([3])
    kept = draws[(draws**2).sum(axis=1) < chi2_cut(dof)]
    assert kept.var() == pytest.approx(clipped_variance(dof)[0], rel=0.005)


@pytest.mark.parametrize("alpha", [-1.0, 1.0])
def test_estimate_agrees_with_the_plain_reference(model, alpha):
    model = replace(model, alpha=alpha)
    mag, mag_err, ref_mag, _ = red_galaxies(100)
    mag[:10, 0], mag[10:20, 1], mag[20:30, 3] = 99, np.nan, np.nan
    fast = model.estimate(mag, mag_err, ref_mag)
    z_red, sigma_z, chi2 = reference.estimate(model, mag, mag_err, ref_mag)
    assert_allclose(fast["z_red"], z_red, atol=0.0025)
    assert np.median(np.abs(fast["z_red"] - z_red)) < 2e-4
    inner = (z_red > 0.13) & (z_red < 0.57)
    assert_allclose(fast["sigma_z"][inner], sigma_z[inner], rtol=0.05)
    assert_allclose(fast["chi2"], chi2, atol=0.1, rtol=0.02)


@seeded
@given(seed=st.integers(0, 999), missing=st.sets(st.integers(0, 3), max_size=2))
def test_chi2_marginalises_over_missing_bands(model, seed, missing):
    mag, mag_err, ref_mag, z = red_galaxies(1, seed)
    mag[0, list(missing)] = np.nan
    z = np.clip(z, *model.z_range)
    expected, _ = reference.gaussian(model.template, z, mag[0], mag_err[0], ref_mag[0])
    found = model.template.chi2(z, Photometry.of(mag, mag_err, ref_mag))
    assert_allclose(found, expected, atol=2e-3, rtol=1e-3)


@seeded
@given(cut=st.integers(0, 9000))
def test_results_do_not_depend_on_the_batch(model, spectra, cut):
    whole = model.estimate(*spectra[:3]).as_array()
    parts = [model.estimate(*(c[r] for c in spectra[:3])) for r in (slice(cut), slice(cut, None))]
    assert_array_equal(np.concatenate([part.as_array() for part in parts]), whole)


def test_special_magnitudes_differ(model):
    mag, mag_err, ref_mag, _ = (np.repeat(column, 8, axis=0) for column in red_galaxies(1))
    true = mag[0, 0]
    mag[:5, 0] = np.nan, 99, 99, 99, -99
    mag_err[1:4, 0] = 99, true - 1, true + 3
    mag[5, 1:], ref_mag[6], ref_mag[7] = np.nan, 99, np.nan
    fit = model.estimate(mag, mag_err, ref_mag)
    absent, no_limit, shallow, deep = fit["chi2"][:4]
    assert absent == no_limit == shallow
    assert deep > absent + 100, "So bright a band would have been detected."
    assert np.isfinite(fit["z_red"][:4]).all()
    assert np.isnan(fit[4:]["z_red", "sigma_z", "chi2", "l_ratio"].to_pandas()).all(axis=None)


def test_masked_and_big_endian_columns(model):
    mag, mag_err, ref_mag, _ = red_galaxies(5)
    mask = np.eye(5, 4, dtype=bool)
    found = model.estimate(MaskedColumn(mag, mask=mask), mag_err.astype(">f8"), list(ref_mag))
    expected = model.estimate(np.where(mask, np.nan, mag), mag_err, ref_mag)
    assert_array_equal(found.as_array(), expected.as_array())


def test_round_trip_through_arrays(model, spectra):
    stored = {name: value.astype(">f8") for name, value in model.to_arrays().items()}
    again = Model.from_arrays(stored).estimate(*spectra[:3])
    assert_array_equal(again.as_array(), model.estimate(*spectra[:3]).as_array())
    with pytest.raises(InputError, match="Train it again"):
        Model.from_arrays({})


def test_galaxies_beyond_the_range_are_marked(spectra):
    narrow = train(*(column[:3000] for column in spectra[:4]), z_range=(0.2, 0.4))
    *photometry, z = red_galaxies(2000)
    fit = narrow.estimate(*photometry)
    assert fit["at_edge"][(z < 0.14) | (z > 0.47)].mean() > 0.98
    assert fit["at_edge"][(z > 0.26) & (z < 0.34)].mean() < 0.01
    assert 0.2 <= fit["z_red"].min() <= fit["z_red"].max() <= 0.4


@pytest.mark.parametrize(("bands", "brighter"), [(2, 0), (3, 4), (7, 0)])
def test_any_bands_and_any_magnitudes(bands, brighter):
    rng = np.random.default_rng(bands)
    mag, mag_err, ref_mag, z, _ = reference.toy_galaxies(2000, rng, bands=bands, blue=0)
    z[:3] = -0.001, 0, np.nan
    model = train(mag[:1000], mag_err[:1000], ref_mag[:1000] - brighter, z[:1000])
    fit = model.estimate(mag[1000:], mag_err[1000:], ref_mag[1000:] - brighter)
    assert abs(np.median(fit["z_red"] - z[1000:])) < 0.005
    assert nmad((fit["z_red"] - z[1000:]) / fit["sigma_z"]) == pytest.approx(1, abs=0.2)


def test_own_pivot_table_sets_the_luminosities(spectra):
    table = SDSS_R_PIVOT[0], SDSS_R_PIVOT[1] + 0.5
    model = train(*(column[:1000] for column in spectra[:4]), m_pivot=table)
    fit = model.estimate(*spectra[:3])
    expected = 10 ** (-0.4 * (spectra[2] - np.interp(fit["z_red"], *table)))
    assert_allclose(fit["l_ratio"], expected, rtol=0.06)


def test_afterburner_recovers_offset_tilt_and_scale():
    rng, grid = np.random.default_rng(0), np.linspace(0.1, 0.6, 101)
    z, l_ratio = rng.uniform(0.1, 0.6, 20_000), rng.uniform(0.5, 3, 20_000)
    centre = z + 0.01 * np.sin(10 * z) + 0.008 * np.log(l_ratio)
    raw = {"z_red": z, "sigma_z": np.full(len(z), 0.01), "l_ratio": l_ratio}
    z_red, sigma_z = Afterburner.fit(raw, rng.normal(centre, 0.015), grid)(*raw.values())
    assert np.std(z_red - centre) < 0.001
    assert_allclose(sigma_z, 0.015, rtol=0.15)


@pytest.mark.parametrize(
    ("keep", "options", "message"),
    [
        (lambda z: z > 0, {"z_range": (0.1, 0.8)}, "0 at 0.75 < z < 0.80.*narrower z_range"),
        (lambda z: abs(z - 0.35) > 0.07, {}, "Too few usable spectra: 0 at 0.30"),
        (lambda z: np.arange(len(z)) < 30, {}, "Too few usable spectra"),
        (lambda z: z < 0, {}, "Too few usable spectra"),
        (lambda z: z > 0, {"z_range": (0.5, 0.2)}, "must be at least"),
        (lambda z: z > 0, {"z_range": (0.1, 0.6), "m_pivot": ([0.2, 1], [18, 23])}, "longer table"),
        (lambda z: z > 0, {"m_pivot": ([1, 0.2], [23, 18])}, "increasing"),
    ],
)
def test_training_refuses(spectra, keep, options, message):
    with pytest.raises(InputError, match=message):
        train(*(column[keep(spectra[3])] for column in spectra[:4]), **options)


def test_wrong_shapes_are_refused(model, spectra):
    mag, mag_err, ref_mag, z, _ = spectra
    with pytest.raises(InputError, match="trained on 4 bands"):
        model.estimate(mag[:, 1:], mag_err[:, 1:], ref_mag)
    with pytest.raises(InputError, match="must have shape"):
        model.estimate(mag.T, mag_err.T, ref_mag)
    with pytest.raises(InputError, match="z_spec must have shape"):
        train(mag, mag_err, ref_mag, z[1:])
