import numpy as np
import pandas as pd
import pytest
import skies
from astropy.io import fits
from astropy.table import Table

from wtheta.config.tiles import Tiles
from wtheta.errors import InputError
from wtheta.io.photometry import Tile
from wtheta.io.tracers import build_tracers
from wtheta.kids.synthetic.tile_table import read_tile_conditions
from wtheta.sky.pixels import sky_angles

KIDS = Tiles(catalogues="").model_dump()["photometry"]


def test_real_dr4_rows(real_data, tmp_path):
    source = pd.read_csv(real_data / "kids/dr4_five_rows.csv")
    table = fits.table_to_hdu(Table.read(real_data / "kids/dr4_five_rows.csv").filled(99))
    fits.HDUList([fits.PrimaryHDU(header=fits.Header({"DMAG_R": 0.05})), table]).writeto(
        tmp_path / "t.fits"
    )

    clean = source[source.MASK & 28668 == 0]
    rows = Tile(tmp_path / "t.fits", KIDS, "MASK & 28668 == 0").photometry(30, ["ID"])
    assert list(rows["ID"]) == list(clean.ID)
    assert len(rows) == 2
    np.testing.assert_allclose(
        rows["ref_mag"], clean.MAG_AUTO + 0.05 - clean.EXTINCTION_r, rtol=1e-6
    )
    np.testing.assert_allclose(rows["gaap"][:, 4], clean.MAG_GAAP_Z, rtol=1e-6)

    as_text = Tile(real_data / "kids/dr4_five_rows.csv", KIDS)
    assert as_text.sums(["MAG_GAAP_u"], 1)["count"].tolist() == [[4]]
    with pytest.raises(InputError, match="no DMAG_R"):
        as_text.photometry(30)


def test_real_tile_conditions(real_data):
    tiles = read_tile_conditions(real_data / "kids/dr4_tiles.csv")
    assert len(tiles) == 1006 - 18
    assert tiles["unmasked_deg2"].sum() == pytest.approx(777, abs=1)


def tracer(footprint, path, column, rows):
    source = {
        "map": None,
        "table": str(path),
        "column": column,
        "rows": rows,
        "ra": None,
        "dec": None,
        "unit": None,
    }
    return build_tracers({"t": source}, footprint, 512).maps["t"]


def test_a_table_of_tiles_gives_each_pixel_its_tiles_value(tmp_path):
    footprint = skies.box(0, 0, 2, 1, 512)
    (tmp_path / "tiles.csv").write_text("ra,dec,seeing\n359.5,0,0.6\n0.5,0,0.9\n0.2,0,\n")
    ra = sky_angles(skies.centres(footprint))[0]
    off_border = (ra > 0.01) & (ra < 359.99)
    np.testing.assert_array_equal(
        tracer(footprint, tmp_path / "tiles.csv", "seeing", "nearest")[off_border],
        np.where(ra > 180, 0.6, 0.9)[off_border],
    )


def test_a_star_catalogue_gives_their_density(tmp_path, rng):
    footprint = skies.box(0, 0, 4, 4, 512)
    ra, dec = skies.galaxies(footprint, int(1000 * footprint.area), rng).angles
    Table({"ra": ra, "dec": dec, "G": rng.uniform(11, 17, len(ra))}).write(tmp_path / "gaia.fits")
    assert tracer(
        footprint, tmp_path / "gaia.fits", "14 < G < 17", "density"
    ).mean() == pytest.approx(500, rel=0.05)
    with pytest.raises(InputError, match="no value near"):
        tracer(skies.box(4, 0, 12, 4, 512), tmp_path / "gaia.fits", "14 < G < 17", "density")
