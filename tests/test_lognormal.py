import healpy as hp
import numpy as np
import pytest
import skies

from wtheta.calibration.spectra import PIECES
from wtheta.clustering.bins import Bins
from wtheta.clustering.fields import Correlation
from wtheta.clustering.map_engine import GridEstimator
from wtheta.simulate.lognormal import Fields, Parent, amplified
from wtheta.sky.maps import Footprint, SkyMap
from wtheta.theory import ELL, binned_w

SKY = Footprint(64, np.arange(12 * 64**2), np.ones(12 * 64**2))


def test_gaussian_fields_have_their_spectra(rng):
    ell = np.arange(129)
    spectra = np.array([[2, 0.8], [0.8, 1]])[..., None] / (ell + 10) ** 2
    a, b = (hp.reorder(field, n2r=True) for field in Fields(SKY).gaussian(spectra, rng))
    for measured, wanted in [
        (hp.anafast(a, lmax=128), spectra[0, 0]),
        (hp.anafast(a, b, lmax=128), spectra[0, 1]),
    ]:
        assert np.average(measured / wanted, weights=2 * ell + 1) == pytest.approx(1, abs=0.06)


def test_a_footprint_sees_the_same_field_as_the_full_sky():
    part, spectrum = (
        skies.joined(skies.disc(0, -30, 9, 64), skies.disc(90, 85, 9, 64)),
        np.ones((1, 1, 129)),
    )
    whole, cut = (
        Fields(grid).gaussian(spectrum, np.random.default_rng(0))[0] for grid in (SKY, part)
    )
    np.testing.assert_allclose(cut, whole[part.pixels], atol=1e-2)


def test_galaxies_have_the_input_w(rng):
    footprint, bins = skies.box(0, 0, 80, 40, 256), Bins(60, 200, 3)
    spectrum = 3e-2 * ELL / (ELL + 20) ** 2.3
    fields, sketch = (
        Fields(footprint),
        GridEstimator(footprint, bins, 25),
    )
    densities = [fields.lognormal(spectrum[None, None], rng)[0] for _ in range(10)]
    w = sketch(
        [Correlation.auto(Parent.drawn(footprint, d, 0.01, rng).thinned()) for d in densities]
    )
    assert np.mean([d.values.mean() for d in densities]) == pytest.approx(1, abs=0.03)
    np.testing.assert_allclose(w.mean(axis=0), binned_w(spectrum, bins.edges), rtol=0.1)


def test_thinning_follows_eq_5_3_and_shares_its_draws(rng):
    footprint = skies.box(0, 0, 6, 4, 256)
    parent = Parent.drawn(footprint, SkyMap(256, footprint.pixels, footprint.values), 1, rng)
    selection = skies.blotchy(footprint, rng, 256, 0.03)
    true, biased = parent.thinned(), parent.thinned(amplified(selection, 4))
    assert len(true) == pytest.approx(footprint.area * 3600, rel=0.02)
    excess = (biased.counts(footprint) - true.counts(footprint)) / true.counts(footprint).mean()
    assert np.polyfit(selection.values - 1, excess, 1)[0] == pytest.approx(4, rel=0.05)
    assert (excess * (selection.values - 1) >= 0).all()


@pytest.mark.parametrize(("width", "turns"), [(40, 4), (130, 2), (300, 1)])
def test_mocks_that_share_a_draw_see_other_parts_of_it(width, turns, rng):
    pixels = np.arange(12 * 64**2)
    ra, dec = hp.pix2ang(64, pixels, nest=True, lonlat=True)
    pixels = pixels[(ra < width) & (np.abs(dec + 40) < 25)]
    fields = Fields(SkyMap(64, pixels, np.ones(len(pixels))))
    assert len(fields.turns) == turns
    drawn = [np.log(own.values) for (own,) in fields.lognormals(PIECES.sum(0)[None, None], rng, 4)]
    assert np.abs(np.corrcoef(drawn) - np.eye(4)).max() < 0.2
    np.testing.assert_allclose(np.std(drawn, axis=1), np.std(drawn), rtol=0.12)
