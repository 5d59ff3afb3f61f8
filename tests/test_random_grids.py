"""Catalogues of random points on the grids, against every pair counted."""

import numpy as np
import pytest
import reference
import skies

import wtheta as wt
from wtheta.clustering import survey
from wtheta.clustering.pairs import PairCounter


@pytest.fixture
def on_grids(monkeypatch):
    """Even for small catalogues. It lists the largest angle of each exact count of randoms."""
    counted, count = [], PairCounter.count

    def spy(self, first, second, edges=slice(None)):
        counted.append((min(len(first), len(second)), self.edges[edges][-1]))
        return count(self, first, second, edges)

    monkeypatch.setattr(survey, "QUICK", 0)
    monkeypatch.setattr(PairCounter, "count", spy)
    return counted


def catalogues(rng, dec, clustered, factor, count=6000):
    footprint = skies.with_holes(skies.box(0, dec, 3, 2, 4096), rng)
    options = {"selection": skies.blotchy(footprint, rng), "weighted": True}
    galaxies = skies.galaxies(footprint, count, rng, clustered=clustered, **options)
    return galaxies, skies.galaxies(footprint, factor * count, rng, **options)


@pytest.mark.parametrize(
    ("dec", "clustered", "factor", "theta"),
    [(-30, 0.6, 10, (2, 50, 12)), (70, 0, 10, (0.05, 30, 14)), (0, 0.3, 2, (3, 60, 5))],
    ids=["clustered", "shot noise from 3 arcsec", "few randoms"],
)
def test_every_bin_is_within_a_tenth_of_sigma(on_grids, rng, dec, clustered, factor, theta):
    d, r = catalogues(rng, dec, clustered, factor)
    galaxies = wt.Survey(randoms=skies.table(r)).sample(skies.table(d), weight="w")
    result = wt.measure(galaxies, theta, patches=12)
    assert all(largest < theta[1] for size, largest in on_grids if size == len(r))

    slow = reference.points_w((d.xyz, d.weights), (r.xyz, r.weights), result.bins.edges)
    assert np.abs((result.w - slow) / result.error).max() < 0.1

    exact = wt.measure(galaxies, theta, patches=12, counter="exact")
    assert on_grids[-1] == (len(r), pytest.approx(theta[1]))
    # Randoms are kept to 0.4 milliarcseconds, so a few pairs change bins.
    assert np.abs((exact.w - slow) / exact.error).max() < 0.01
    # On grids a patch is made of whole cells, so its noise differs a little.
    assert np.mean(result.error / exact.error) == pytest.approx(1, abs=0.05)


def test_samples_that_share_galaxies_and_randoms(on_grids, rng):
    d, r = catalogues(rng, 20, 0.5, 10)
    sky = wt.Survey(randoms=skies.table(r, z=rng.random(len(r))))
    table = skies.table(d, z=rng.random(len(d)))
    samples = {n: sky.sample(table, cut=cut) for n, cut in (("a", "z < 0.7"), ("b", "z > 0.4"))}
    one, two, exact = (
        wt.correlate(samples, (2, 40, 8), cross=[("a", "b")], patches=10, **options)["a", "b"]
        for options in ({"threads": 1}, {"threads": 2}, {"counter": "exact"})
    )
    np.testing.assert_array_equal(one.resamplings, two.resamplings)
    assert 0 < np.abs((one.w - exact.w) / exact.error).max() < 0.1
