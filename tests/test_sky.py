import numpy as np
import pytest
import skies
from hypothesis import given
from hypothesis import strategies as st

from wtheta.errors import InputError
from wtheta.sky import tracers
from wtheta.sky.coverage import footprint_of, on_footprint
from wtheta.sky.cuts import passes
from wtheta.sky.maps import Footprint, Selection, SkyMap
from wtheta.sky.patches import make_patches
from wtheta.sky.pieces import fields_of
from wtheta.sky.pixels import find
from wtheta.sky.sample import Sample
from wtheta.sky.voids import check_filled


@given(st.sets(st.integers(0, 200), min_size=1), st.lists(st.integers(-1, 210)), st.booleans())
def test_find_agrees_with_a_dictionary(pixels, wanted, in_order):
    pixels, wanted = sorted(pixels), sorted(wanted) if in_order else wanted
    places = {pixel: place for place, pixel in enumerate(pixels)}
    assert find(np.array(pixels), np.array(wanted, int)).tolist() == [
        places.get(w, -1) for w in wanted
    ]


@given(st.sampled_from([16, 128, 512, 2048]))
def test_resampling_keeps_the_area(nside):
    footprint = skies.with_holes(skies.disc(0, 40, 1, 1024), np.random.default_rng(0))
    assert footprint.resampled(nside).area == pytest.approx(footprint.area)


@given(st.integers(8, 100), st.floats(4, 20))
def test_patches_on_two_stripes_are_even_and_contiguous(count, width):
    footprint = skies.joined(skies.box(0, -30, 20, 5, 256), skies.box(180, 0, width, 5, 256))
    patches = make_patches(footprint, count)
    areas = np.bincount(patches.values, footprint.resampled(patches.nside).values)
    assert len(areas) == count
    # Each stripe holds a whole number of patches.
    quota = count * width / (width + 20 * np.cos(np.radians(30)))
    assert np.abs(areas / areas.mean() - 1).max() < 0.06 + 0.5 / min(quota, count - quota)
    cells = (patches.pixels[patches.values == p] for p in range(count))
    pieces = [fields_of(SkyMap(patches.nside, c, c)).max() + 1 for c in cells]
    assert set(pieces) == {1}


def test_ra_360_is_ra_0():
    sample = Sample.from_angles(np.array([360.0, 0, -0.5, 359.5]), np.full(4, 10.3))
    assert len(np.unique(sample.points >> 8)) == 2


COLUMNS = {
    "Z": np.array([0.1, 0.2, 0.3, np.nan]),
    "mask": np.array([0, 4, 2, 0]),
    "f": np.array(list("aabb")),
}


@pytest.mark.parametrize(
    ("cut", "expected"),
    [
        ("0.1 < z <= 0.3", [0, 1, 1, 0]),
        ("MASK & 28668 == 0 and not z > 0.2", [1, 0, 0, 0]),
        ("f == 'a' or abs(z - 0.3) < 1e-3", [1, 1, 1, 0]),
    ],
)
def test_cuts(cut, expected):
    assert passes(cut, COLUMNS).tolist() == [bool(e) for e in expected]


@pytest.mark.parametrize("cut", ["z +", "z", "zz > 0", "z.sum() > 0", "open('x') == 0", "z[0] > 0"])
def test_what_is_not_a_cut_is_refused(cut):
    with pytest.raises(InputError):
        passes(cut, COLUMNS)


def test_a_fine_map_is_averaged_over_unmasked_area_only(rng):
    whole = skies.disc(0, 0, 1)
    footprint = skies.with_holes(whole, rng)
    values = np.where(np.isin(whole.pixels, footprint.pixels), 2.0, 1000)
    np.testing.assert_allclose(
        tracers.from_map(SkyMap(2048, whole.pixels, values), footprint, 256, "t"), 2
    )


def test_columns_become_pixel_means_and_gaps_take_their_neighbours(rng):
    grid = skies.disc(0, 0, 1, 512)
    objects = skies.galaxies(grid, 500, rng)
    dec = objects.angles[1]
    result = tracers.from_sums(
        [tracers.pixel_sums(objects.points, np.array([np.where(dec > 0.9, np.nan, dec)]), 512)],
        grid,
        ["dec"],
    )
    assert np.abs(result["dec"] - np.degrees(skies.centres(grid)[:, 2])).max() < 0.3


def test_a_tracer_that_misses_the_footprint_is_refused():
    half = skies.box(2, 0, 4, 2, 256)
    with pytest.raises(InputError, match="`dust` has no value"):
        tracers.from_map(half, skies.box(0, 0, 8, 2, 256), 256, "dust")


def test_galaxies_and_footprint_must_describe_the_same_sky(rng):
    footprint = skies.box(0, 0, 8, 4, 256)
    with pytest.raises(InputError, match="outside the footprint"):
        on_footprint(skies.galaxies(skies.box(5, 0, 8, 4, 256), 1000, rng), footprint, "cat")
    with pytest.raises(InputError, match="holds none"):
        check_filled(skies.galaxies(skies.box(2, 0, 4, 4, 256), 20_000, rng), footprint, "cat")
    check_filled(skies.galaxies(footprint, 300, rng, clustered=0.9), footprint, "cat")


def test_randoms_give_about_the_right_area(rng):
    footprint = skies.box(0, 0, 8, 4, 512)
    assert footprint_of(skies.galaxies(footprint, 200_000, rng)).area == pytest.approx(
        footprint.area, rel=0.25
    )


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Sample.from_angles([1, np.nan], [1, 2]), "positions are NaN"),
        (lambda: Sample.from_angles([1, 2], [1, 91]), "beyond"),
        (lambda: Sample.from_angles([1, 2], [1, 2], [1, -1]), "weights are negative"),
        (lambda: Sample.from_angles([1, 2], [1, 2], columns={"z": [1]}), "one length"),
        (lambda: Footprint(64, np.array([5, 3]), np.ones(2)), "sorted"),
        (lambda: Footprint(1, np.array([3, 12]), np.ones(2)), "pixel numbers"),
        (lambda: Footprint(60, np.array([3, 5]), np.ones(2)), "power of two"),
        (lambda: Selection(64, np.array([3, 5]), np.array([1, np.nan])), "NaN values"),
    ],
)
def test_values_check_what_they_are_made_from(make, message):
    with pytest.raises(InputError, match=message):
        make()


@given(st.integers(0, 2**32), st.integers(0, 300), st.sampled_from([0, 2, 7, 12]))
def test_rows_are_in_the_order_of_a_stable_sort(seed, count, digits):
    ra, dec = np.random.default_rng(seed).normal(10, 10.0 ** (1 - digits), (2, count)).round(digits)
    sample = Sample.from_angles(ra, dec, columns={"row": np.arange(count)})
    rows = sample.columns["row"]
    np.testing.assert_array_equal(np.lexsort((rows, sample.points)), np.arange(count))
    np.testing.assert_allclose(sample.angles[1], dec[rows], atol=1e-11)
