"""The null tests, on skies that healpy draws with a spectrum unlike the mocks'."""

from types import SimpleNamespace

import healpy as hp
import numpy as np
import pytest
import real_fits
import skies
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import kstest

import wtheta as wt
from wtheta.nulls.cells import RING, Cells
from wtheta.nulls.chance import significance
from wtheta.nulls.statistics import are_apart
from wtheta.nulls.templates import Templates
from wtheta.sky.maps import Footprint, SkyMap
from wtheta.sky.pixels import pixel_size, random_points
from wtheta.sky.redshifts import Redshifts
from wtheta.sky.sample import Sample

NSIDE, THETA = 256, (20, 200, 5)
APART = [Redshifts(np.array([low, low + 0.2]), np.ones(2)) for low in (0.2, 0.8)]


def field(rng, slope, footprint):
    """Gaussian, with unit variance and C_ℓ ∝ (ℓ + 20)^slope."""
    ell = hp.Alm.getlm(2 * NSIDE)[0]
    alm = rng.normal(size=2 * len(ell)).view(complex) * (ell + 20.0) ** (slope / 2)
    values = hp.reorder(hp.alm2map(alm, NSIDE), r2n=True)[footprint.pixels]
    return (values - values.mean()) / values.std()


@pytest.fixture(scope="module")
def sky():
    rng, footprint = np.random.default_rng(4), skies.box(0, -30, 30, 20, NSIDE)
    maps = {name: field(rng, -3, footprint) for name in ("depth", "dust", "sky")}
    structure = [0.2 * field(rng, -1.4, footprint) for _ in range(2)]

    def galaxies(survey, log_selection, k=0, **more):
        counts = rng.poisson(15 * np.exp(structure[k] + log_selection))
        points = random_points(np.repeat(footprint.pixels, counts), NSIDE, rng)
        sample = Sample.from_points(points).with_columns(input_row=np.arange(len(points)))
        return wt.Galaxies(survey, "ab"[k], sample, **more)

    def survey(check_only=(), **changed):
        tracers = {
            name: {"map": SkyMap(NSIDE, footprint.pixels, values), "check_only": name in check_only}
            for name, values in (maps | changed).items()
        }
        return wt.Survey(footprint, tracers=tracers, tracer_nside=NSIDE)

    return SimpleNamespace(**locals())


def judged(galaxies):
    correction = wt.correct(galaxies)
    measured = wt.correlate(galaxies, THETA, correction=correction, threads=1)
    table = wt.null_tests(galaxies, measured, correction, mocks=40)
    verdict = wt.Result(measured, measured, {}).tested(table).verdict
    return table, [check for check in verdict.checks if check.is_problem]


def test_a_corrected_sample_passes_and_its_tracer_ranks_first(sky):
    noisy = sky.maps["depth"] + sky.rng.normal(0, 0.7, len(sky.footprint.pixels))
    table, problems = judged(sky.galaxies(sky.survey(depth=noisy), 0.1 * sky.maps["depth"]))
    assert not problems
    first = table[0]
    assert (first["map"], first["kind"]) == ("depth", "tracer")
    assert first["p_trend_before"] < 1e-4 < 0.01 < first["p_trend_after"]


@pytest.mark.parametrize("shape", [lambda x: 0.08 * x, lambda x: 0.12 * np.cos(2.5 * x)])
def test_a_map_that_is_left_out_is_named(sky, shape):
    _, problems = judged(sky.galaxies(sky.survey(["dust"]), shape(sky.maps["dust"])))
    assert (problems[0].status, "`dust`" in problems[0].text) == ("fail", True)
    assert "Offer" in problems[0].remedy


def test_what_a_map_implies_is_what_it_adds_to_w(sky):
    clean, dirty = (sky.galaxies(sky.survey(), k * sky.maps["dust"]) for k in (0, 0.15))
    (before,), measured = wt.correlate(clean, THETA).values(), wt.correlate(dirty, THETA)
    after = measured["a", "a"]
    implied = wt.null_tests(dirty, measured, mocks=20)[0]["implied_before"]
    assert implied == pytest.approx(after.mean_sigma(after.w - before.w), rel=0.3)


def test_a_gradient_that_no_map_follows_is_found(sky):
    y = skies.centres(sky.footprint)[:, 1]
    _, problems = judged(sky.galaxies(sky.survey(), 0.08 * y / y.std()))
    assert any("`right ascension`" in check.text for check in problems)


@pytest.mark.parametrize(("check_only", "status"), [((), "fail"), (["sky"], "inconclusive")])
def test_a_map_that_holds_real_structure_is_named(sky, check_only, status):
    survey = sky.survey(check_only, sky=sky.maps["sky"] + sky.structure[0])
    _, problems = judged(sky.galaxies(survey, 0))
    assert problems[-1].status == status
    assert "slope against `sky` changes with scale" in problems[-1].text


@pytest.mark.parametrize("strength", [0, 0.15])
def test_samples_that_are_apart_reveal_a_systematic_without_a_map(sky, strength):
    survey, hidden = sky.survey(), strength * field(sky.rng, -2, sky.footprint)
    table, _ = judged([sky.galaxies(survey, hidden, k, nz=APART[k]) for k in range(2)])
    assert list(table[table["kind"] == "sample"]["verdict"]) == ["fail" if strength else "pass"] * 2


def test_a_far_more_clustered_partner_is_blamed_and_not_the_size_of_the_sky(sky):
    survey, further = sky.survey(), (0.4 * field(sky.rng, -1.4, sky.footprint), 0)
    _, problems = judged([sky.galaxies(survey, further[k], k, nz=APART[k]) for k in range(2)])
    (check,) = (check for check in problems if "other redshifts" in check.text)
    assert (check.samples, check.status) == (("b",), "inconclusive")
    assert "far more clustering" in check.text


def test_neighbouring_bins_are_not_apart():
    bins = [Redshifts(np.array([low, low + 0.15]), np.ones(2)) for low in (0.2, 0.35, 0.65)]
    assert [are_apart(bins[0], other) for other in bins] == [False, False, True]


def test_without_mocks_nothing_passes_or_fails(sky):
    result = wt.measure(sky.galaxies(sky.survey(["dust"]), 0.3 * sky.maps["dust"]), THETA, mocks=0)
    assert {check.status for check in result.verdict.checks} <= {None, "inconclusive"}


def test_correlations_and_bins_match_plain_sums(rng):
    disc = skies.disc(359, 10, 3, NSIDE)
    grid = Footprint(NSIDE, disc.pixels, rng.uniform(0.2, 1, len(disc.pixels)))
    cells, (x, y) = Cells(grid, wt.Bins(*THETA)), rng.normal(size=(2, len(grid.pixels), 1))
    xyz = skies.centres(grid)
    apart = np.degrees(np.arccos((xyz @ xyz.T).clip(max=1))) * 60 / pixel_size(NSIDE)
    pairs = np.outer(grid.values, grid.values) * (apart > RING[0]) * (apart <= RING[1])
    assert cells.correlations(x, y)[0, 0, 0] == pytest.approx(
        (x.T @ pairs @ y).item() / pairs.sum()
    )

    flag = 1.0 * (x[:, 0] > 1.5)
    templates = Templates(cells, {"flag": flag, "constant": 0 * flag})
    means = templates.binned(y)[0, 0]
    expected = [np.average(y[:, 0], weights=grid.values * (flag == k)) for k in (0, 1)]
    np.testing.assert_allclose(means[np.isfinite(means)], expected)
    assert templates.names == ["flag", "right ascension", "declination"]
    assert np.nanmax(templates.centres[1]) - np.nanmin(templates.centres[1]) < 7


@given(st.integers(1, 9), st.integers(20, 64))
def test_p_is_uniform_however_few_the_mocks(size, count):
    rng = np.random.default_rng([size, count])
    draws = rng.normal(size=(300, count + 1, size)) @ rng.normal(size=(size, size))
    p = [significance(own[:1], own[1:]).p[0] for own in draws]
    assert kstest(p, "uniform").pvalue > 1e-4


def test_cmass_follows_its_stars_until_it_is_corrected_and_then_has_the_known_bias(real_data):
    options = {"theta": (12, 300, 14), "patches": 100, "compare": []}
    plain = wt.measure(real_fits.cmass(real_data), correction=None, **options)
    ((problem, _),) = plain.verdict.problems
    assert (problem.status, "`stars`" in problem.text) == ("fail", True)
    corrected = wt.measure(real_fits.cmass(real_data), mocks=24, **options)
    fit = wt.fit_bias(corrected, blinding=None, cosmology=real_fits.BOSS_COSMOLOGY)
    assert fit.verdict.passed
    assert 1.85 < fit.b < 2.15
    assert fit.table["p_value"][0] > 0.05
