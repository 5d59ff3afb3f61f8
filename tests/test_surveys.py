"""Samples of several surveys, and bins of any shape."""

import numpy as np
import pytest
import reference
import skies

import wtheta as wt
from wtheta.clustering.fields import Correlation
from wtheta.selection.methods import BaseRecipe
from wtheta.sky.maps import Selection

NARROW = wt.Bins(3, 19, 8)


class Known(wt.Method):
    def select(self, sample, **_):
        raise NotImplementedError


@pytest.fixture(scope="module")
def two():
    """Two discs that share half of their sky, with their own holes, selections and weights."""
    rng = np.random.default_rng(3)
    masks = [skies.with_holes(skies.disc(ra, 50, 0.7, 4096), rng) for ra in (359.6, 0.4)]
    whole = skies.joined(*masks)
    hosts, galaxies, corrections, products = skies.scatter(whole, 40, rng), {}, [], []
    for name, mask, count, nside in zip("ab", masks, (5000, 1500), (512, 1024), strict=True):
        selection = skies.blotchy(mask, rng, nside)
        points = skies.galaxies(
            mask, count, rng, selection=selection, clustered=0.4, weighted=True, hosts=hosts
        )
        galaxies[name] = wt.Galaxies(wt.Survey(mask), name, points)
        method = Known(BaseRecipe([]), mask, None)
        corrections.append(wt.Correction(method, {name: galaxies[name]}, {name: selection}))
        product = mask.at(whole.pixels, 4096) * selection.at(whole.pixels, 4096)
        products.append(Selection(4096, whole.pixels, product))
    return galaxies, corrections, whole, products


@pytest.mark.parametrize(
    "bins",
    [NARROW, wt.Bins.linear(3, 21, 9), wt.Bins.from_edges([3, 3.5, 9, 10, 10.4, 22])],
    ids=["logarithmic", "linear", "uneven"],
)
def test_two_masks_and_selections_give_exact_counts(two, bins):
    galaxies, corrections, whole, products = two
    found = wt.correlate(galaxies, bins, cross=[("a", "b")], correction=corrections, patches=16)
    fields = {name: (g.sample, p) for (name, g), p in zip(galaxies.items(), products, strict=True)}
    for (a, b), m in found.items():
        correlation = Correlation(fields[a][0], fields[b][0], fields[a][1], fields[b][1])
        exact = reference.map_w(correlation, whole, bins.edges, 0.12)
        assert np.abs((m.w - exact) / m.error).max() < 0.1
    assert found["a", "b"].w[0] > found["a", "b"].error[0]


def test_a_mask_with_a_catalogue_of_randoms(two, rng):
    galaxies, _, whole, _ = two
    a, b = galaxies.values()
    randoms = skies.galaxies(b.survey.footprint, 30_000, rng)
    other = wt.Galaxies(wt.Survey(randoms=skies.table(randoms)), "b", b.sample, randoms)
    found = wt.correlate([a, other], NARROW, cross=[("b", "a")], patches=16)["b", "a"]
    masks = [
        Selection(4096, whole.pixels, g.survey.footprint.at(whole.pixels, 4096)) for g in (a, b)
    ]
    data, chance = (
        reference.map_w(Correlation(a.sample, points, *masks), whole, NARROW.edges, 0.12)
        for points in (b.sample, randoms)
    )
    assert np.abs((found.w - (data - chance)) / found.error).max() < 0.1


def test_surveys_that_share_no_sky_have_no_cross_correlation(rng):
    masks = [skies.disc(ra, 0, 2, 256) for ra in (0, 90)]
    samples = {
        str(k): wt.Survey(mask).sample(skies.table(skies.galaxies(mask, 3000, rng)))
        for k, mask in enumerate(masks)
    }
    with pytest.raises(wt.InputError, match="share no sky"):
        wt.measure(samples, (10, 60, 3), cross=[("0", "1")], patches=12)
    result = wt.measure(samples, (10, 60, 3), patches=12)
    assert [m.patches for m in result.measurements.values()] == [6, 6]
    assert np.abs(result.covariance_of("gaussian")[:3, 3:]).max() < 1e-6 * result.error.min() ** 2


@pytest.mark.parametrize("traced", [True, False], ids=["both corrected", "one corrected"])
def test_a_shared_systematic_leaves_the_cross_correlation(traced, rng, tmp_path):
    masks, samples = [skies.box(ra, -30, 8, 6, 256) for ra in (30, 33)], {}
    for name, mask in zip(("lens", "qso"), masks, strict=True):
        _, y, z = skies.centres(mask).T
        depth = Selection.normalised(mask, 1 + 0.4 * np.sin(150 * y) * np.cos(110 * z))
        tracers = {"depth": depth} if traced or name == "lens" else None
        points = skies.galaxies(mask, 15_000, rng, selection=depth)
        survey = wt.Survey(mask, tracers=tracers, tracer_nside=256)
        samples[name] = survey.sample(skies.table(points))
    result = wt.measure(samples, (15, 60, 3), cross=[("lens", "qso")], mocks=20, patches=16)

    cross = result["qso", "lens"]
    assert cross.w_uniform[0] > 6 * cross.error[0]
    assert np.abs(cross.w / cross.error).max() < 3
    assert (cross.w != cross.w_uncalibrated).all()
    assert len(result.assessment) == 2 + traced
    assert ("no correction, for qso" in repr(result.verdict)) != traced
    assert result["lens"].correction.galaxies.keys() == {"lens"}
    result.save(tmp_path / "w.fits")
    np.testing.assert_allclose(wt.Result.load(tmp_path / "w.fits").covariance, result.covariance)


@pytest.mark.parametrize("counter", ["exact", "treecorr"])
def test_uneven_bins_with_randoms(counter, rng):
    mask, bins = skies.disc(10, 10, 1, 1024), wt.Bins.from_edges([1, 2, 7, 8, 30])
    points = skies.galaxies(mask, 1000, rng, clustered=0.4), skies.galaxies(mask, 8000, rng)
    galaxies = wt.Survey(randoms=skies.table(points[1])).sample(skies.table(points[0]))
    exact = reference.points_w(*((s.xyz, s.weights) for s in points), bins.edges)
    result = wt.measure(galaxies, bins, patches=4, counter=counter)
    np.testing.assert_allclose(result.w, exact, atol=1e-6)


@pytest.mark.parametrize("edges", [[5], [1, 3, 3], [9, 2], [0, 1], [1, np.nan]])
def test_edges_must_increase_from_above_zero(edges):
    with pytest.raises(wt.InputError, match=r"edges|0 < minimum"):
        wt.Bins.from_edges(edges)


def test_a_method_is_not_lent_to_another_sky(rng):
    surveys = [
        wt.Survey(mask, tracers={"depth": skies.blotchy(mask, rng, 128)}, tracer_nside=128)
        for mask in (skies.disc(0, 0, 4, 128), skies.disc(3, 0, 4, 128))
    ]
    galaxies = surveys[1].sample(skies.table(skies.galaxies(surveys[1].footprint, 3000, rng)))
    with pytest.raises(wt.InputError, match="trained on another sky"):
        wt.correct(galaxies, wt.train(surveys[0]))
