"""The analytic covariance, and the files that hand it on."""

from itertools import pairwise

import numpy as np
import pytest
import sacc
import skies
import twopoint
from scipy.spatial.distance import cdist

import wtheta as wt
from wtheta import theory
from wtheta.clustering.estimator import Measurement
from wtheta.covariance.analytic import Analytic, Kinship
from wtheta.covariance.joint import with_excess
from wtheta.simulate.lognormal import Fields
from wtheta.sky.maps import Footprint
from wtheta.sky.pixels import ARCMIN, pixel_area
from wtheta.sky.redshifts import Redshifts

BINS = wt.Bins(60, 240, 3)
NZ = Redshifts(np.linspace(0.3, 0.5, 21), np.ones(21))


def by_brute_force(masks, spectrum, correlation, density, pairs):
    """Wick's theorem for the estimator as a matrix between all pixels; also its mean and pairs."""
    xyz = np.vstack([skies.centres(mask) for mask in masks.values()])
    owner = np.repeat(list(masks), [len(mask.pixels) for mask in masks.values()])
    apart = 2 * np.arcsin(cdist(xyz, xyz) / 2) / ARCMIN
    edges = np.geomspace(1, 4000, 90)
    w = np.interp(apart, np.sqrt(edges[1:] * edges[:-1]), theory.binned_w(spectrum, edges))
    same = owner[:, None] == owner
    field = w * np.where(same, 1, correlation) + np.eye(len(w)) / (density * pixel_area(128))
    without_mean = np.eye(len(w)) - same / same.sum(axis=1)
    field = (without_mean @ field @ without_mean).astype(np.float32)
    products, shares = [], []
    for a, b in pairs:
        for low, high in zip(BINS.edges, BINS.edges[1:], strict=False):
            ring = np.outer(owner == a, owner == b) & (apart >= low) & (apart < high)
            shares.append(ring.sum() / np.sum(owner == a) / np.sum(owner == b))
            products.append(((ring / 2 + ring.T / 2) / ring.sum()).astype(np.float32) @ field)
    covariance = 2 * np.array([[np.sum(p * q.T) for p in products] for q in products])
    return covariance, np.array([np.trace(p) for p in products]), np.array(shares)


@pytest.mark.parametrize("density", [1, 0.01], ids=["dense", "sparse"])
@pytest.mark.parametrize("shape", ["square", "stripe", "holes"])
def test_it_matches_wicks_theorem_on_two_masks(shape, density, rng):
    size, masks = (40, 5) if shape == "stripe" else (14, 14), {}
    for name, ra in zip("ab", (0, 5), strict=True):
        pixels = skies.box(ra, 0, *size, 128).pixels
        if shape == "holes":
            pixels = pixels[rng.random(12 * 64**2)[pixels // 4] > 0.2]
        masks[name] = Footprint(128, pixels, np.ones(len(pixels)))
    # Smoothed, so that the pixels of the reference resolve it.
    spectrum = (
        3 * theory.matter_spectra(theory.J21, [NZ])[0, 0] * np.exp(-((theory.ELL / 250) ** 2))
    )
    pairs = [("a", "a"), ("b", "b"), ("a", "b")]
    exact, w, shares = by_brute_force(masks, spectrum, 0.6, density, pairs)

    parts = zip(pairs, *(np.split(x, 3) for x in (w, np.diag(exact), shares)), strict=True)
    measured = {p: Measurement(BINS, w, np.array([w, w]), np.diag(v), s) for p, w, v, s in parts}
    noise = np.diag([1 / (density * mask.area * 3600) for mask in masks.values()])
    kinship = Kinship(list(masks), noise, np.array([[1, 0.6], [0.6, 1]]))
    model = Analytic(
        {n: measured[n, n] for n in masks}, masks, {}, kinship, dict.fromkeys(masks, NZ)
    )
    model.spectra = dict.fromkeys(masks, spectrum)
    ours = model.covariance(measured)
    errors = [np.sqrt(np.diag(c)) for c in (ours, exact)]
    np.testing.assert_allclose(errors[0][:6], errors[1][:6], rtol=0.04)
    np.testing.assert_allclose(errors[0][6:], errors[1][6:], rtol=0.15)
    np.testing.assert_allclose(
        ours / np.outer(errors[0], errors[0]), exact / np.outer(errors[1], errors[1]), atol=0.15
    )


def test_the_hybrid_covers_the_scatter_of_clumps_and_the_gaussian_does_not():
    mask, bins = skies.box(0, 0, 6, 6, 256), (2, 20, 8)

    def survey(seed):
        points = skies.galaxies(mask, 3000, np.random.default_rng(seed), clustered=0.6)
        return wt.measure(wt.Survey(mask).sample(skies.table(points)), bins, patches=16, accuracy=1)

    results = [survey(seed) for seed in range(30)]
    scatter = np.std([result.w for result in results], axis=0, ddof=1)
    gaussian, hybrid = (
        np.sqrt(np.mean([np.diag(r.covariance_of(kind)) for r in results[:8]], axis=0)) / scatter
        for kind in ("gaussian", "hybrid")
    )
    assert results[0].covariance_kind == "hybrid"
    assert gaussian[:3].mean() < 0.85 < hybrid[:3].mean() < 1.15


@pytest.fixture(scope="module")
def result():
    rng, mask = np.random.default_rng(2), skies.box(0, 0, 8, 8, 256)
    points = skies.galaxies(mask, 12_000, rng, clustered=0.2)
    table = skies.table(points, z=rng.uniform(0.2, 0.8, len(points)))
    cuts = {"far": "z >= 0.5", "near": "z < 0.5", "all": None}
    survey = wt.Survey(mask)
    samples = {name: survey.sample(table, cut=cut, redshift="z") for name, cut in cuts.items()}
    return wt.measure(samples, (5, 60, 6), cross=[("near", "far"), ("far", "near")], patches=12)


def test_it_can_be_inverted_and_knows_of_shared_galaxies(result):
    assert len(result.w) == 24
    assert np.linalg.matrix_rank(result.covariance_of("jackknife")) < 24
    errors = np.sqrt(np.diag(result.covariance))
    coefficients = result.covariance / np.outer(errors, errors)
    assert np.linalg.eigvalsh(coefficients).min() > 0
    # Half of the galaxies have twice the shot noise in w, and share all that of the whole.
    analytic = result.covariance_of("lognormal")
    assert analytic[0, 12] / np.sqrt(analytic[0, 0] * analytic[12, 12]) == pytest.approx(0.5, 0.05)
    assert result.covariance[0, 12] >= analytic[0, 12]
    np.testing.assert_allclose(
        result["near", "far"].covariance, result.covariance[18:, 18:], rtol=0.02, atol=1e-8
    )


def test_an_equal_excess_keeps_the_correlation_of_two_samples():
    analytic, w = np.kron([[4, 1], [1, 1]], np.eye(3)), np.zeros(3)
    measured = [Measurement(BINS, w, np.array([w, w]), 3 * v * np.eye(3)) for v in (4, 1)]
    hybrid = with_excess(analytic, measured)
    np.testing.assert_allclose(hybrid[analytic > 0], 3 * analytic[analytic > 0])


def test_sacc_returns_what_was_written(result, tmp_path):
    result.save(tmp_path / "w.sacc")
    data = sacc.Sacc.load_fits(str(tmp_path / "w.sacc"))
    for pair in result.measurements:
        theta, w, covariance = data.get_theta_xi("galaxy_density_xi", *pair, return_cov=True)
        rows = data.indices("galaxy_density_xi", pair)
        np.testing.assert_array_equal([theta, w], [result.theta[rows], result[pair].w])
        np.testing.assert_array_equal(covariance, result.covariance[np.ix_(rows, rows)])
    np.testing.assert_array_equal(data.covariance.dense, result.covariance)
    assert data.metadata["covariance"].startswith("hybrid")
    near = data.tracers["near"]
    assert np.average(near.z, weights=near.nz) == pytest.approx(0.35, abs=0.005)


def test_the_reader_of_cosmosis_returns_what_was_written(result, tmp_path):
    result.save(tmp_path / "w.2pt.fits")
    data = twopoint.TwoPointFile.from_fits(str(tmp_path / "w.2pt.fits"))
    spectrum, kernel = data.get_spectrum("wtheta"), data.get_kernel("nz_lens")
    assert spectrum.angle_unit == "arcmin"
    assert spectrum.type1 == spectrum.type2 == twopoint.Types.galaxy_position_real
    for numbers, pair in zip([(1, 1), (2, 2), (3, 3), (1, 2)], result.measurements, strict=True):
        np.testing.assert_array_equal(
            spectrum.get_pair(*numbers), [result[pair].theta, result[pair].w]
        )
    np.testing.assert_array_equal(spectrum.angle_min[:6], result.bins.edges[:-1])
    np.testing.assert_array_equal(data.covmat, result.covariance)
    means = [np.average(kernel.z, weights=nz) for nz in kernel.nzs]
    np.testing.assert_allclose(means, [nz.mean for nz in result.nz.values()], atol=1e-4)


def test_the_lognormal_terms_cover_the_scatter_of_lognormal_maps(rng):
    mask, bins = skies.box(0, 0, 30, 30, 128), wt.Bins(90, 180, 2)
    spectra = 25 * theory.matter_spectra(theory.J21, [NZ]) * np.exp(-((theory.ELL / 120) ** 2))
    fields = Fields(mask)
    maps = np.array([fields.lognormal(spectra, rng)[0].values for _ in range(1500)])
    contrast = maps / maps.mean(axis=1, keepdims=True) - 1
    apart = 2 * np.arcsin(cdist(mask.xyz, mask.xyz) / 2) / ARCMIN
    rings = [(apart >= low) & (apart < high) for low, high in pairwise(bins.edges)]
    w = np.array(
        [np.sum(contrast @ r.astype(np.float32) * contrast, axis=1) / r.sum() for r in rings]
    )

    mean, share = w.mean(axis=1), np.mean(rings, axis=(1, 2))
    measured = Measurement(bins, mean, np.array([mean, mean]), np.cov(w), share)
    kinship = Kinship(["a"], np.zeros((1, 1)), np.eye(1))
    model = Analytic({"a": measured}, {"a": mask}, {}, kinship, {"a": NZ})
    model.spectra = {"a": spectra[0, 0] * np.interp(theory.ELL, np.arange(257), theory.taper(256))}
    gaussian, lognormal = (
        np.sqrt(np.diag(model.covariance({("a", "a"): measured}, lognormal=kind))) / w.std(axis=1)
        for kind in (False, True)
    )
    assert gaussian[0] < 0.92
    np.testing.assert_allclose(lognormal, 1, atol=0.08)
