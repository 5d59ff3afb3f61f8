"""The library's front door, and that the command and the workflow go through the same one."""

import ast
import inspect
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import healpy as hp
import healsparse
import numpy as np
import pandas as pd
import pytest
import sacc
import skies
from astropy.table import QTable, Table
from outside_method import Binned
from pages import read_report
from runs import ROOT, Run

import wtheta as wt
from wtheta.cli import main
from wtheta.selection import registry

THETA, CUT = (15, 100, 5), "0.1 < z < 0.6"
QUICK = {"mocks": 20, "patches": 20, "seed": 3}


@pytest.fixture(scope="module")
def sky(tmp_path_factory):
    """A survey that loses galaxies where it is shallow, in memory and in files."""
    folder, rng = tmp_path_factory.mktemp("api"), np.random.default_rng(1)
    footprint = skies.box(30, -30, 9, 6, 256)
    _, y, z = skies.centres(footprint).T
    maps = {}
    for name, values in {"mask": 1, "depth": np.sin(150 * y) * np.cos(110 * z), "dust": z}.items():
        maps[name] = np.full(12 * 256**2, hp.UNSEEN)
        maps[name][footprint.pixels] = values
        hp.write_map(folder / f"{name}.fits", maps[name], nest=True)
    truth = wt.Selection.normalised(footprint, 1 + 0.5 * maps["depth"][footprint.pixels])
    ra, dec = skies.galaxies(footprint, 16_000, rng, selection=truth, clustered=0.4).angles
    ra, dec = np.r_[ra, np.full(50, 100.0)], np.r_[dec, rng.uniform(0, 5, 50)]
    columns = {
        "ra": ra,
        "dec": dec,
        "z": rng.uniform(0, 0.7, len(ra)),
        "w": rng.uniform(1, 2, len(ra)),
    }
    frame = pd.DataFrame(columns).sample(frac=1, random_state=1)
    frame["ID"] = frame.index + 10**12
    frame.loc[frame.index[:30], "z"] = np.nan
    frame.to_parquet(folder / "galaxies.parquet", index=False)
    tracers = {name: folder / f"{name}.fits" for name in ("depth", "dust")}
    survey = wt.Survey(folder / "mask.fits", tracers=tracers, tracer_nside=256)
    galaxies = survey.sample(frame, cut=CUT, weight="w", redshift="z", redshift_error=0.02)
    return SimpleNamespace(**locals())


@pytest.fixture(scope="module")
def result(sky):
    return wt.measure(sky.galaxies, THETA, **QUICK, threads=2)


def run_of(sky, **settings):
    config = {
        "name": "api",
        "seed": 3,
        "survey": {
            "catalogue": "galaxies.parquet",
            "mask": "mask.fits",
            "weight": "w",
            "redshift": "z",
            "redshift_error": 0.02,
        },
        "samples": {"total": CUT},
        "tracers": {"depth": "depth.fits", "dust": "dust.fits"},
        "tracer_nside": 256,
        "measure": {"theta": list(THETA[:2]), "bins": THETA[2], "patches": 20},
        "calibration": {"mocks": 20},
        "mocks": {"count": 4, "batch": 3, "nside": 256},
    }
    return Run(sky.folder, config | settings)


def test_the_library_the_command_and_the_workflow_agree(sky, result, monkeypatch, capsys):
    run = run_of(sky, fits={"total": {"min_scale": 4, "prior": [0, 20]}})
    run.snakemake("wtheta", "validate", "fits")
    monkeypatch.chdir(sky.folder)
    command = "measure galaxies.parquet --mask mask.fits --theta 15 100 5 --weight w --patches 20"
    command += " --tracer depth=depth.fits --tracer dust=dust.fits --tracer-nside 256 --mocks 20"
    command += " --seed 3 --threads 1 -o w.ecsv --save-weights weights.fits --plot w.png"
    assert main([*command.split(), "--cut", CUT]) == 0
    assert capsys.readouterr().out.strip() == str(result.verdict)
    assert Path("w.png").stat().st_size > 5000

    assert (
        (result.w_uniform - result.w)[0]
        > 3 * result.error[0]
        > abs(result.w - result.w_uncalibrated)[0]
        > 0
    )
    for path in ("w.ecsv", run.results / "bright/wtheta.ecsv"):
        for name in ("w", "w_err", "w_uncalibrated", "w_uniform"):
            np.testing.assert_allclose(Table.read(path)[name], result.table[name], rtol=1e-6)
    for path in ("weights.fits", run.results / "bright/randoms/som/weights.fits"):
        table = Table.read(path)
        np.testing.assert_allclose(table["PHOTOMETRIC_WEIGHT"], result.weights[table["input_row"]])
        np.testing.assert_array_equal(table["ID"], sky.frame["ID"].iloc[table["input_row"]])

    fit = wt.fit_bias(result, blinding="blinding/api.key", min_scale=4, prior=(0, 20), seed=3)
    assert fit.verdict.checks[:3] == result.verdict.checks[:3]
    assert fit.b == pytest.approx(Table.read(run.results / "fits/bias_blinded.ecsv")["b"][0], 1e-4)
    options = {"mocks": 4, "calibration_mocks": 20, "nside": 256, "patches": 20, "seed": 3}
    ours, theirs = (
        wt.validate(sky.galaxies, THETA, **options).table,
        run.results / "validation/recovery.ecsv",
    )
    np.testing.assert_allclose(
        ours["recovered_sigma"], Table.read(theirs)["recovered_sigma"], rtol=1e-4
    )


def test_weights_are_right_row_for_row_on_a_shuffled_frame(sky, result):
    frame = sky.frame.assign(w_sys=result.weights)
    kept = frame.eval(CUT) & (frame.ra < 90)
    assert frame.w_sys.notna().equals(kept)
    assert sky.galaxies.rows == (len(frame), frame.eval(CUT).sum(), kept.sum())
    pixels = hp.ang2pix(256, frame.ra[kept].values, frame.dec[kept].values, nest=True, lonlat=True)
    found = result.correction.selections["total"]
    expected = 1 / pd.Series(found.values, found.pixels)[pixels].values
    np.testing.assert_allclose(frame.w_sys[kept], expected)
    assert np.corrcoef(expected, 1 / (1 + 0.5 * sky.maps["depth"][pixels]))[0, 1] > 0.95


def test_a_method_from_outside_is_corrected_calibrated_and_validated(sky, monkeypatch):
    monkeypatch.setitem(registry.METHODS, "binned", None)
    wt.register_method("binned", Binned)
    result = wt.measure(sky.galaxies, THETA, correction="binned", **QUICK)
    assert (result.w_uniform - result.w)[0] > 3 * result.error[0]
    assert (result.w != result.w_uncalibrated).all()
    options = {"mocks": 4, "calibration_mocks": 20, "nside": 256, "patches": 20, "seed": 3}
    row = wt.validate(sky.galaxies, THETA, correction="binned", **options).table[1]
    assert row["calibrated"]
    assert row["biased_sigma"] > 5 * row["recovered_sigma"]

    setups = {"binned": {"method": "outside_method:Binned", "bins": 6}}
    run = run_of(sky, name="outside", setups=setups, correction="binned", clones=2)
    run.env["PYTHONPATH"] = str(ROOT / "tests")
    run.snakemake()
    np.testing.assert_allclose(
        Table.read(run.results / "bright/wtheta.ecsv")["w"], result.w, rtol=1e-6
    )
    read_report(run.results / "report.html", ["With ridge instead"])
    theirs = Table.read(run.results / "validation/recovery.ecsv")[1]
    assert theirs["recovered_sigma"] == pytest.approx(row["recovered_sigma"], rel=1e-4)
    assert len(Table.read(run.results / "bright/randoms/binned/clones.fits")) > 2 * len(
        sky.galaxies
    )


def big_endian(frame):
    return {name: column.to_numpy().astype(">f8") for name, column in frame.items()}


def as_healsparse(values):
    sparse, seen = healsparse.HealSparseMap.make_empty(8, 256, float), values != hp.UNSEEN
    sparse[np.flatnonzero(seen)] = values[seen]
    return sparse


@pytest.mark.parametrize(
    ("as_map", "as_table"),
    [
        (lambda m: (m, "nested"), lambda f: QTable(big_endian(f), units={"ra": "deg"})),
        (lambda m: (m, "nested"), lambda f: pd.DataFrame(big_endian(f))),
        (lambda m: hp.reorder(m, n2r=True), lambda f: f.to_dict("series")),
        (lambda m: {"path": hp.ma(m), "ordering": "nested"}, lambda f: f.to_records(index=False)),
        (as_healsparse, lambda f: f.convert_dtypes().assign(odd=[object()] * len(f))),
    ],
)
def test_objects_in_memory_give_what_files_do(sky, as_map, as_table):
    maps = {name: as_map(values) for name, values in sky.maps.items()}
    survey = wt.Survey(maps.pop("mask"), tracers=maps, tracer_nside=256, ordering="ring")
    galaxies = survey.sample(as_table(sky.frame), cut=CUT, weight="w")
    np.testing.assert_array_equal(survey.tracers.maps["dust"], sky.survey.tracers.maps["dust"])
    np.testing.assert_array_equal(galaxies.sample.weights, sky.galaxies.sample.weights)


def test_several_samples_with_randoms(sky, rng, tmp_path):
    ra, dec = skies.galaxies(sky.footprint, 30_000, rng).angles
    column = {"table": sky.frame, "column": "dec", "keep": [None, "90%"]}
    survey = wt.Survey(
        randoms={"ra": ra, "dec": dec},
        tracers={"depth": sky.tracers["depth"], "dec": column},
        tracer_nside=128,
    )
    samples = {n: survey.sample(sky.frame, cut=c) for n, c in (("a", "z < 0.2"), ("b", "z > 0.5"))}
    assert samples["a"].randoms is samples["b"].randoms
    assert len(samples["a"].randoms) == pytest.approx(0.9 * len(ra), rel=0.03)
    result = wt.measure(samples, (10, 30, 2), cross=[("a", "b")], mocks=0, patches=10)
    assert result.covariance.shape == (6, 6)
    np.testing.assert_array_equal(result["b", "a"].w, result.w[4:])
    assert np.isfinite(result["b"].weights).sum() == len(samples["b"])
    assert result.verdict.status == "inconclusive"
    result.correction.save_clones(tmp_path / "clones.fits", 2)
    clones = Table.read(tmp_path / "clones.fits")
    assert np.sum(clones["sample"] == "a") == np.sum(clones["z"] < 0.2) == 2 * len(samples["a"])


def test_results_save_load_and_plot(sky, result, tmp_path):
    for suffix in ("fits", "ecsv", "sacc"):
        result.save(tmp_path / f"new/w.{suffix}")
    loaded = wt.Result.load(tmp_path / "new/w.fits")
    for name in ("theta", "w", "w_uncalibrated", "w_uniform", "covariance", "weights"):
        np.testing.assert_array_equal(getattr(loaded, name), getattr(result, name))
    assert (repr(loaded), loaded.verdict.checks) == (repr(result), result.verdict.checks)
    assert loaded.provenance.settings["samples"]["total"]["cut"] == CUT
    for suffix in ("fits", "ecsv"):
        np.testing.assert_array_equal(Table.read(tmp_path / f"new/w.{suffix}")["w"], result.w)
    data = sacc.Sacc.load_fits(str(tmp_path / "new/w.sacc"))
    theta, w, covariance = data.get_theta_xi("galaxy_density_xi", "total", "total", return_cov=True)
    np.testing.assert_allclose(
        np.c_[theta, w, covariance], np.c_[result.theta, result.w, result.covariance]
    )
    assert [len(ax.containers) for ax in loaded.plot().axes] == [3]

    fit = wt.fit_bias(loaded, blinding=tmp_path / "key", min_scale=4, prior=(0, 20))
    fit.save(tmp_path / "fit.fits")
    assert repr(wt.BiasFit.load(tmp_path / "fit.fits")) == repr(fit)
    assert "blinded" in fit.plot().axes[0].get_xlabel()
    assert loaded.plot_null_tests().axes[0].get_xlabel() == "depth"
    true = wt.fit_bias(result, blinding=None, min_scale=4, prior=(0, 20))
    result.save(tmp_path / "w.2pt.fits")
    for name in ("new/w.sacc", "w.2pt.fits"):
        options = {"min_scale": 4, "prior": (0, 20), "mask": sky.footprint}
        from_file = wt.fit_bias(tmp_path / name, blinding=None, **options)
        assert from_file.b == pytest.approx(true.b, abs=0.1 * true.error)
        assert from_file.verdict.checks[:3] == result.verdict.checks[:3]
    assert 0.3 < abs(fit.b - true.b) / true.error < 2.5


def test_a_validation_saves_loads_and_plots(sky, tmp_path):
    validation = wt.validate(
        sky.galaxies,
        THETA,
        contaminations={"true": sky.truth},
        mocks=3,
        calibration_mocks=0,
        nside=256,
    )
    validation.save(tmp_path / "v.ecsv")
    loaded = wt.Validation.load(tmp_path / "v.ecsv")
    assert repr(loaded) == repr(validation)
    assert [ax.get_title()[-4:] for ax in loaded.plot().axes] == ["none", "true"]


def test_withheld_angles_pass_through_the_whole_chain(sky, rng, tmp_path):
    fine = skies.with_holes(sky.footprint.resampled(2048), rng, per_deg2=15)
    ra, dec = skies.galaxies(fine, 40_000, rng, selection=sky.truth, clustered=0.2).angles
    survey = wt.Survey(fine.resampled(256), tracers=sky.tracers, tracer_nside=256)
    galaxies = survey.sample({"ra": ra, "dec": dec}, nz=sky.galaxies.nz)
    for correction in ("som", "ridge"):
        result = wt.measure(galaxies, (5, 150, 8), correction=correction, **QUICK)
        withheld = np.isnan(result.w)
        assert withheld[0]
        assert np.isfinite(result.covariance[-3:, -3:]).all()
        assert "nan" not in str(result.verdict)
        assert "withheld" in str(result.verdict)
    result.save(tmp_path / "w.sacc")
    assert len(sacc.Sacc.load_fits(str(tmp_path / "w.sacc")).mean) == np.sum(~withheld)
    fit = wt.fit_bias(result, blinding=None, min_scale=0, prior=(0, 20))
    assert fit.table["dof"][0] == np.sum(~withheld) - 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s, r: wt.Survey(), "either a `mask` or `randoms`"),
        (lambda s, r: wt.Survey(s.maps["mask"]), "Set `ordering`"),
        (lambda s, r: wt.Survey(np.ones(100), ordering="ring"), "is no map"),
        (lambda s, r: wt.Survey({"path": "m.fits", "order": "ring"}), "Did you mean `ordering`"),
        (lambda s, r: s.survey.sample({"ra": [1, 2], "dec": [1]}), "of one length"),
        (lambda s, r: wt.measure(s.frame), r"survey\.sample"),
        (lambda s, r: wt.measure([s.galaxies, s.galaxies]), "own `name`"),
        (lambda s, r: wt.measure(s.galaxies, (3, 300)), "whole number of bins"),
        (lambda s, r: wt.measure(s.galaxies, mocks=5), "at least 20"),
        (lambda s, r: wt.measure(s.galaxies, jackknife="boot"), "'match' or 'delete_one'"),
        (
            lambda s, r: wt.measure(s.galaxies, cross=[("total", "far")]),
            "`far`, which is no sample",
        ),
        (lambda s, r: wt.correct(s.galaxies, "rige"), "Did you mean `ridge`"),
        (lambda s, r: wt.correct(s.galaxies, {"size": 1}), "`size`"),
        (lambda s, r: wt.correct(s.galaxies, "100A"), "which the survey lacks"),
        (lambda s, r: s.survey.sample(s.frame, redshift_error=0), "needs the column `redshift`"),
        (
            lambda s, r: wt.fit_bias(
                wt.measure(s.survey.sample(s.frame, redshift="z"), THETA, correction=None, mocks=0),
                blinding=None,
            ),
            "`redshift_error`",
        ),
        (lambda s, r: r.save("w.txt"), "End its name in"),
        (lambda s, r: r["near"], "was not measured"),
    ],
)
def test_mistakes_name_their_remedy(sky, result, call, message):
    with pytest.raises(wt.InputError, match=message):
        call(sky, result)


def test_every_name_is_documented_and_none_is_imported_early():
    imports = ast.walk(ast.parse(Path(wt.__file__).read_text()))
    typed = {node.asname for node in imports if isinstance(node, ast.alias) and node.asname}
    assert typed == set(wt.__all__)
    manual = (ROOT / "docs/api.md").read_text()
    assert all(inspect.getdoc(getattr(wt, name)) and f"wt.{name}" in manual for name in wt.__all__)
    code = "import sys, wtheta; assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_only_the_adapter_takes_a_snakemake_object():
    def takes_one(path):
        nodes = ast.walk(ast.parse(path.read_text()))
        return any(isinstance(node, ast.arg) and node.arg == "snakemake" for node in nodes)

    adapter = {path.name for path in ROOT.glob("src/**/*.py") if takes_one(path)}
    assert adapter == {"job.py", "inputs.py"}
