"""Matching, residual statistics, star boundaries and masses, each against a plain reference."""

import numpy as np
import pytest
from astropy.coordinates import SkyCoord
from astropy.cosmology import Planck15
from astropy.table import Table
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from wtheta.errors import InputError
from wtheta.kids import published
from wtheta.kids.presets import FILTERS
from wtheta.kids.synthetic.populations import RED
from wtheta.magnitudes import galaxy_templates, to_flux
from wtheta.redsequence.distributions import (
    StudentT,
    fit_student_t,
    jackknife_error,
    redshift_distribution,
    shift_prior,
)
from wtheta.redsequence.masses import ERROR_FLOOR, rest_frame
from wtheta.redsequence.purity import depth_check, fit_star_boundary, star_colours
from wtheta.redsequence.spectra import attach_photometry, combine, match, summarise, to_cmb_frame

seeded = settings(derandomize=True, deadline=None, max_examples=15)
generators = st.integers(0, 999).map(np.random.default_rng)


@seeded
@given(rng=generators, dec=st.floats(-80, 80))
def test_match_agrees_with_brute_force_across_ra_zero(rng, dec):
    ra, dec = rng.uniform(-4, 4, (2, 30)) / 3600 % 360, dec + rng.uniform(-4, 4, (2, 30)) / 3600
    first, second = SkyCoord(ra, dec, unit="deg")
    apart = first[:, None].separation(second).arcsec
    rows, others = match(ra[0], dec[0], ra[1], dec[1])
    proposed = np.where((apart == apart.min(axis=1, keepdims=True)) & (apart < 1), apart, np.inf)
    expected = [(c.argmin(), j) for j, c in enumerate(proposed.T) if np.isfinite(c.min())]
    assert list(zip(rows, others, strict=True)) == sorted(expected)


def test_cmb_frame_follows_the_dipole():
    sky = SkyCoord([264.021, 84.021], [48.253, -48.253], unit="deg", frame="galactic").icrs
    z = to_cmb_frame(np.array([0.5, 0.5]), sky.ra.deg, sky.dec.deg)
    assert_allclose(z - 0.5, np.array([1.5, -1.5]) * 369.82 / 299792, rtol=2e-3)


def test_duplicates_go_by_priority():
    def table(ra, z):
        return Table({"ra": ra, "dec": np.zeros(len(ra)), "z_spec": z})

    surveys = {
        "GAMA": table([0.0, 1.0, 3.0], [0.1, 0.2, -9]),
        "SDSS": table([359.9999, 3.0, 4.0], [0.11, 0.3, 0.4]),
    }
    spectra = combine(surveys, heliocentric=["SDSS"])
    assert list(spectra["unique"]) == [True, True, False, True, True]
    assert spectra["z_spec"][0] == 0.1
    assert spectra["z_spec"][3] == pytest.approx(0.3 - 0.00153, abs=1e-4)
    catalogue = Table({"ra": [3.0, 1.0, 0.0], "dec": [0.0] * 3, "ref_mag": [20.0, 19.0, 18.0]})
    summary = summarise(attach_photometry(spectra, catalogue))
    assert summary.colnames == published.SPECTRA.colnames
    assert summary["objects", "unique", "m_50"].as_array().tolist() == [(2, 2, 18.5), (2, 1, 20)]
    assert len(attach_photometry(spectra, catalogue[:0])) == 0
    with pytest.raises(InputError, match="not among the surveys"):
        combine(surveys, heliocentric=["BOSS"])


def test_student_t_agrees_with_scipy():
    residuals = stats.t.rvs(4, 0.05, 0.9, size=3000, random_state=0)
    assert_allclose(
        list(vars(fit_student_t(residuals)).values()), stats.t.fit(residuals), atol=0.01
    )


@seeded
@given(rng=generators, nu=st.floats(1, 100))
def test_redshift_distribution_is_the_sum_over_galaxies(rng, nu):
    z, sigma, weights = rng.uniform([0.3, 0.01, 0.5], [0.33, 0.02, 2], (1000, 3)).T
    edges = np.linspace(0, 1, 101)
    share = np.diff(stats.t.cdf(edges[:, None], nu, z + 0.1 * sigma, 0.9 * sigma) @ weights)
    found = redshift_distribution(z, sigma, StudentT(nu, 0.1, 0.9), edges, weights=weights)
    assert_allclose(found, share / share.sum() / 0.01, atol=2e-3 * found.max())


@seeded
@given(rng=generators)
def test_jackknife_leaves_out_each_region(rng):
    values, regions = rng.normal(size=200), 3 * rng.integers(0, 8, 200)
    means = [values[regions != region].mean() for region in np.unique(regions)]
    assert jackknife_error(values, regions) == pytest.approx(np.sqrt(7 * np.var(means)))


def test_shift_prior_adds_the_scatter_between_surveys():
    survey = np.repeat(["a", "b", "tiny"], [100, 100, 1])
    z_red = np.repeat([0.002, -0.002, 0.05], [100, 100, 1])
    spectra = Table({"z_red": z_red, "z_spec": 0 * z_red, "survey": survey})
    spectra["region"] = np.arange(201) % 10
    prior = shift_prior(spectra)
    assert prior["sigma_surveys"] == pytest.approx(0.002 * np.sqrt(2))
    assert prior["sigma_dz"] > prior["sigma_surveys"] > prior["sigma_jackknife"]
    with pytest.raises(InputError, match="one jackknife region"):
        shift_prior(spectra[spectra["region"] == 0])


def test_star_boundary_runs_midway_between_two_loci():
    rng = np.random.default_rng(0)
    r_z = rng.uniform(0.5, 2.5, 2000)
    galaxies, stars = (np.column_stack([r_z, rng.normal(1.3 * r_z + b, 0.1)]) for b in (0.8, -0.2))
    boundary = fit_star_boundary(galaxies, stars[:500], rng)
    assert_allclose([boundary.intercept, boundary.slope], [0.3, 1.3], atol=0.1)
    colours = star_colours([22] * 4, [20.5] * 4, [20.5, 99, -99, np.nan])
    assert list(boundary.is_star(colours)) == [True, False, False, False]
    with pytest.raises(InputError, match="Only 10 confident stars"):
        fit_star_boundary(galaxies, stars[:10], rng)
    with pytest.raises(InputError, match="no bluer"):
        fit_star_boundary(stars, galaxies, rng)


def test_depth_check_finds_the_shallow_band():
    mag = np.array([[99, 22], [24.5, 22], [23, -99], [23, 22]])
    found = depth_check(mag, np.full((4, 2), 25), ["u", "g"])
    assert found.as_array().tolist() == [("u", 0.25, 0.5, True), ("g", 0, 0, False)]


def test_rest_frame_agrees_with_kcorrect():
    z = np.linspace(0.1, 0.8, 20)
    true = RED.draw(z, np.random.default_rng(0))
    mag, total = np.array(true["mag"]), np.array(true["r_total"])
    flux = to_flux(mag + (total - mag[:, 2])[:, None])
    weight = (1.0857 / flux) ** 2 / (0.02**2 + ERROR_FLOOR**2)
    mag[:5, 0], weight[:5, 0] = 99, 0
    library = galaxy_templates(FILTERS)
    coeffs = library.fit_coeffs(redshift=z, maggies=flux, ivar=weight)
    to_planck15 = (library.cosmo.distmod(z) - Planck15.distmod(z)).value
    found = rest_frame(mag, np.full(mag.shape, 0.02), total, z, filters=FILTERS, ref_band=2)
    abs_mag = library.absmag(maggies=flux, ivar=weight, redshift=z, coeffs=coeffs)[:, 2]
    assert_allclose(found["abs_mag"], abs_mag + to_planck15, atol=0.04)
    mass = library.derived(redshift=z, coeffs=coeffs)["mremain"]
    assert_allclose(found["log_mass"], np.log10(mass) - 0.4 * to_planck15, atol=0.002)
    beyond = rest_frame(
        mag[:2], np.full((2, 9), 0.02), total[:2], [0, 1.5], filters=FILTERS, ref_band=2
    )
    assert_array_equal(beyond["log_mass"], np.nan)
