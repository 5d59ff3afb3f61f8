"""config/kids-dr4.yaml, on a small release that is served from the loopback."""

import os
import re
from pathlib import Path

import numpy as np
import pytest
import release
import yaml
from astropy.table import Table
from pages import read_report
from runs import ROOT, SMALL_SOM, Run

from wtheta.io import products, store

SMALL = {
    "tracer_nside": 512,
    "setups": {"som": SMALL_SOM},
    "samples": {"total": None},
    "compare": [],
    "clones": 2,
    "measure": {"theta": [10, 60], "bins": 5, "patches": 12},
    "calibration": {"mocks": 0},
    "mocks": {"count": 3, "nside": 256},
    "validation": {"biases": ["som"]},
}
RED = {
    "samples": {
        "dense": {"l_min": 0.5, "density": 1e-3, "edges": [0.3, 0.6]},
        "luminous": {"l_min": 1, "density": 2.5e-4, "edges": [0.4, 0.7]},
    },
    "measure": {"bins": 6, "patches": 20},
    "calibration": {"mocks": 20},
    "validation": {"samples": ["dense_0.3_0.6"]},
    "fitting": {"joint": True, "physics": "limber"},
    "fits": {name: {"min_scale": 0} for name in ("dense_0.3_0.6", "luminous_0.4_0.7")},
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    served, folder = tmp_path_factory.mktemp("archive"), tmp_path_factory.mktemp("kids")
    own = folder / "resources/kids"
    own.mkdir(parents=True)
    real = Path(os.environ.get("WTHETA_TEST_DATA", "/nonexistent"), "kids/dr4_five_rows.csv")
    survey = release.write_release(served, own, Table.read(real).colnames if real.exists() else ())
    with release.serving(served) as address:
        config = release.config_for(address, served, own) | SMALL
        config["lrg"] |= RED
        run = Run(folder, config)
        run.survey, run.served = survey, served
        run.snakemake("all", "unblind")
        yield run


def test_all_1006_tiles_are_planned_and_manual_inputs_listed_at_once(tmp_path):
    config = yaml.safe_load((ROOT / "config/kids-dr4.yaml").read_text())
    config["tiles"]["list"] = str(ROOT / config["tiles"]["list"])
    plan = Run(tmp_path, config).snakemake("--dry-run", "--quiet", "rules")
    assert re.search(r"^download +2014$", plan, re.MULTILINE)
    for name in ("gaia", "GAMA", "SDSS", "2dFLenS"):
        assert re.search(rf"resources/kids/{name}.fits\n +From ", plan)


def test_the_release_reaches_the_report(run):
    assert "Galaxy bias (blinded)" in read_report(run.results / "report.html")
    footprint = products.read_footprint(run.results / "sky/footprint.fits")
    assert footprint.area == pytest.approx(run.survey.footprint.area, rel=0.005)

    tracers = products.read_tracers(run.results / "sky/tracers.fits")
    truth = run.survey.conditions
    pixel = tracers.grid.index(truth.grid.pixels, truth.grid.nside)
    for name in ("psf_fwhm", "MAG_LIM_i"):
        assert np.corrcoef(tracers.maps[name][pixel], truth.maps[name])[0, 1] > 0.9

    for setup in ("som", "ridge"):
        weights = Table.read(run.results / f"lrg/randoms/{setup}/weights.fits")
        assert weights["ID"][0].startswith("KiDSDR4")

    bins = Table.read(run.results / "lrg/tables/bins.ecsv")
    assert (bins["scatter"] < 0.025).all()
    assert store.read_native(run.results / "lrg/members/dense.fits")["ID"][0].startswith("KiDSDR4")


def test_the_red_bins_have_their_true_bias(run):
    table = Table.read(run.results / "fits/bias_unblinded.ecsv")
    print(table["sample", "b", "b_err"])
    assert len(set(table["fit"])) == 1 < len(table)
    assert (table["b_err"] < 0.35 * release.RED_BIAS).all()
    assert (np.abs(table["b"] - release.RED_BIAS) < 2.5 * table["b_err"]).all()


def test_the_size_of_a_batch_of_tiles_changes_nothing(run):
    wanted = [run.results / name for name in ("sky/tracers.fits", "lrg/members/dense.fits")]
    before = [store.read_native(path).as_array() for path in wanted]
    targets = [str(path.relative_to(run.folder)) for path in wanted]
    run.snakemake(*targets, changes={"tiles": run.config["tiles"] | {"batch": 50}})
    assert [store.read_native(path).as_array().tobytes() for path in wanted] == [
        b.tobytes() for b in before
    ]


def test_a_corrupt_tile_is_named_and_no_input_is_ever_deleted(run):
    inputs = {p: p.stat().st_mtime_ns for p in (run.folder / "resources").rglob("*") if p.is_file()}
    run.snakemake("--delete-all-output")
    assert {path: path.stat().st_mtime_ns for path in inputs} == inputs

    tile = sorted(path for path in inputs if path.name.endswith("ugriZYJHKs_msk.fits.gz"))[0]
    tile.write_bytes(tile.read_bytes()[:5000])
    output = run.snakemake("results/kids-dr4/tiles/1/masks.fits", check=False)
    assert re.search(rf"wtheta: error: .*{tile.name}", output)
    assert tile.stat().st_size == 5000
