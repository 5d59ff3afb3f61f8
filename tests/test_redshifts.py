"""Tables of n(z) as surveys release them."""

import numpy as np
import pytest
from astropy.io import fits
from astropy.table import Table

from wtheta.errors import InputError
from wtheta.io import products
from wtheta.io.redshifts import read_redshifts
from wtheta.io.store import Provenance
from wtheta.sky.redshifts import Redshifts
from wtheta.theory import Cosmology, matter_spectra

EDGES, COUNTS = np.linspace(0.2, 0.5, 7), np.array([3.0, 4, 6, 7, 9, 8])
CENTRES = (EDGES[1:] + EDGES[:-1]) / 2


def assert_is_the_histogram(nz):
    assert nz.z[[0, -1]] == pytest.approx(EDGES[[0, -1]])
    assert nz.total == pytest.approx(COUNTS @ np.diff(EDGES), rel=1e-5)
    assert nz.mean == pytest.approx(np.average(CENTRES, weights=COUNTS), abs=1e-6)


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({"z": CENTRES, "nz": COUNTS}, {}),
        ({"Z": EDGES[:-1], "dndz": COUNTS}, {"z_at": "left"}),
        ({"z_min": EDGES[:-1], "z_max": EDGES[1:], "N": COUNTS}, {}),
    ],
)
def test_a_histogram_keeps_its_end_bins(columns, options, tmp_path):
    Table(columns).write(tmp_path / "nz.csv")
    assert_is_the_histogram(read_redshifts(tmp_path / "nz.csv", **options))


def test_a_two_point_file_needs_its_table_and_bin_named(tmp_path):
    table = Table(
        {
            "Z_LOW": EDGES[:-1],
            "Z_MID": CENTRES,
            "Z_HIGH": EDGES[1:],
            "BIN1": COUNTS[::-1],
            "BIN2": COUNTS,
        }
    )
    hdus = [fits.BinTableHDU(table, name=name) for name in ("nz_source", "nz_lens")]
    fits.HDUList([fits.PrimaryHDU(), *hdus]).writeto(path := tmp_path / "2pt.fits")
    with pytest.raises(InputError, match="Name one with `hdu`"):
        read_redshifts(path)
    with pytest.raises(InputError, match=r"BIN1, BIN2\. Name the n\(z\) with `column`"):
        read_redshifts(path, hdu="nz_lens")
    assert_is_the_histogram(read_redshifts(path, hdu="nz_lens", column="bin2"))


def test_only_small_negative_values_are_noise(tmp_path):
    for name, tail in (("noise", -1e-3), ("wrong", -5)):
        Table({"z": [0.1, 0.2, 0.3], "nz": [1, 8, tail]}).write(tmp_path / f"{name}.csv")
    assert read_redshifts(tmp_path / "noise.csv").n.min() == 0
    with pytest.raises(InputError, match="is not an n"):
        read_redshifts(tmp_path / "wrong.csv")


def test_ours_come_back_as_they_were(tmp_path):
    products.write_redshifts(tmp_path / "nz.ecsv", Redshifts(CENTRES, COUNTS), Provenance())
    np.testing.assert_array_equal(products.read_redshifts(tmp_path / "nz.ecsv").z, CENTRES)


def test_samples_far_apart_do_not_correlate(rng):
    near, far = (Redshifts.from_values(rng.uniform(z, z + 0.1, 999)) for z in (0.1, 0.8))
    spectra = matter_spectra(Cosmology(), [near, far])
    assert (spectra[[0, 1], [0, 1]] > 0).all()
    assert not spectra[0, 1].any()
