import gzip
import tracemalloc

import healpy as hp
import numpy as np
import pytest
from astropy.io import fits
from astropy.wcs import WCS
from mask_painter import write_mask_image

from wtheta.errors import InputError
from wtheta.kids.mask_images import KIDS_BITS, read_mask_image
from wtheta.sky.images import merge_footprints
from wtheta.sky.maps import Footprint

NSIDE = 4096
NOTHING = Footprint(NSIDE, np.empty(0, np.int64), np.empty(0, np.float32))
ALL_SKY = Footprint(1, np.arange(12), np.ones(12))


def tangent_header(shape, centre=(150, 2), arcsec=1.0, angle=0, axes=("RA---TAN", "DEC--TAN")):
    cos, sin = np.cos(np.radians(angle)) * arcsec / 3600, np.sin(np.radians(angle)) * arcsec / 3600
    cards = {"CD1_1": -cos, "CD1_2": sin, "CD2_1": sin, "CD2_2": cos}
    for k in (0, 1):
        cards |= {f"CTYPE{k + 1}": axes[k], f"CRVAL{k + 1}": centre[k]}
        cards[f"CRPIX{k + 1}"] = shape[1 - k] / 3
    return fits.Header(cards)


def holed_image(shape, rng):
    y, x = np.indices(shape)
    image = rng.choice([0, 1, 2, 4096], shape).astype(np.int16)
    for bit in (2, 4, 9, 13, 14):
        distance = np.hypot(x - rng.uniform(0, shape[1]), y - rng.uniform(0, shape[0]))
        image[distance < shape[0] * rng.uniform(0.05, 0.2)] |= 1 << bit
    return image


def reference(path, split):
    """Place split² points in each unmasked image pixel on the sky, and count them."""
    image, header = fits.getdata(path, header=True)
    wcs = WCS(header)
    y, x = np.nonzero(np.kron(image & KIDS_BITS == 0, np.ones((split, split), bool)))
    sky = wcs.pixel_to_world((x + 0.5) / split - 0.5, (y + 0.5) / split - 0.5).icrs
    placed = hp.ang2pix(NSIDE, sky.ra.deg, sky.dec.deg, nest=True, lonlat=True)
    pixels, counts = np.unique(placed, return_counts=True)
    share = wcs.proj_plane_pixel_area().value / split**2 / hp.nside2pixarea(NSIDE, degrees=True)
    return Footprint(NSIDE, pixels, counts * share)


def largest_difference(a, b):
    pixels = np.union1d(a.pixels, b.pixels)
    return np.abs(a.at(pixels, NSIDE) - b.at(pixels, NSIDE)).max()


def box_area(ra_min, ra_max, dec_min, dec_max):
    return (ra_max - ra_min) % 360 * np.degrees(np.ptp(np.sin(np.radians([dec_min, dec_max]))))


@pytest.fixture
def small(tmp_path, rng):
    path = tmp_path / "small.fits"
    fits.writeto(path, holed_image((200, 300), rng), tangent_header((200, 300)))
    return path


@pytest.mark.parametrize(
    ("shape", "split", "placement"),
    [
        ((900, 800), 1, {"centre": (0, -30), "arcsec": 0.214}),
        ((300, 400), 3, {"centre": (180, 0), "angle": 25}),
        ((300, 400), 3, {"centre": (90, 41.81), "angle": 10}),
        ((300, 400), 3, {"centre": (33, -75), "angle": 100}),
        ((300, 400), 3, {"centre": (40, 50), "axes": ("GLON-TAN", "GLAT-TAN")}),
        ((5, 6), 200, {"arcsec": 70}),
    ],
)
def test_fractions_match_a_count_of_points(tmp_path, rng, shape, split, placement):
    path = tmp_path / "mask.fits.gz"
    fits.writeto(path, holed_image(shape, rng), tangent_header(shape, **placement))
    ours, exact = read_mask_image(path), reference(path, split)
    assert (np.diff(ours.pixels) > 0).all()
    assert ours.area == pytest.approx(exact.area, rel=1e-4)
    assert largest_difference(ours, exact) < 0.003


@pytest.mark.parametrize("size", [100, 1500])
def test_a_clear_tile_has_no_moire(tmp_path, rng, size):
    path, bounds = tmp_path / "mask.fits", (359.45, 0.55, -23.4, -22.4)
    write_mask_image(path, ALL_SKY, (0, -22.9), bounds, rng, size=size)
    middle = hp.query_disc(NSIDE, hp.ang2vec(0, -22.9, lonlat=True), np.radians(0.45), nest=True)
    assert (read_mask_image(path).at(middle, NSIDE) == 1).all()


def test_a_full_size_image_keeps_its_area(tmp_path, rng):
    path, bounds = tmp_path / "mask.fits.gz", (359.42, 0.58, -30.66, -29.68)
    write_mask_image(path, ALL_SKY, (0, -30.2), bounds, rng)
    header = fits.getheader(path)
    assert (header["NAXIS1"], header["CDELT2"] * 3600) == (21000, pytest.approx(0.214))
    assert read_mask_image(path).area == pytest.approx(box_area(*bounds), rel=1e-4)


def test_a_wide_tile_fits_its_image(tmp_path, rng):
    path, bounds = tmp_path / "mask.fits", (10, 11.6, 0, 1)
    write_mask_image(path, ALL_SKY, (10.8, 0.5), bounds, rng, size=1000)
    assert read_mask_image(path).area == pytest.approx(box_area(*bounds), rel=0.003)


def test_tiles_merge_to_the_footprint_that_they_were_cut_from(tmp_path, rng):
    middle = hp.ang2vec(0, -30, lonlat=True)
    pixels = np.sort(hp.query_disc(NSIDE, middle, np.radians(0.4), nest=True))
    pixels = pixels[rng.random(len(pixels)) < 0.8]
    source = Footprint(NSIDE, pixels, np.minimum(rng.uniform(0.05, 2, len(pixels)), 1))
    paths = tmp_path / "west.fits.gz", tmp_path / "east.fits.gz"
    write_mask_image(paths[0], source, (359.5, -30), (359, 0, -30.5, -29.5), rng, size=3000)
    write_mask_image(paths[1], source, (0.5, -30), (0, 1, -30.5, -29.5), rng, size=3000)
    merged = merge_footprints(map(read_mask_image, paths), NSIDE)
    assert merged.area == pytest.approx(source.area, rel=1e-3)
    assert largest_difference(merged, source) < 0.05
    with fits.open(paths[0]) as hdus:
        hdus.verify("exception")
        assert np.bitwise_or.reduce(hdus[0].data, axis=None) == 2**15 - 1
        assert hdus[0].data[0, 0] & 2**14


def test_a_tile_with_nothing_left_is_empty(tmp_path, rng):
    write_mask_image(tmp_path / "mask.fits", NOTHING, (9.5, 0.5), (9, 10, 0, 1), rng, size=500)
    footprint = read_mask_image(tmp_path / "mask.fits")
    assert len(footprint.pixels) == 0
    assert merge_footprints([footprint, footprint], NSIDE).area == 0
    assert merge_footprints([], NSIDE).area == 0


def test_merging_adds_fractions_up_to_one():
    a = Footprint(NSIDE, np.array([3, 5, 9]), np.array([0.25, 0.75, 1]))
    b = Footprint(NSIDE, np.array([1, 3, 5]), np.array([0.5, 0.5, 0.5]))
    merged = merge_footprints([a, NOTHING, b], NSIDE)
    assert merged.pixels.tolist() == [1, 3, 5, 9]
    assert merged.values.tolist() == [0.5, 0.75, 1, 1]


def test_merging_does_not_hold_every_part():
    parts = (Footprint(NSIDE, np.arange(5000), np.full(5000, 0.001)) for _ in range(300))
    tracemalloc.start()
    merged = merge_footprints(parts, NSIDE)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_allclose(merged.values, 0.3)
    assert peak < 30 * 16 * 5000


@pytest.mark.parametrize("dtype", ["u2", "i4", "u4", "i8"])
def test_the_type_of_integer_does_not_matter(small, tmp_path, dtype):
    image, header = fits.getdata(small, header=True)
    fits.writeto(tmp_path / "other.fits", image.astype(dtype), header)
    other = read_mask_image(tmp_path / "other.fits", bits=KIDS_BITS | 2**15)
    assert largest_difference(other, read_mask_image(small)) == 0


def test_the_bits_choose_what_is_masked(small):
    assert read_mask_image(small, bits=0).area == pytest.approx(200 * 300 / 3600**2, rel=1e-4)


def flipped(data, place):
    return data[:place] + bytes([data[place] ^ 255]) + data[place + 1 :]


DAMAGE = {
    "empty": lambda data: b"",
    "web page": lambda data: b"<html>Not found</html>",
    "cut header": lambda data: data[:1000],
    "cut data": lambda data: data[:50_000],
    "cut data, then packed": lambda data: gzip.compress(data[:50_000]),
    "cut gzip": lambda data: gzip.compress(data)[:9000],
    "cut trailer": lambda data: gzip.compress(data)[:-3],
    "bad start": lambda data: flipped(gzip.compress(data), 12),
    "bad middle": lambda data: flipped(gzip.compress(data), 9000),
    "bad checksum": lambda data: flipped(gzip.compress(data), -6),
    "bad card": lambda data: data.replace(b"  300", b"  3?0", 1),
    "floats": lambda data: data.replace(b"   16", b"  -32", 1),
    "no axes": lambda data: data.replace(b"CTYPE", b"XTYPE"),
    "no scale": lambda data: data.replace(b"CD1_", b"XD1_").replace(b"CD2_", b"XD2_"),
    "unknown projection": lambda data: data.replace(b"-TAN", b"-XYZ"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_image_is_named(small, damage):
    small.write_bytes(DAMAGE[damage](small.read_bytes()))
    with pytest.raises(InputError, match=small.name):
        read_mask_image(small)
