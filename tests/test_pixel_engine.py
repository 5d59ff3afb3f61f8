"""The mocks' estimator, against pairs of finer pixels and against the full measurement."""

import numpy as np
import pytest
import reference
import skies

from wtheta.calibration.spectra import PIECES
from wtheta.clustering.bins import Bins
from wtheta.clustering.fields import Correlation
from wtheta.clustering.map_engine import measure
from wtheta.clustering.pixel_engine import PixelEstimator
from wtheta.simulate.lognormal import Fields
from wtheta.sky.counts import Counts
from wtheta.sky.maps import SkyMap
from wtheta.sky.patches import make_patches


@pytest.mark.parametrize(
    ("footprint", "nside", "bins"),
    [
        (skies.box(0, -40, 6, 4, 512), 512, Bins(14, 140, 6)),
        (skies.disc(0, 80, 22, 64), 128, Bins(120, 1200, 6)),
    ],
    ids=["tiles", "harmonics"],
)
def test_a_pattern_has_the_w_of_its_pixels(footprint, nside, bins, rng):
    grid, fine = footprint.resampled(nside), footprint.resampled(2 * nside)
    (field,) = Fields(grid).lognormal(PIECES.sum(axis=0)[None, None], rng)
    galaxies = Counts.drawn(SkyMap(nside, grid.pixels, 1e6 * field.values), footprint, rng)
    (w,) = PixelEstimator(footprint, bins, nside)([Correlation.auto(galaxies)])

    xyz = skies.centres(fine)
    delta, ones = reference.lookup(field, xyz) / field.values.mean() - 1, np.ones(len(xyz))
    slow = np.divide(*(reference.pair_counts(xyz, a, xyz, a, bins.edges) for a in (delta, ones)))
    # The first bin is four pixels out, where a pixel's worth of smoothing still shows.
    assert w[0] == pytest.approx(slow[0], rel=0.12)
    np.testing.assert_allclose(w[1:], slow[1:], atol=0.04 * slow[0])


@pytest.mark.parametrize("apply", ["randoms", "weights"])
def test_what_a_correction_changes_is_as_in_the_full_measurement(apply, rng):
    footprint, bins = skies.with_holes(skies.box(0, 10, 10, 6), rng), Bins(4, 150, 10)
    selection = skies.blotchy(footprint, rng, scatter=0.05)
    galaxies = skies.galaxies(footprint, 40_000, rng, selection=selection, clustered=0.5)
    corrected = Correlation.auto(galaxies, selection)
    if apply == "weights":
        corrected = Correlation.auto(galaxies.weighted(selection.weights(galaxies.points)))
    both = [Correlation.auto(galaxies), corrected]
    before, after = measure(both, footprint, make_patches(footprint, 20), bins)
    quick = np.subtract(*PixelEstimator(footprint, bins, 1024)(both))
    assert np.abs((before.w - after.w) / after.error).max() > 1
    assert np.sqrt(np.mean(((quick - (before.w - after.w)) / after.error) ** 2)) < 0.1


def test_shot_noise_is_no_clustering_even_within_a_pixel(rng):
    footprint, bins = skies.box(0, 0, 20, 10, 256), Bins(1, 200, 8)
    estimator, grid = PixelEstimator(footprint, bins, 256), footprint.resampled(256)
    sparse = SkyMap(256, grid.pixels, np.full(len(grid.pixels), 0.5))
    w = estimator([Correlation.auto(Counts.drawn(sparse, footprint, rng)) for _ in range(60)])
    assert np.abs(w.mean(axis=0) / w.std(axis=0) * np.sqrt(len(w))).max() < 3.5
