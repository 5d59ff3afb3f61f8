import healpy as hp
import numpy as np
import pandas as pd
import pytest
import reference
import skies
from astropy.table import Table

import wtheta as wt
from wtheta.cli import main
from wtheta.io import catalogues, products
from wtheta.io.store import Provenance


@pytest.fixture
def files(tmp_path, rng, monkeypatch):
    monkeypatch.chdir(tmp_path)
    footprint = skies.box(0, -30, 3, 2, 512)
    products.write_map("mask.fits", footprint, products.FRACTION, Provenance())
    samples = [
        skies.galaxies(footprint, n, rng, clustered=c, weighted=True)
        for n, c in ((2000, 0.5), (30_000, 0))
    ]
    for name, s in zip(("galaxies", "randoms"), samples, strict=True):
        pd.DataFrame({"ra": s.angles[0], "dec": s.angles[1], "wt": s.weights}).to_csv(
            f"{name}.csv", index=False
        )
    return samples


def measure(*arguments):
    return main(
        [
            "measure",
            "galaxies.csv",
            "--theta",
            "5",
            "50",
            "6",
            "--patches",
            "8",
            "-o",
            "w.ecsv",
            *arguments,
        ]
    )


@pytest.mark.parametrize(
    ("sky", "tolerance"), [(["--randoms", "randoms.csv"], 1e-6), (["--mask", "mask.fits"], 0.015)]
)
def test_measure_writes_w(files, sky, tolerance):
    assert measure(*sky, "--weight", "wt") == 0
    table = Table.read("w.ecsv")
    assert table.colnames == ["theta_min", "theta_max", "theta", "w", "w_err"]
    assert (table["theta"].unit, table.meta["format"], table.meta["settings"]["weight"]) == (
        "arcmin",
        2,
        "wt",
    )
    expected = reference.points_w(*((s.xyz, s.weights) for s in files), np.geomspace(5, 50, 7))
    np.testing.assert_allclose(table["w"], expected, atol=tolerance)


def test_a_fits_output_opens_as_a_table_and_as_a_result(files):
    assert measure("--mask", "mask.fits") == measure("--mask", "mask.fits", "-o", "w.fits") == 0
    expected = Table.read("w.ecsv")
    for table in (Table.read("w.fits"), wt.Result.load("w.fits").table):
        for column in expected.colnames:
            np.testing.assert_allclose(table[column], expected[column])


def test_rounding_many_randoms_changes_no_w(files, monkeypatch):
    assert measure("--randoms", "randoms.csv") == 0
    monkeypatch.setattr(catalogues, "MANY_RANDOMS", 1000)
    assert measure("--randoms", "randoms.csv", "-o", "rounded.ecsv") == 0
    whole, rounded = Table.read("w.ecsv"), Table.read("rounded.ecsv")
    assert 0 < np.abs((rounded["w"] - whole["w"]) / whole["w_err"]).max() < 1e-3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--weight", "w"], "no column `w`"),
        (["--cut", "wt > 5"], "empty"),
        (["--dec", "wt"], "outside the footprint"),
        (["--patches", "1"], "number of patches"),
        (["-o", "galaxies.csv"], "one of the inputs"),
    ],
)
def test_bad_input_gets_one_message(files, capsys, arguments, message):
    assert measure("--mask", "mask.fits", *arguments) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_2dflens_matches_exact_weighted_counts(real_data, tmp_path):
    folder, out = real_data / "2dflens", tmp_path / "w.ecsv"
    arguments = [
        folder / "galaxies.parquet",
        "--randoms",
        folder / "randoms.parquet",
        "--weight",
        "wei",
        "-o",
        out,
    ]
    assert main(["measure", *map(str, arguments)]) == 0
    table = Table.read(out)
    points = [
        (hp.ang2vec(f.RA.values, f.Dec.values, lonlat=True), f.wei.to_numpy(float, copy=True))
        for f in (pd.read_parquet(folder / f"{name}.parquet") for name in ("galaxies", "randoms"))
    ]
    exact = reference.points_w(*points, np.geomspace(3, 300, 31))
    assert np.abs((table["w"] - exact) / table["w_err"]).max() < 0.1
