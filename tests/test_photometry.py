"""The synthetic galaxies, stars and spectra, and their measurement."""

import numpy as np
import pytest
from astropy.cosmology import Planck15
from astropy.table import Table
from numpy.testing import assert_allclose, assert_array_equal
from redsequence_survey import TYPICAL_LIMITS
from scipy import integrate, stats

from wtheta.errors import InputError
from wtheta.kids.synthetic.photometry import observe
from wtheta.kids.synthetic.populations import BLUE, RED, STAR_DENSITY, Z_MAX, draw_stars
from wtheta.kids.synthetic.spectroscopy import SURVEYS
from wtheta.redsequence.luminosity import SDSS_R_PIVOT


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def colours(table):
    return -np.diff(table["mag"].data, axis=1)


def test_everything_sums_to_the_row_budget():
    total = RED.surface_density(0, Z_MAX) + BLUE.surface_density(0, Z_MAX) + STAR_DENSITY
    assert total == pytest.approx(1.5, rel=0.1)
    halves = RED.surface_density(0, 0.4) + RED.surface_density(0.4, 2)
    assert halves == pytest.approx(RED.surface_density(0, Z_MAX))


@pytest.mark.parametrize("z", [0.2, 0.4, 0.6, 0.8])
def test_red_galaxies_follow_a_schechter_function_about_the_pivot(rng, z):
    luminous = np.mean(RED.draw(np.full(20_000, z), rng)["r_total"] < np.interp(z, *SDSS_R_PIVOT))
    volume = 0.01 * Planck15.differential_comoving_volume(z).value * Planck15.h**3
    found = luminous * RED.surface_density(z - 0.005, z + 0.005) / np.radians(1 / 60) ** 2 / volume
    above_knee, _ = integrate.quad(lambda x: x**RED.alpha * np.exp(-x), 1, np.inf)
    assert found == pytest.approx(RED.phi_star * 10 ** (-RED.decline * z) * above_knee, rel=0.25)


def test_the_break_moves_through_the_filters(rng):
    near, middle, far = (
        np.median(colours(RED.draw(np.full(500, z), rng)), axis=0) for z in (0.1, 0.4, 0.7)
    )
    assert_allclose([near[1], middle[1], middle[2], far[2]], [1.0, 1.7, 0.65, 1.2], atol=0.12)


def test_blue_galaxies_are_bluer_but_reach_the_red_sequence(rng):
    red, blue = (population.draw(np.full(5000, 0.3), rng) for population in (RED, BLUE))
    assert 0.03 < np.mean(colours(blue)[:, 1] > np.percentile(colours(red)[:, 1], 10)) < 0.4
    assert np.median(red["sersic"]) > 2.5 > np.median(blue["sersic"])


def test_stars_follow_the_stellar_locus(rng):
    _, g_r, r_i, *_ = colours(draw_stars(5000, rng)).T
    assert np.median(g_r[r_i > 0.8]) == pytest.approx(1.5, abs=0.15)
    assert np.median(g_r[r_i < 0.2]) == pytest.approx(0.45, abs=0.15)


def test_errors_and_non_detections_follow_the_limit(rng):
    count = 50_000
    mag = np.tile(TYPICAL_LIMITS - 2.5 * np.log10([1.5, *[20] * 8]), (count, 1))
    true = Table({"mag": mag, "r_total": mag[:, 2], "is_star": np.zeros(count, bool)})
    seen = observe(true, TYPICAL_LIMITS, rng)
    undetected = seen["MAG_GAAP_u"] == 99
    assert undetected.mean() == pytest.approx(stats.norm.cdf(-0.5), abs=0.01)
    assert_allclose(seen["MAGERR_GAAP_u"][undetected], TYPICAL_LIMITS[0])
    failed = seen["MAG_GAAP_g"] == -99
    assert 0 < failed.sum() < 50
    assert_array_equal(seen["FLAG_GAAP_g"], failed)
    pulls = (seen["MAG_GAAP_g"] - mag[:, 1]) / seen["MAGERR_GAAP_g"]
    assert pulls[~failed].std() == pytest.approx(1, abs=0.04)


def test_only_faint_stars_escape_the_flag(rng):
    stars = draw_stars(20_000, rng)
    escaped = observe(stars, TYPICAL_LIMITS, rng)["SG_FLAG"] == 1
    assert escaped[stars["r_total"] < 20].mean() < 0.02
    assert escaped[stars["r_total"] > 22.5].mean() > 0.5


def test_surveys_take_bright_galaxies_and_no_stars(rng):
    z = rng.uniform(0.05, 0.9, 20_000)
    seen = observe(RED.draw(z, rng), TYPICAL_LIMITS, rng)
    picks = {name: survey.pick(seen, z, rng) for name, survey in SURVEYS.items()}
    faintest = [seen["MAG_AUTO"][pick["row"]].max() for pick in picks.values()]
    assert faintest[0] < 19.8 < faintest[1] < 22 < faintest[3]
    assert np.intersect1d(picks["GAMA"]["row"], picks["SDSS"]["row"]).size
    assert_allclose(picks["SDSS"]["z_spec"], z[picks["SDSS"]["row"]], atol=0.002)
    assert len(SURVEYS["COSMOS"].pick(seen, 0 * z, rng)) == 0


def test_draws_repeat_and_may_be_empty(rng):
    first, second = (BLUE.draw(np.full(9, 0.3), np.random.default_rng(1)) for _ in range(2))
    assert_array_equal(first.as_array(), second.as_array())
    assert len(observe(RED.draw(np.empty(0), rng), TYPICAL_LIMITS, rng)) == 0
    assert len(draw_stars(0, rng)) == 0
    with pytest.raises(InputError, match="redshifts above 0"):
        RED.draw(np.array([1.5]), rng)
