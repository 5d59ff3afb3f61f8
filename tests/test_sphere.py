"""Large angles on a wide sky by harmonics, against quadrature and against tiles."""

import numpy as np
import pytest
import reference
import skies

from wtheta.clustering import ladder
from wtheta.clustering.bins import Bins
from wtheta.clustering.fields import Correlation
from wtheta.clustering.map_engine import measure
from wtheta.clustering.sphere import Sphere
from wtheta.sky.maps import Footprint
from wtheta.sky.patches import make_patches

BINS = Bins(200, 1100, 5)


@pytest.fixture(autouse=True)
def small(monkeypatch):
    monkeypatch.setattr(ladder, "MAX_SPHERE_NSIDE", 1024)


def by(monkeypatch, cost, *arguments, **options):
    monkeypatch.setattr(ladder, "SECONDS_A_MODE", cost)
    return measure(*arguments, **options)[0]


@pytest.mark.parametrize("kind", ["auto", "cross", "randoms"])
def test_every_bin_is_within_a_tenth_of_sigma(kind, rng, monkeypatch):
    whole = skies.disc(10, 75, 28, 32)
    kept = rng.random(len(whole.pixels)) < 0.85
    footprint = Footprint(32, whole.pixels[kept], whole.values[kept]).resampled(64)
    selection, patches = skies.blotchy(footprint, rng, 64), make_patches(footprint, 8)
    first, second = (
        skies.galaxies(footprint, count, rng, selection=selection, weighted=True)
        for count in (9000, 20_000)
    )
    c = Correlation.auto(first, second if kind == "randoms" else selection)
    if kind == "cross":
        c = Correlation(first, second, selection, None)
    result = by(monkeypatch, 0, [c], footprint, patches, BINS)
    assert isinstance(ladder.grids_for((128, 0, 5), footprint, patches.by_cell, BINS), Sphere)

    if kind == "randoms":
        exact = reference.points_w(*((s.xyz, s.weights) for s in (first, second)), BINS.edges)
    else:
        exact = reference.map_w(c, footprint, BINS.edges, 5)
    assert np.abs((result.w - exact) / result.error).max() < 0.1
    tiled = by(monkeypatch, np.inf, [c], footprint, patches, BINS)
    np.testing.assert_allclose(result.error, tiled.error, rtol=0.06)


def test_threads_change_nothing(rng, monkeypatch):
    footprint = skies.disc(0, -30, 25, 64)
    sky = [Correlation.auto(skies.galaxies(footprint, 3000, rng))], footprint
    one, two = (
        by(monkeypatch, 0, *sky, make_patches(footprint, 5), BINS, threads=n) for n in (1, 2)
    )
    np.testing.assert_array_equal(one.resamplings, two.resamplings)
