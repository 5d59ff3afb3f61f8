import healpy as hp
import healsparse
import numpy as np
import pytest
import skies
from astropy.io import fits
from astropy.table import Table

from wtheta.errors import InputError
from wtheta.io import products
from wtheta.io.maps import read_footprint, read_map
from wtheta.io.store import Provenance

FOOTPRINT = skies.disc(0, -30, 10, 64)


def full_sky(fill=0.0, dtype=np.float32):
    nested = np.full(12 * 64**2, fill, dtype)
    nested[FOOTPRINT.pixels] = 1
    return nested


def write_healsparse(path):
    sparse = healsparse.HealSparseMap.make_empty(8, 64, bool)
    sparse[FOOTPRINT.pixels] = True
    sparse.write(str(path))


def write_bits(path):
    sparse = healsparse.HealSparseMap.make_empty(8, 64, healsparse.WIDE_MASK, wide_mask_maxbits=16)
    sparse.set_bits_pix(FOOTPRINT.pixels[:50], [9])
    sparse.set_bits_pix(FOOTPRINT.pixels[30:], [2])
    sparse.write(str(path))


def write_packed(path):
    sparse = healsparse.HealSparseMap.make_empty(8, 64, bool, bit_packed=True)
    sparse[FOOTPRINT.pixels] = True
    sparse.write(str(path))


def write_parquet(path):
    sparse = healsparse.HealSparseMap.make_empty(8, 64, np.float32)
    sparse[FOOTPRINT.pixels] = np.float32(1)
    sparse.write(str(path), format="parquet")


WRITERS = {
    "bits": write_bits,
    "packed": write_packed,
    "parquet": write_parquet,
    "nested": lambda p: hp.write_map(p, full_sky(), nest=True),
    "ring": lambda p: hp.write_map(p, hp.reorder(full_sky(), n2r=True)),
    "unseen": lambda p: hp.write_map(p, full_sky(hp.UNSEEN, float), nest=True),
    "nan": lambda p: hp.write_map(p, full_sky(np.nan), nest=True),
    "bytes": lambda p: hp.write_map(p, full_sky(dtype=np.uint8), nest=True),
    "bool": lambda p: hp.write_map(p, full_sky(dtype=bool), nest=True),
    "partial": lambda p: hp.write_map(p, hp.reorder(full_sky(hp.UNSEEN), n2r=True), partial=True),
    "image": lambda p: fits.writeto(p, full_sky(), fits.Header({"NESTED": True})),
    "healsparse": write_healsparse,
    "ours": lambda p: products.write_map(p, FOOTPRINT, products.FRACTION, Provenance()),
}


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
def test_every_layout_gives_the_same_footprint(write, tmp_path):
    write(tmp_path / "m.fits")
    footprint = read_footprint(tmp_path / "m.fits")
    np.testing.assert_array_equal(footprint.pixels, FOOTPRINT.pixels)
    assert footprint.area == pytest.approx(FOOTPRINT.area)


def test_one_bit_of_a_wide_mask_can_be_chosen(tmp_path):
    write_bits(tmp_path / "m.fits")
    chosen = read_footprint(tmp_path / "m.fits", column="9")
    np.testing.assert_array_equal(chosen.pixels, FOOTPRINT.pixels[:50])


def test_an_nside_that_is_no_power_of_two_is_regridded(tmp_path):
    height = hp.pix2vec(48, np.arange(12 * 48**2))[2]
    hp.write_map(tmp_path / "m.fits", np.where(height > 0.5, height, hp.UNSEEN))
    found = read_map(tmp_path / "m.fits")
    assert len(found.pixels) / 12 / found.nside**2 == pytest.approx(np.mean(height > 0.5), rel=0.01)
    np.testing.assert_allclose(found.values, skies.centres(found)[:, 2], atol=0.02)


def write_columns(path, **columns):
    hdu = fits.table_to_hdu(Table({"HPXPIXEL": FOOTPRINT.pixels, **columns}))
    hdu.header.update(HPXNSIDE=64, HPXNEST=True, EXTNAME="MAP")
    notes = fits.table_to_hdu(Table({"note": [1]}))
    fits.HDUList([fits.PrimaryHDU(), notes, hdu]).writeto(path)
    return path


def test_a_masks_fraction_is_found_by_its_name_and_may_scatter_above_one(tmp_path, rng, caplog):
    fraction = rng.normal(1, 0.01, len(FOOTPRINT.pixels))
    path = write_columns(tmp_path / "m.fits", ZMAX=fraction / 2, FRACGOOD=fraction)
    for hdu in ("map", 2):
        np.testing.assert_array_equal(read_footprint(path, hdu=hdu).values, fraction.clip(max=1))
    np.testing.assert_array_equal(read_map(path, hdu=2).values, fraction / 2)
    assert "The first, `ZMAX`, is read" in caplog.text


def test_a_mask_with_no_clear_fraction_asks_for_its_column(tmp_path):
    path = write_columns(tmp_path / "m.fits", A=FOOTPRINT.values / 2, B=FOOTPRINT.values)
    with pytest.raises(InputError, match=r"A, B\. Name the observed fraction with `column`"):
        read_footprint(path, hdu=2)
    assert read_footprint(path, hdu=2, column="b").area == pytest.approx(FOOTPRINT.area)


def test_healpy_reads_our_maps(tmp_path):
    WRITERS["ours"](tmp_path / "m.fits")
    np.testing.assert_allclose(
        hp.read_map(tmp_path / "m.fits", nest=True), full_sky(hp.UNSEEN), rtol=1e-6
    )


def test_a_galactic_map_is_rotated(tmp_path):
    latitude = hp.pix2ang(64, np.arange(12 * 64**2), lonlat=True)[1]
    hp.write_map(tmp_path / "m.fits", latitude, coord="G")
    pole = hp.ang2pix(64, 192.86, 27.13, nest=True, lonlat=True)
    assert read_map(tmp_path / "m.fits").at(np.array([pole]), 64) > 88


def test_an_unstated_ordering_is_refused_until_given(tmp_path):
    fits.writeto(tmp_path / "m.fits", full_sky())
    with pytest.raises(InputError, match="Set `ordering`"):
        read_footprint(tmp_path / "m.fits")
    np.testing.assert_array_equal(
        read_footprint(tmp_path / "m.fits", ordering="nested").pixels, FOOTPRINT.pixels
    )


@pytest.mark.parametrize(
    ("values", "message"),
    [(4 * full_sky(), "from 0 to 1"), (0 * full_sky(), "empty"), (np.ones(1000), "not a HEALPix")],
)
def test_what_is_not_a_mask_is_refused(values, message, tmp_path):
    fits.writeto(tmp_path / "m.fits", values, fits.Header({"ORDERING": "RING"}))
    with pytest.raises(InputError, match=message):
        read_footprint(tmp_path / "m.fits")


def test_both_redmapper_masks_agree(real_data):
    plain, sparse = (
        read_footprint(real_data / f"redmapper/test_dr8_mask{s}.fit") for s in ("", "_hs")
    )
    np.testing.assert_array_equal(plain.pixels, sparse.pixels)
    assert plain.area == pytest.approx(sparse.area)
    assert plain.area == pytest.approx(
        fits.getval(real_data / "redmapper/test_dr8_mask.fit", "AREA", 1), rel=1e-4
    )


@pytest.mark.parametrize(
    ("name", "ordering"),
    [("stardens-128.fits", "nested"), ("planck_ebv_nside256_ring.fits.gz", None)],
)
def test_real_foregrounds_follow_the_milky_way(real_data, name, ordering):
    foreground = read_map(real_data / "foregrounds" / name, ordering=ordering)
    height = np.abs(hp.Rotator(coord=["C", "G"]).mat[2] @ foreground.xyz.T)
    assert np.median(foreground.values[height < 0.1]) > 10 * np.median(
        foreground.values[height > 0.9]
    )
