"""Cuts and weights on tables of every format, and their share in the randoms."""

import logging

import numpy as np
import pandas as pd
import pytest
from astropy.table import Table
from hypothesis import given, settings
from hypothesis import strategies as st

from wtheta.errors import InputError
from wtheta.io.catalogues import randoms_options, read_sample
from wtheta.io.rows import columns_for
from wtheta.io.tables import open_table
from wtheta.sky.cuts import evaluate, passes

ROWS = 200
FORMATS = ("parquet", "csv", "txt", "ecsv", "fits", "hdf5")


def random_frame():
    """With a tenth of each column null."""
    rng = np.random.default_rng(0)
    columns = {
        "z": pd.array(rng.random(ROWS).round(2), "Float64"),
        "n": pd.array(rng.integers(0, 120, ROWS), "UInt8"),
        "flags": pd.array(
            rng.integers(16, size=ROWS) + 2**62 * rng.integers(2, size=ROWS), "Int64"
        ),
        "good": pd.array(rng.random(ROWS) < 0.5, "boolean"),
        "kind": pd.array(rng.choice(["PSF", "DEV", "EXP"], ROWS), "string[python]"),
    }
    return pd.DataFrame(columns).mask(rng.random((ROWS, len(columns))) < 0.1)


FRAME = random_frame()


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    path = tmp_path_factory.mktemp("cuts") / "t"
    FRAME.to_parquet(path.with_suffix(".parquet"))
    FRAME.assign(ra=1, dec=2).to_csv(path.with_suffix(".csv"), index=False)
    FRAME.assign(ra=1, dec=2).to_csv(path.with_suffix(".txt"), index=False, sep=" ", na_rep="--")
    table = Table.from_pandas(FRAME)
    table["kind"] = np.ma.masked_equal(FRAME["kind"].fillna("").to_numpy(str), "")
    table.write(path.with_suffix(".ecsv"))
    table.write(path.with_suffix(".hdf5"), path="data", serialize_meta=True)
    table["n"].fill_value = 255
    table.write(path.with_suffix(".fits"), serialize_method={"good": "data_mask"})
    return {suffix: open_table(path.with_suffix(f".{suffix}")) for suffix in FORMATS}


def conditions():
    """Pairs of a condition's text, with no brackets of its own, and its value in pandas."""
    f, wide = FRAME, FRAME["n"].astype("Int64")
    z, n = st.sampled_from([0.2, 0.5, 0.77]), st.integers(0, 120)
    bits = st.sampled_from([1, 6, 2**62, 2**62 + 1])
    return st.one_of(
        z.map(lambda x: (f"z > {x}", f.z > x)),
        z.map(lambda x: (f"{x} >= Z", f.z <= x)),
        z.map(lambda x: (f"0.1 < z <= {x}", (f.z > 0.1) & (f.z <= x))),
        n.map(lambda k: (f"n != {k}", f.n != k)),
        n.map(lambda k: (f"3 * n - 200 < {k}", 3 * wide - 200 < k)),
        n.map(lambda k: (f"n in [{k}, 7]", (f.n == k) | (f.n == 7))),
        bits.map(lambda b: (f"flags & {b} == 0", (f["flags"] & b) == 0)),
        bits.map(lambda b: (f"0 != flags & {b}", (f["flags"] & b) != 0)),
        st.just(("good", f.good)),
        st.just(("~good", ~f.good)),
        st.just(("good == False", ~f.good)),
        st.just(("kind != 'PSF'", f.kind != "PSF")),
        st.just(("kind not in ('PSF', 'DEV')", f.kind == "EXP")),
    )


@st.composite
def cuts(draw, depth=2):
    """Conditions joined by `or` at the top and `and` below it, in either spelling."""
    both, either = draw(st.sampled_from([(" and ", " or "), (" & ", " | "), ("&", "|")]))

    def condition():
        text, value = draw(cuts(depth - 1) if depth and draw(st.booleans()) else conditions())
        if " or " in text or " and " in text or "|" in text or draw(st.booleans()):
            return (f"~({text})", ~value) if draw(st.booleans()) else (f"({text})", value)
        return text, value

    texts, value = [], False
    for _ in range(draw(st.integers(1, 2))):
        parts, product = [condition() for _ in range(draw(st.integers(1, 3)))], True
        for _, part in parts:
            product = part & product
        texts.append(both.join(text for text, _ in parts))
        value = product | value
    return either.join(texts), value


@settings(max_examples=120)
@given(cuts())
def test_cuts_agree_with_pandas_for_every_type_null_and_format(tables, cut):
    text, expected = cut
    for suffix, table in tables.items():
        found = passes(text, columns_for(table, text))
        np.testing.assert_array_equal(found, expected.fillna(False).to_numpy(bool), suffix)


COLUMNS = {
    "z": np.array([0.1, 0.3, -99, np.nan], np.float32),
    "u": np.array([20, 99, 21, 22.0]),
    "ra": np.array([98, 99, 100, 120.0]),
    "bits": np.array([0, 2**63, 2**63 + 1, 1], np.uint64),
    "signed": np.array([0, -(2**63), -1, 1]),
    "small": np.array([200, 99, 1, 0], np.uint8),
    "mag": np.arange(12.0).reshape(4, 3),
    "u-g": np.arange(4.0),
}


@pytest.mark.parametrize(
    ("cut", "expected"),
    [
        ("z>0.2 & z<0.5", [0, 1, 0, 0]),
        ("z <= 0.3", [1, 1, 0, 0]),
        ("not z > 0.2", [1, 0, 0, 0]),
        ("z == -99", [0, 0, 1, 0]),
        ("~np.isfinite(z)", [0, 0, 1, 1]),
        ("u > 20.5", [0, 0, 1, 1]),
        ("u > 20.5 or u == 99", [0, 1, 1, 1]),
        ("ra < 110", [1, 1, 1, 0]),
        ("bits & 2**63 != 0", [0, 1, 1, 0]),
        ("signed & (1 << 63) == 0", [1, 0, 0, 1]),
        ("small + small > 150", [1, 1, 0, 0]),
        ("-small < -50", [1, 1, 0, 0]),
        ("mag[2] > 4 & mag[:, 0] < 7", [0, 1, 1, 0]),
        ("`u-g` % 2 == 1", [0, 1, 0, 1]),
    ],
)
def test_what_people_write(cut, expected):
    assert passes(cut, COLUMNS).tolist() == [bool(e) for e in expected]


@pytest.mark.parametrize(
    ("cut", "message"),
    [
        ("(z & 1) == 0", "not fractions"),
        ("small & signed == 0", "Add brackets"),
        ("z == 'a'", "text is compared with a number"),
        ("mag > 1", r"as in `mag\[2\]`"),
        ("mag[3] > 1", "no element 3"),
        ("z > 1 << 10**9", "Cannot evaluate"),
        ("z" + " + z" * 1200 + " > 1", "Cannot"),
    ],
    ids=range(7),
)
def test_a_cut_with_no_clear_meaning_is_refused(cut, message):
    with pytest.raises(InputError, match=message):
        passes(cut, COLUMNS)


@pytest.mark.filterwarnings("ignore:Column 'good' contains NULL")
def test_a_null_logical_in_fits_is_neither_true_nor_false(tmp_path):
    Table({"good": [True, False, True, True]}).write(path := tmp_path / "t.fits")
    path.write_bytes(path.read_bytes().replace(b"TFTT", b"TF\0T"))
    assert passes("not good", columns_for(open_table(path), "good")).tolist() == [0, 1, 0, 0]


def test_a_missing_value_makes_an_expression_nan():
    np.testing.assert_array_equal(evaluate("u - 20", COLUMNS), [0, np.nan, 1, 2])


@pytest.fixture
def files(tmp_path):
    shared = {
        "ra": [10.0, 20, 30, 40],
        "dec": [5.0] * 4,
        "BITS": [0, 2, 0, 0],
        "FKP": [1.0, 2, 3, 4],
    }
    own = {"Z": [0.5, 0.5, -99, 0.6], "PIXEL_NOBS": [3, 3, 3, 1], "CP": [1.0, 1, 1, 2]}
    Table(shared | own).write(tmp_path / "galaxies.fits")
    Table(shared | {"NOBS": own["PIXEL_NOBS"]}).write(tmp_path / "randoms.fits")
    return tmp_path / "galaxies.fits", tmp_path / "randoms.fits"


def read_randoms(path, cuts, weight=None, own=None):
    return read_sample(path, **randoms_options(open_table(path), own or {}, cuts, weight))


def by_row(sample):
    return dict(zip(sample.columns["input_row"].tolist(), sample.weights.tolist(), strict=True))


@pytest.mark.parametrize("cut", ["BITS & 2 == 0 and Z > 0.4", "(BITS & 2 == 0) & (Z > 0.4)"])
def test_randoms_get_each_part_of_a_cut_and_a_weight_that_they_can(files, cut, caplog):
    caplog.set_level(logging.INFO, "wtheta")
    options = {"cuts": [cut], "weight": "FKP * (2 * CP - 1)"}
    assert by_row(read_sample(files[0], **options)) == {0: 1, 3: 12}
    assert by_row(read_randoms(files[1], **options)) == {0: 1, 2: 3, 3: 4}
    assert "drops 2 of 4 rows, 1 of them for a missing value" in caplog.text
    assert "`Z > 0.4` does not cut it" in caplog.text


def test_randoms_whose_column_has_another_name_need_their_own_cut(files):
    options = {"cuts": ["PIXEL_NOBS >= 2"]}
    with pytest.raises(InputError, match=r"has `NOBS` .* their own `cut`"):
        read_randoms(files[1], **options)
    own = {"cut": "NOBS >= 2", "weight": "2 * FKP"}
    assert by_row(read_randoms(files[1], **options, own=own)) == {0: 2, 1: 4, 2: 6}
