"""A mask that is packed into bits, against the same mask held pixel by pixel."""

import healsparse as hsp
import numpy as np
import pytest
import skies
from hypothesis import given
from hypothesis import strategies as st

import wtheta as wt
from wtheta.errors import InputError
from wtheta.io import maps, products
from wtheta.io.store import Provenance
from wtheta.sky import packed
from wtheta.sky.maps import SkyMap
from wtheta.sky.packed import Packed
from wtheta.sky.pixels import random_points


def speckled(rng, nside, radius):
    whole = skies.disc(0, -30, radius, 2048).resampled(nside)
    blocks = rng.random(len(whole.pixels) // 4).repeat(4)
    return whole.only((rng.random(len(blocks)) < 0.9) & (blocks < 0.8))


@given(st.integers(0, 2**32), st.sampled_from([8192, 16384, 32768, 65536]))
def test_it_is_the_same_sky(seed, nside):
    rng = np.random.default_rng(seed)
    plain = speckled(rng, nside, 0.04)
    mask, around = Packed.of([plain]), skies.disc(0, -30, 0.06, 2048)
    points = random_points(rng.choice(around.pixels, 2000), 2048, rng)
    np.testing.assert_array_equal(mask.index(points) >= 0, plain.index(points) >= 0)
    np.testing.assert_allclose(mask.at(points), plain.at(points), rtol=1e-6)
    for other in (1024, nside // 2, nside, 2 * nside):
        ours, theirs = mask.resampled(other), plain.resampled(other)
        np.testing.assert_array_equal(ours.pixels, theirs.pixels)
        np.testing.assert_allclose(ours.values, theirs.values, rtol=1e-6)
    assert (plain.index(mask.scattered(np.arange(len(mask.pixels)).repeat(5), rng)) >= 0).all()
    assert mask.hidden_variance < 1e-6


@pytest.fixture
def small_is_large(monkeypatch):
    monkeypatch.setattr(packed, "LARGE", 1000)
    monkeypatch.setattr(maps, "CHUNK", 2**16)


def sparse(footprint, kind, nside_coverage=32):
    result = hsp.HealSparseMap.make_empty(nside_coverage, footprint.nside, kind)
    result[footprint.pixels] = footprint.values.astype(kind)
    return result


@pytest.mark.parametrize(("kind", "coverage"), [(bool, 32), (np.float32, 256), (np.int16, 128)])
def test_healsparse_files_are_packed_and_stored_whole(
    small_is_large, kind, coverage, rng, tmp_path
):
    plain = speckled(rng, 16384, 0.4)
    sparse(plain, kind, coverage).write(tmp_path / "mask.hsp")
    products.write_footprint(
        tmp_path / "f.fits", maps.read_footprint(tmp_path / "mask.hsp"), Provenance()
    )
    mask = products.read_footprint(tmp_path / "f.fits")
    assert mask.pixels.nbytes + mask.values.nbytes + mask.bits.nbytes < 1.5 * len(plain.pixels)
    np.testing.assert_array_equal(mask.resampled(16384).pixels, plain.pixels)


@pytest.mark.parametrize(("value", "message"), [(0, "Every pixel"), (7, "from 0 to 1")])
def test_bad_masks_are_still_refused(small_is_large, value, message, rng):
    pixels = speckled(rng, 16384, 0.2).pixels
    bad = sparse(SkyMap(16384, pixels, np.full(len(pixels), value)), np.float32)
    with pytest.raises(InputError, match=message):
        maps.read_footprint(bad)


def test_w_and_the_rows_that_are_dropped_are_the_same(rng):
    plain = speckled(rng, 16384, 0.6)
    table = skies.table(skies.galaxies(skies.disc(0, -30, 0.6), 12_000, rng, clustered=0.4))
    ours, theirs = (wt.Survey(mask).sample(table) for mask in (Packed.of([plain]), plain))
    assert ours.rows == theirs.rows
    assert ours.rows.kept < 0.8 * ours.rows.all
    first, second = (wt.measure(g, (0.05, 15, 14), patches=10) for g in (ours, theirs))
    assert np.abs((first.w - second.w) / second.error).max() < 0.05
