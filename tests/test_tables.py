import gzip

import h5py
import numpy as np
import pytest
from astropy.io import fits
from astropy.table import Table

from wtheta.errors import InputError
from wtheta.io import store
from wtheta.io.catalogues import read_sample, stream_columns

CLEAN = "RA,Dec,w\n10.5,-3.25,1.5\n359.75,2.5,0.5\n20,1,2\n"

TEXTS = {
    "clean": CLEAN,
    "lower case": CLEAN.lower(),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", " | "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "spaces under a comment": "# made in 2020\n# " + CLEAN.replace(",", "   "),
    "title and empty rows": "Bright galaxies, 3 of them\n\n" + CLEAN.replace("\n", "\n\n,,\n"),
    "spreadsheet": "\ufeffMy galaxies,,\r\n" + CLEAN.replace("\n", "\r\n"),
    "quotes": '"RA","Dec","w"\n"10.5","-3.25","1.5"\n359.75,2.5,0.5\n20,1,2\n',
    "row of units": CLEAN.replace("w\n", "w\ndeg,deg,\n"),
    "index column": ",RA,Dec,w\n0,10.5,-3.25,1.5\n1,359.75,2.5,0.5\n2,20,1,2\n",
    "negative RA": CLEAN.replace("359.75", "-0.25"),
    "text with a hash": "id,RA,Dec,w\nM #1,10.5,-3.25,1.5\nb,359.75,2.5,0.5\n# note\nc,20,1,2\n",
}


def assert_is_clean(path):
    sample = read_sample(path, weight="W")
    order = np.argsort(sample.columns["input_row"])
    np.testing.assert_allclose(
        np.transpose(sample.angles)[order], [[10.5, -3.25], [359.75, 2.5], [20, 1]]
    )
    assert sample.weights[order].tolist() == [1.5, 0.5, 2]


@pytest.mark.parametrize("text", TEXTS.values(), ids=TEXTS)
def test_text_as_people_save_it(text, tmp_path):
    (tmp_path / "t.csv").write_text(text, encoding="utf-8", newline="")
    assert_is_clean(tmp_path / "t.csv")


@pytest.mark.parametrize("suffix", ["fits", "parquet", "ecsv", "csv"])
@pytest.mark.parametrize("compressed", [False, True])
def test_every_format(suffix, compressed, tmp_path):
    path = tmp_path / f"t.{suffix}"
    Table.read(CLEAN, format="ascii.csv").write(path)
    if compressed:
        path, plain = tmp_path / f"t.{suffix}.gz", path
        path.write_bytes(gzip.compress(plain.read_bytes()))
    assert_is_clean(path)


@pytest.mark.parametrize("suffix", ["fits", "parquet", "ecsv", "hdf5", "csv"])
@pytest.mark.parametrize(
    "units", [("rad", "rad"), ("hourangle", "deg"), ("h", None), ("arcmin",) * 2]
)
def test_every_unit_that_a_file_states_is_honoured(suffix, units, tmp_path):
    table, path = Table.read(CLEAN, format="ascii.csv"), tmp_path / f"t.{suffix}"
    sizes = {"rad": 180 / np.pi, "hourangle": 15, "h": 15, "arcmin": 1 / 60}
    for name, unit in zip(("RA", "Dec"), units, strict=True):
        table[name] = table[name] / sizes.get(unit, 1)
        table[name].unit = "h" if (unit, suffix) == ("hourangle", "fits") else unit
    table.write(path, **{"path": "data", "serialize_meta": True} if suffix == "hdf5" else {})
    if suffix == "csv":
        path.write_text(path.read_text().replace("w\n", f"w\n{units[0]},{units[1] or ''},\n"))
    assert_is_clean(path)


def test_a_unit_that_is_no_angle_is_refused(tmp_path):
    Table.read(CLEAN, format="ascii.csv", units={"RA": "pix"}).write(tmp_path / "t.fits")
    with pytest.raises(InputError, match=r"`RA` .* `pix`.*Set `unit`"):
        read_sample(tmp_path / "t.fits")


def test_a_folder_of_parquet_and_a_group_of_hdf5_columns(tmp_path):
    frame = Table.read(CLEAN, format="ascii.csv").to_pandas()
    frame.assign(part=[0, 1, 1]).to_parquet(tmp_path / "folder", partition_cols=["part"])
    assert_is_clean(tmp_path / "folder")
    assert len(read_sample(tmp_path / "folder", cuts=["part == 1"])) == 2
    with h5py.File(tmp_path / "t.h5", "w") as file:
        for name in frame:
            file[f"catalog/gold/{name}"] = frame[name]
    assert_is_clean(tmp_path / "t.h5")


def test_of_several_tables_the_one_with_positions_is_read_or_else_one_is_asked_for(tmp_path):
    def write(name, *tables):
        hdus = [fits.BinTableHDU(table, name=f"T{k}") for k, table in enumerate(tables)]
        fits.HDUList([fits.PrimaryHDU(), *hdus]).writeto(tmp_path / name)
        return tmp_path / name

    clean = Table.read(CLEAN, format="ascii.csv")
    assert_is_clean(write("a.fits", Table({"note": [1]}), clean))
    path = write("b.fits", clean, clean[:1])
    with pytest.raises(InputError, match=r"several tables: T0, T1\. Name one with `hdu`"):
        read_sample(path)
    assert [len(read_sample(path, hdu=hdu)) for hdu in ("t0", "T1", 1, "2")] == [3, 1, 3, 1]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (CLEAN, {"weight": "weight"}, "no column `weight` in .*t.csv"),
        (CLEAN.replace("Dec", "y"), {}, "no column for declination"),
        (CLEAN.replace("2.5", "nan"), {}, "1 of the rows .* NaN position; the first is data row 2"),
        (CLEAN.replace("2.5", ""), {}, "NaN position"),
        (CLEAN.replace("2.5", "92.5"), {}, "out of range"),
        (CLEAN.replace("2.5", "+02:30:00"), {}, "plain numbers, not '.02:30:00'"),
        (CLEAN.replace("0.5\n", "-1\n"), {"weight": "w"}, "negative or blank"),
        (CLEAN, {"cuts": ["w > 9"]}, "empty.*`w > 9`"),
        (CLEAN.partition("\n")[2], {}, "no line of column names"),
        (CLEAN + "1,2,3,4,5\n", {}, "Cannot read .*t.csv"),
        ("", {}, "no line of column names"),
    ],
)
def test_bad_input_gets_one_clear_message(text, options, message, tmp_path):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_sample(tmp_path / "t.csv", **options)


def test_a_truncated_fits_file_is_named(tmp_path):
    path = tmp_path / "t.fits"
    Table({"RA": np.zeros(5000), "DEC": np.zeros(5000)}).write(path)
    path.write_bytes(path.read_bytes()[:20_000])
    with pytest.raises(InputError, match=r"t\.fits"):
        read_sample(path)


def test_magnitudes_of_99_are_not_numbers(tmp_path):
    (tmp_path / "t.csv").write_text("ra,dec,m\n1,1,99\n1,1,-99\n1,1,20\n")
    ((_, values),) = stream_columns([tmp_path / "t.csv"], ["m + 1"])
    np.testing.assert_array_equal(values, [[np.nan, np.nan, 21]])


def test_a_streamed_table_equals_its_chunks(tmp_path):
    table = Table({"a": np.arange(1001), "b": np.linspace(0, 1, 1001, dtype=np.float32)})
    store.write_stream(
        tmp_path / "t.fits", [table[:300], table[300:]], 1001, store.Provenance({"θ": 1}, 3)
    )
    read = store.read_table(tmp_path / "t.fits")
    assert read.as_array().tolist() == table.as_array().tolist()
    assert read.meta["SEED"] == 3


def test_a_file_from_a_newer_release_is_refused(tmp_path):
    Table({"a": [1]}, meta={"format": store.FORMAT + 1}).write(tmp_path / "t.ecsv")
    with pytest.raises(InputError, match="newer wtheta"):
        store.read_table(tmp_path / "t.ecsv")
