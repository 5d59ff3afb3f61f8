"""The whole selection, on 100 deg² of unclustered synthetic sky. `-s` shows each bin's figures."""

from dataclasses import replace

import numpy as np
import pytest
import redsequence_survey
from astropy.cosmology import Planck15
from astropy.table import vstack
from numpy.testing import assert_allclose, assert_array_equal
from redsequence_survey import DENSE, LUMINOUS, MAIN_BINS
from scipy import stats

from wtheta.errors import InputError
from wtheta.kids import published
from wtheta.redsequence.distributions import summarise_bin, survey_biases
from wtheta.redsequence.purity import purity
from wtheta.redsequence.samples import (
    calibrate,
    comoving_density,
    find_candidates,
    fit_chi2_max,
)


@pytest.fixture(scope="module")
def survey():
    return redsequence_survey.run()


def test_redshifts_in_every_bin(survey):
    bins = redsequence_survey.judge(survey)
    print("", *bins["bin", "true_scatter", "true_bias", "nz_error", "sigma_dz"].pformat(), sep="\n")
    assert (bins["scatter"] <= 0.02).all()
    assert (bins["true_scatter"] <= 0.02).all()
    assert (abs(bins["true_bias"]) <= 0.002).all()
    assert (bins["galaxies"] >= 0.98).all()
    assert (abs(bins["nz_error"]) < 2 * bins["sigma_dz"]).all()
    assert set(published.BINS.colnames) <= set(bins.colnames)
    assert published.BIASES.colnames[1:] == survey_biases(survey.unseen).colnames


@pytest.mark.parametrize("definition", [DENSE, LUMINOUS], ids=lambda d: d.name)
def test_density_is_constant(survey, definition):
    members = survey.members[definition.name]
    found = comoving_density(members["z_red"], definition.z_range, area=survey.area)
    near, far = (Planck15.comoving_volume(found[z]).value for z in ("z_min", "z_max"))
    volume = (far - near) * Planck15.h**3 * survey.area / 41252.96
    assert_allclose(found["density"], found["count"] / volume, rtol=1e-4)
    assert_allclose(found["density"], definition.density, rtol=0.1)
    assert members["l_ratio"].min() > definition.l_min


def test_chi2_max_is_the_quantile_that_gives_the_density():
    rng, grid = np.random.default_rng(0), np.linspace(0.15, 0.6, 91)
    wanted = DENSE.expected(grid, 1000)
    share = 0.5 + 0.3 * np.sin(12 * grid)
    z = np.repeat(grid[:-1] + 0.0025, (2 * wanted / (share[1:] + share[:-1])).astype(int))
    found = fit_chi2_max(z, rng.chisquare(4, len(z)), DENSE, grid, area=1000)
    assert_allclose(found, stats.chi2.ppf(share, 4), rtol=0.05)


def test_stars_contaminate_high_redshifts_until_the_svm(survey):
    distant = survey.with_stars[survey.with_stars["z_red"] > 0.6]
    flagged = survey.boundary.is_star(redsequence_survey.colours_of(distant))
    assert distant["is_star"].mean() > 0.03
    assert flagged[distant["is_star"]].mean() > 0.95
    assert flagged[~distant["is_star"]].mean() < 0.02
    found, true = (purity(distant["z_red"], s, (0.6, 0.8)) for s in (flagged, distant["is_star"]))
    assert_allclose(found["purity"], true["purity"], atol=0.02)


def test_candidates_do_not_depend_on_tiles_and_lose_no_member(survey):
    rows = survey.catalogue[::20]
    whole = find_candidates(survey.model, rows, l_min=0.5)
    tiles = [find_candidates(survey.model, t, l_min=0.5) for t in (rows[:7], rows[:0], rows[7:])]
    assert_array_equal(vstack(tiles).as_array(), whole.as_array())
    cut, looser = survey.cuts["dense"], find_candidates(survey.model, rows, l_min=0.01)
    assert_array_equal(cut.select(whole)["x"], cut.select(looser)["x"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"density": 5e-3}, "cannot reach a density of 0.005.*Lower the density"),
        ({"z_range": (0.2, 0.95)}, "but the model only"),
    ],
)
def test_impossible_samples_are_refused(survey, change, message):
    definition = replace(LUMINOUS, **change)
    with pytest.raises(InputError, match=message):
        calibrate(survey.model, survey.candidates[::10], survey.seen, definition, area=10)


def test_too_few_spectra_are_refused(survey):
    near = survey.seen[survey.seen["z_red"] < 0.7]
    with pytest.raises(InputError, match=r"luminous sample: 0 at 0\.70 < z < 0\.75"):
        calibrate(survey.model, survey.candidates[::10], near, LUMINOUS, area=10)
    with pytest.raises(InputError, match="Too few spectra in the bin"):
        summarise_bin(MAIN_BINS[0], survey.members["dense"], survey.judges["dense"][:5])
