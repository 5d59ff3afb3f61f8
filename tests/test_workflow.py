"""The bright analysis through Snakemake, on a tiny synthetic survey."""

import json
import os
import re
import shutil
import subprocess

import numpy as np
import pytest
from astropy.io import fits
from astropy.table import Table
from pages import read_report
from runs import TINY, Run

from wtheta.io import products, store
from wtheta.theory import ELL, measured_w

CONFIG = TINY | {
    "synthetic": TINY["synthetic"] | {"bias": 1.2345},
    "measure": {"theta": [10, 80], "bins": 6, "patches": 20},
    "calibration": {"mocks": 20, "covariance_mocks": 3},
    "fits": {"far": {"min_scale": 3, "prior": [0, 9]}},
}
MEASURING = {"measure", "calibrate", "cross_check", "validation_calibration"}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    run = Run(tmp_path_factory.mktemp("tiny"), CONFIG)
    run.output = run.snakemake()
    run.copy_code()
    return run


def test_the_tables_that_users_rely_on(run):
    recovery = Table.read(run.results / "validation/recovery.ecsv")
    assert recovery.colnames[:5] == [
        "bias",
        "recovery",
        "biased_sigma",
        "recovered_sigma",
        "recovered_sigma_err",
    ]
    assert list(recovery["bias"]) == ["none", "100A", "survey", "100Ax2"]
    assert list(recovery["recovery"]) == ["default"] * 3 + ["100A"]

    table = Table.read(run.results / "bright/wtheta.ecsv")
    arrays, meta = store.read_arrays(run.results / "bright/covariance.fits")
    np.testing.assert_allclose(np.sqrt(np.diag(arrays["covariance"])), table["w_err"])
    assert (table["w"] != table["w_uncalibrated"]).all()
    assert (table.meta["synthetic"], table.meta["seed"], meta["singular"]) == (True, 1, False)
    origin = table.meta["settings"]["origin"]
    assert origin["survey"]["catalogue"].endswith("brightsample.fits")
    assert (origin["samples"]["far"]["cut"], origin["calibration"]["mocks"]) == (
        "zphot_ANNz2 > 0.2",
        20,
    )
    assert store.read_arrays(run.results / "bright/mock_covariance.fits")[1]["singular"]


def test_clones_carry_their_parents_columns(run):
    clones = Table.read(run.results / "bright/randoms/som/clones.fits")
    parents = Table.read(run.folder / "resources/tiny/synthetic/KiDS_DR4_brightsample.fits")
    assert len(clones) == 3 * np.sum(parents["masked"] == 0)
    np.testing.assert_array_equal(
        clones["zphot_ANNz2"], parents["zphot_ANNz2"][clones["input_row"]]
    )


def test_weights_name_their_galaxies_and_the_report_the_tracers(run):
    weights = Table.read(run.results / "bright/randoms/som/weights.fits")
    parents = Table.read(run.folder / "resources/tiny/synthetic/KiDS_DR4_brightsample.fits")
    np.testing.assert_array_equal(weights["ID"], parents["ID"][weights["input_row"]])
    text = read_report(run.results / "report.html", ["Of the 16 tracers on offer"])
    assert "synthetic survey" in text
    assert "- inconclusive for far: On 4 mocks" in run.output


def test_w_waits_for_validation_only_if_it_is_fitted(tmp_path):
    assert "mock_fields" not in Run(tmp_path, TINY).planned("wtheta")


def test_a_second_run_has_nothing_to_do(run):
    """In a new interpreter, whose sets have another order."""
    assert not Run(run.folder, CONFIG, cold=True).planned()


@pytest.mark.parametrize(
    ("changes", "expected", "spared"),
    [
        ({"clones": 4}, {"clones"}, {"train", "selection", "recover", *MEASURING}),
        (
            {"measure": CONFIG["measure"] | {"jackknife": "delete_one"}},
            {"measure", "fit"},
            {"train", "clones", "recover"},
        ),
        ({"fits": {"far": {"min_scale": 4}}}, {"fit"}, MEASURING),
    ],
)
def test_a_setting_reruns_only_what_it_affects(run, changes, expected, spared):
    planned = run.planned(changes=changes)
    assert expected <= planned
    assert not spared & planned


def test_more_mocks_compute_only_the_new_ones(run):
    plan = run.snakemake("--dry-run", "validate", changes={"mocks": TINY["mocks"] | {"count": 6}})
    assert set(re.findall(r"batch=(\d+-\d+)", plan)) == {"5-6"}
    assert "rule validation_calibration" not in plan


@pytest.mark.parametrize(
    ("module", "old", "new", "expected", "spared"),
    [
        (
            "report/selection.py",
            '"viridis"',
            '"magma"',
            {"selection_figures"},
            {"train", "survey_figures", *MEASURING},
        ),
        (
            "clustering/pairs.py",
            "LEAF = 32",
            "LEAF = 48",
            {"measure"},
            {"train", "selection", "mock_fields"},
        ),
        (
            "api/calibrate.py",
            "np.cov(vectors, rowvar=False)",
            "np.cov(vectors.T)",
            {"mock_covariance"},
            {"result", "page", "selection", *MEASURING},
        ),
        (
            "api/calibrate.py",
            "calibrations(likenesses, mocks)",
            "calibrations(likenesses, count=mocks)",
            {"calibrate", "result", "fit"},
            {"samples", "train", "selection", "measure", "recover", "validation_calibration"},
        ),
        (
            "api/result.py",
            '"calibrated": self',
            '"final": self',
            {"clustering_figures"},
            {"result", "fit"},
        ),
        ("clustering/pairs.py", "Exact weighted", "Weighted", set(), {"page"}),
        ("report/report.html.jinja", ">Files<", ">Outputs<", {"page"}, {"survey_figures"}),
    ],
)
def test_editing_the_package_reruns_only_what_it_affects(run, module, old, new, expected, spared):
    path = run.folder / "src/wtheta" / module
    original = path.read_text()
    assert old in original
    path.write_text(original.replace(old, new))
    try:
        planned = run.planned()
    finally:
        path.write_text(original)
    assert expected <= planned
    assert not spared & planned


@pytest.mark.parametrize(
    ("target", "last", "needless"),
    [
        ("bright", "samples", {"tracers", "synthetic_tiles"}),
        ("randoms", "clones", {"measure", "patches"}),
        ("wtheta", "result", {"clones", "flask_inputs", "fit"}),
        ("mocks", "flask_inputs", {"train", "measure"}),
        ("validate", "recovery", {"measure", "clones", "artificial"}),
        ("fits", "export_fits", {"clones", "unblinded_fit"}),
        ("all", "page", {"artificial", "flask_inputs", "unblinded_fit"}),
    ],
)
def test_each_target_builds_only_what_it_needs(target, last, needless, tmp_path):
    planned = Run(tmp_path, CONFIG).planned(target)
    assert last in planned
    assert not needless & planned


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_the_report_opens_in_a_browser(run, tmp_path):
    page = (run.results / "report.html").read_text()
    probe = """<script>
        const errors = []; onerror = message => errors.push(message);
        onload = () => document.title = JSON.stringify({
            errors,
            widths: [...document.images].map(image => image.naturalWidth),
            overflow: document.documentElement.scrollWidth > innerWidth,
            enlarged: (image => { const w = image.width; image.click(); return image.width > w; })(
                document.images[0]),
        });
    </script>"""
    (tmp_path / "page.html").write_text(page.replace("<head>", f"<head>{probe}"))
    quiet = [
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ]
    options = [
        "--headless",
        "--window-size=500,900",
        f"--user-data-dir={tmp_path}/profile",
        *["--no-sandbox"] * (os.geteuid() == 0),
    ]
    command = ["chromium", *quiet, *options, "--dump-dom", (tmp_path / "page.html").as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=60, check=True).stdout
    seen = json.loads(re.search(r"<title>(.*?)</title>", dom)[1])
    assert (seen["errors"], seen["overflow"], seen["enlarged"]) == ([], False, True)
    assert len(seen["widths"]) == page.count("<figure>") > 10
    assert min(seen["widths"]) > 0
    assert "zphot_ANNz2 &lt;= 0.2" in page
    assert not re.search(r'src="(?!data:)', page)


def test_no_model_of_known_bias_lies_outside_sealed(run):
    """No file has a spectrum, a mock's field or w(θ), or the theory's w(θ), in any array."""
    sealed = run.results / "sealed"
    spectra = store.read_arrays(sealed / "bright/mocks/spectra.fits")[0]["spectra"]
    footprint = products.read_footprint(run.results / "sky/footprint.fits")
    theory = measured_w(spectra[1, 1], np.geomspace(10, 80, 7), footprint)
    mocks = store.read_arrays(sealed / "bright/validation/main/1-2.fits")[0]["true"][:, 0]
    known, checked = [theory, *mocks], 0
    for path in run.results.rglob("*.[fes][ica][tsc][svc]"):
        for values in () if sealed in path.parents else numbers_in(path):
            checked += 1
            assert len(ELL) not in values.shape[-1:], path
            for row in values.reshape(-1, 6) if not values.size % 6 and values.size < 1e4 else ():
                assert not any(np.allclose(row, model, rtol=0.02, atol=0) for model in known), path
    assert checked > 200
    assert not (run.results / "bright/mocks").exists()
    assert str(CONFIG["synthetic"]["bias"]) not in read_report(run.results / "report.html")


def numbers_in(path):
    if path.suffix == ".ecsv":
        arrays = [column.data for column in Table.read(path).itercols()]
    else:
        with fits.open(path, memmap=False) as hdus:
            parts = [hdu.data for hdu in hdus if hdu.data is not None]
        arrays = [a for p in parts for a in ([p[n] for n in p.dtype.names or ()] or [p])]
    return [np.asarray(values) for values in arrays if values.dtype.kind == "f"]


def test_slower_studies_and_mock_catalogues(run):
    run.snakemake("validate_full", "results/tiny/bright/mocks/catalogues/far/3.fits")
    assert "fits to mocks" in read_report(run.results / "validation/report.html")
    table = Table.read(run.results / "validation/full_bright.ecsv")
    assert set(table["study"]) == {"main", "methods", "halved", "doubled", "tilted", "cross"}
    assert np.isfinite(table["recovered_sigma"]).all()
    response = Table.read(run.results / "validation/artificial.ecsv")
    response = response[~response["dummy"] & (response["field"] == "uniform")]
    # So few galaxies fix only the mean. test_depletion.py holds each function to account.
    assert response["mapped_response"].mean() == pytest.approx(1, abs=0.4)


def test_nothing_leaks_before_unblinding_and_later_changes_are_marked(run):
    """This changes the run, so it comes last."""
    key_path = run.folder / "blinding/tiny.key"
    key = key_path.read_text().strip()
    written = [
        p for top in ("results", ".snakemake") for p in (run.folder / top).rglob("*") if p.is_file()
    ]
    contents = {path: path.read_bytes() for path in written} | {"terminal": run.output.encode()}
    assert not [path for path in written if "unblinded" in path.name]

    key_path.rename(key_path.with_name("away"))
    assert "needs the key" in run.snakemake("unblind", check=False)
    assert not list(run.folder.glob("blinding/*unblinded*"))
    key_path.with_name("away").rename(key_path)
    assert "Before unblinding:\nVerdict: " in run.snakemake("unblind")
    assert "same settings, code and data" in read_report(run.results / "report_unblinded.html")
    blinded, true = (
        Table.read(run.results / f"fits/bias_{s}.ecsv")[0] for s in ("blinded", "unblinded")
    )
    assert "b_true" in true.colnames
    assert "b_true" not in blinded.colnames
    assert abs(blinded["b"] - true["b"]) > 0.3 * true["b_err"]
    for path, content in contents.items():
        assert key.encode() not in content, path
        assert bytes.fromhex(key) not in content, path
        assert f"{true['b']:.10f}"[:10].encode() not in content, path
        assert np.array(true["b"], ">f8").tobytes() not in content, path
    words = json.dumps(
        json.loads(contents[run.results / "figures/fits/section.json"]), ensure_ascii=False
    )
    assert f"{blinded['b']:.2f}" in words
    assert not re.search(rf"(?<![\d.]){true['b']:.2f}\d? ?[±+(]", words)

    source = run.folder / "src/wtheta/inference/posterior.py"
    source.write_text(source.read_text().replace("Allow more steps", "Permit more steps"))
    run.snakemake("fits", changes={"clones": 4})
    again = Table.read(run.results / "fits/bias_blinded.ecsv")
    assert again.meta["changed_after_unblinding"] == ["clones", "the code"]
    assert (again["b"][0], again.meta["verdict"][0]) == (blinded["b"], "Verdict: fail")
    run.snakemake("--delete-all-output")
    assert key_path.read_text().strip() == key


def write_points(path, count, rng):
    ra, dec = rng.uniform(10, 12, (2, count))
    Table({"ra": ra, "dec": dec, "z": rng.random(count)}).write(path, overwrite=True)


@pytest.fixture
def own(tmp_path, rng):
    write_points(tmp_path / "c.csv", 500, rng)
    write_points(tmp_path / "r.parquet", 5000, rng)
    return Run(tmp_path, {"name": "own", "survey": {"catalogue": "c.csv", "randoms": "r.parquet"}})


@pytest.mark.parametrize(
    ("changes", "dry", "message"),
    [
        ({"mesure": {}}, False, "`mesure` is not a setting. Did you mean `measure`?"),
        ({"survey": {"catalogue": "a.csv", "randoms": "b.csv"}}, True, "a.csv"),
        ({"samples": {"far": "z > 9"}}, False, "The sample is empty"),
        ({"samples": {"far": "zz > 0.5"}}, True, "no column `zz` in c.csv"),
        ({"tracers": {"t": {"table": "r.parquet", "column": "a / z"}}}, True, "`a` in r.parquet"),
        ({"survey": {"catalogue": "c.csv", "randoms": "c.csv"}}, False, "on top of them"),
    ],
)
def test_bad_input_gets_one_message_and_no_traceback(own, changes, dry, message):
    options = ["--cores", "1", *["--dry-run"] * dry]
    output = own.snakemake(*options, "--", "bright", changes=changes, check=False)
    assert message in output
    assert output.count("wtheta: error") == 1
    assert "Traceback" not in output


def test_an_input_that_an_older_file_replaces_is_read_again(own, rng):
    target = "results/own/bright/catalogue.fits"
    own.snakemake(target)
    write_points(own.folder / "c.csv", 400, rng)
    os.utime(own.folder / "c.csv", (1e9, 1e9))
    assert own.planned(target) == {"samples"}
