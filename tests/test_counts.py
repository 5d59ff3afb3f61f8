"""HEALPix maps of counts in place of a catalogue."""

import healpy as hp
import numpy as np
import pytest
import skies

import wtheta as wt
from wtheta import theory
from wtheta.api.fit import bias_model
from wtheta.simulate.lognormal import mock_survey
from wtheta.sky.counts import Pixelisation
from wtheta.sky.redshifts import Redshifts

NSIDE, BINS = 512, wt.Bins(4, 160, 16)
NZ = Redshifts(np.linspace(0.2, 0.4, 21), np.ones(21))


def binned(sample, nside=NSIDE):
    pixels = hp.vec2pix(nside, *sample.xyz.T)
    return np.bincount(pixels, minlength=12 * nside**2), "ring"


@pytest.fixture(scope="module")
def mock():
    rng = np.random.default_rng(11)
    mask = skies.with_holes(skies.box(20, -30, 20, 12, 2048), rng, per_deg2=3)
    spectra = 1.5**2 * theory.matter_spectra(theory.J21, [NZ])
    return wt.Survey(mask), mock_survey(mask, 1024, spectra, {"g": (0.3, None)}, rng)["g"]


def test_counts_give_the_catalogues_w_and_the_model_allows_for_the_pixels(mock):
    survey, points = mock
    catalogue = wt.measure(survey.sample(skies.table(points), nz=NZ), BINS)
    counts = wt.measure(galaxies := survey.counts(binned(points), nz=NZ), BINS)
    assert len(galaxies) == len(points)
    pixels = BINS.edges[:-1] / hp.nside2resol(NSIDE, arcmin=True)
    assert list(np.isnan(counts.w)) == list(pixels < 1)
    assert "within its pixels" in repr(counts.verdict)
    assert np.abs((counts.w - catalogue.w) / catalogue.error)[pixels > 3].max() < 0.2
    np.testing.assert_allclose(counts.error[pixels > 3], catalogue.error[pixels > 3], rtol=0.1)
    smoothed, plain = (theory_of(result) for result in (counts, catalogue))
    assert np.abs(smoothed / plain - 1)[pixels < 1].max() > 0.1
    assert np.abs(smoothed / plain - 1)[pixels > 3].max() < 0.02


def theory_of(result):
    return bias_model(result.data("jackknife"), None, "limber", min_scale=0)(1)


def test_the_smoothing_is_that_of_a_coarse_map(mock):
    survey, points = mock
    bins, pixelisation = wt.Bins(30, 120, 6), Pixelisation(128)
    catalogue = wt.measure(survey.sample(skies.table(points), nz=NZ), bins)
    counts = wt.measure(survey.counts(binned(points, 128), nz=NZ), bins)
    change = np.subtract(*(theory_of(r) for r in (counts, catalogue))) * 1.5**2
    assert np.abs((counts.w - catalogue.w - change) / catalogue.error).max() < 0.4
    # That of a square pixel, since healpy's own needs the network.
    ell = np.array([10.0, 100, 200])
    gaussian = np.exp(-(((ell + 0.5) * hp.nside2resol(128)) ** 2) / 12)
    np.testing.assert_allclose(pixelisation.noise_window(ell), gaussian, rtol=0.03)


def test_shot_noise_is_no_clustering_next_to_the_pixel_size(rng):
    mask = skies.box(0, 10, 60, 40, 64)
    counts = binned(skies.galaxies(mask, 30_000, rng), 64)
    result = wt.measure(wt.Survey(mask).counts(counts), (56, 200, 8), patches=60)
    assert np.abs(result.w / result.error).max() < 3
    np.testing.assert_allclose(
        np.sqrt(np.diag(result.covariance_of("gaussian"))), result.error, rtol=0.3
    )


def test_a_map_in_galactic_coordinates_supports_only_wider_angles(rng):
    mask = skies.box(0, 10, 60, 40, 64)
    sky = {"path": np.zeros(12 * 64**2), "ordering": "nested", "frame": "galactic"}
    sky["path"][mask.pixels] = 1
    counts = sky | {"path": rng.poisson(10 * sky["path"])}
    result = wt.measure(wt.Survey(sky).counts(counts), (56, 448, 6), patches=40)
    assert list(np.isnan(result.w)) == [True] * 4 + [False] * 2
    assert np.nanmax(np.abs(result.w / result.error)) < 3


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda n, f: n / 3.3, "not whole"),
        (lambda n, f: n - n.mean().round() - 1, "negative"),
        (lambda n, f: np.round(n / f.clip(min=0.01)), "Partly masked"),
        (lambda n, f: n * (np.cumsum(n) > n.sum() / 4), "holds none"),
        (lambda n, f: n[::-1], "outside the footprint"),
    ],
)
def test_maps_that_are_not_counts_on_the_mask_are_refused(change, message, rng):
    fraction, mask = np.zeros(12 * 64**2), skies.box(0, 10, 60, 40, 64)
    fraction[mask.pixels] = rng.choice([0.4, 1], len(mask.pixels))
    survey, counts = wt.Survey(fraction, ordering="nested"), rng.poisson(40 * fraction)
    assert len(survey.counts(counts, ordering="nested")) == counts.sum()
    with pytest.raises(wt.InputError, match=message):
        survey.counts(change(counts, fraction), ordering="nested")
