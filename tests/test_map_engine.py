import numpy as np
import pytest
import reference
import skies

from wtheta.clustering.bins import Bins
from wtheta.clustering.fields import Correlation
from wtheta.clustering.map_engine import GridEstimator, measure
from wtheta.clustering.tiles import make_tiles, make_window
from wtheta.errors import InputError
from wtheta.sky.patches import make_patches
from wtheta.sky.pixels import centres, children

# The default 30 bins over 3–300′, cut short to fit small footprints.
NARROW = Bins(3, 3 * 100 ** (12 / 30), 12)


def sigmas_from_exact(correlation, footprint, bins, step, patches=16):
    (result,) = measure([correlation], footprint, make_patches(footprint, patches), bins)
    exact = reference.map_w(correlation, footprint, bins.edges, step)
    return np.abs(result.w - exact) / result.error


@pytest.mark.parametrize(
    ("dec", "count", "clustered"),
    [(-30, 8000, 0.6), (75, 5000, 0), (89.7, 400, 0), (0, 1500, 0.3)],
    ids=["dense across RA 0", "shot noise at high Dec", "sparse on the pole", "like KiDS"],
)
def test_every_bin_is_within_a_tenth_of_sigma(dec, count, clustered, rng):
    footprint = skies.with_holes(skies.disc(0, dec, 0.7, 4096), rng)
    selection = skies.blotchy(footprint, rng)
    galaxies = skies.galaxies(
        footprint, count, rng, selection=selection, clustered=clustered, weighted=True
    )
    assert (
        sigmas_from_exact(Correlation.auto(galaxies, selection), footprint, NARROW, 0.12).max()
        < 0.1
    )


@pytest.mark.parametrize("dec", [0, -41.8, 60, 79, 90])
def test_a_coarse_masks_fine_pixels_are_placed_at_their_centres(dec):
    patches = make_patches(skies.disc(0, dec, 2, 256), 4).by_cell
    for tile in make_tiles(patches, 100):
        window = make_window(tile, patches, patches.xyz, 0.7, (10, 10))
        cells, nside = patches.pixels[tile.cells], patches.nside
        exact = window.locate(centres(8192, children(cells, nside, 8192)))
        assert np.abs(window.cover(cells, nside, 8192, np.ones_like(cells)) - exact).max() < 0.1


def test_cross_correlation_with_two_selections(rng):
    footprint = skies.with_holes(skies.disc(0, 50, 0.7, 4096), rng)
    hosts = skies.scatter(footprint, 30, rng)
    selections = skies.blotchy(footprint, rng), skies.blotchy(footprint, rng, 1024)
    a, b = (
        skies.galaxies(footprint, n, rng, selection=s, clustered=0.5, weighted=True, hosts=hosts)
        for n, s in zip((5000, 1000), selections, strict=True)
    )
    assert sigmas_from_exact(Correlation(a, b, *selections), footprint, NARROW, 0.12).max() < 0.1


@pytest.mark.parametrize(
    ("footprint", "bins", "step", "clustered"),
    [
        (skies.box(0, -30, 18, 5, 512), Bins(100, 300, 7), 0.8, 0),
        (skies.box(0, 60, 40, 10, 256), Bins(300, 1000, 4), 1.6, 0.5),
    ],
    ids=["a stripe in shot noise", "wide angles"],
)
def test_big_patches_keep_the_curvature_of_the_sphere(footprint, bins, step, clustered, rng):
    galaxies = skies.galaxies(footprint, 10_000, rng, clustered=clustered)
    assert sigmas_from_exact(Correlation.auto(galaxies), footprint, bins, step, 8).max() < 0.1


def test_jackknife_matches_deleting_each_patch(rng):
    footprint = skies.with_holes(skies.disc(0, -30, 0.7, 4096), rng)
    selection, patches, bins = (
        skies.blotchy(footprint, rng),
        make_patches(footprint, 6),
        Bins(3, 20, 5),
    )
    galaxies = skies.galaxies(
        footprint, 3000, rng, selection=selection, clustered=0.4, weighted=True
    )
    correlation = Correlation.auto(galaxies, selection)
    (result,) = measure([correlation], footprint, patches, bins, jackknife="delete_one")
    deleted = [
        reference.map_w(
            correlation,
            footprint,
            bins.edges,
            0.2,
            lambda x, p=p: reference.lookup(patches, x) != p,
        )
        for p in range(6)
    ]
    np.testing.assert_allclose(result.error, np.std(deleted, axis=0) * np.sqrt(5), rtol=0.05)


@pytest.fixture
def field(rng):
    footprint = skies.with_holes(skies.box(0, 10, 4, 3), rng)
    return (
        footprint,
        make_patches(footprint, 10),
        skies.galaxies(footprint, 20_000, rng, clustered=0.5),
    )


def test_threads_and_company_change_nothing(field):
    footprint, patches, galaxies = field
    whole, half = Correlation.auto(galaxies), Correlation.auto(galaxies[galaxies.points % 2 == 0])
    (alone,) = measure([whole], footprint, patches, Bins(5, 60, 8))
    _, together = measure([half, whole], footprint, patches, Bins(5, 60, 8), threads=3)
    np.testing.assert_array_equal(alone.resamplings, together.resamplings)


def test_a_sample_crossed_with_its_own_copy_has_no_self_pairs(field):
    footprint, patches, galaxies = field
    copy = galaxies[np.ones(len(galaxies), bool)]
    auto, cross = measure(
        [Correlation.auto(galaxies), Correlation(galaxies, copy)],
        footprint,
        patches,
        Bins(5, 60, 8),
    )
    assert np.abs((auto.w - cross.w) / auto.error).max() < 0.1


def test_sketch_follows_the_full_measurement(field, rng):
    footprint, patches, galaxies = field
    bins, correlations = (
        Bins(7, 100, 8),
        [Correlation.auto(galaxies, skies.blotchy(footprint, rng))],
    )
    (full,) = measure(correlations, footprint, patches, bins)
    (sketch,) = GridEstimator(footprint, bins, 3)(correlations)
    assert np.abs((sketch - full.w) / full.error).max() < 0.3


@pytest.mark.parametrize(
    ("bins", "message"),
    [
        (Bins(0.001, 10, 1), "smallest angle"),
        (Bins(10, 3000, 5), "stops at"),
        (Bins(10, 900, 9), "Almost no"),
    ],
)
def test_binnings_that_cannot_be_served_are_refused(field, bins, message):
    footprint, patches, galaxies = field
    with pytest.raises(InputError, match=message):
        measure([Correlation.auto(galaxies)], footprint, patches, bins)
