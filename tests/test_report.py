"""Reports of users' own surveys, of every shape."""

import healpy as hp
import numpy as np
import pytest
import skies
from astropy.table import Table
from pages import read_report
from runs import Run

from wtheta.sky.maps import Selection

UNIT = "<b>$e^-$_</b> & <script>"
SIX = {f"_bin.{k}": f"{0.3 * k:g} < z <= {0.3 * k + 0.3:g}" for k in range(6)}
QUICK = {
    "name": "own",
    "tracer_nside": 128,
    "measure": {"theta": [30, 100], "bins": 3, "patches": 12},
    "mocks": {"count": 3, "nside": 128},
    "calibration": {"mocks": 20},
    "clones": 0,
    "compare": [],
}
SURVEYS = {
    "no tracer, six samples, redshifts": {
        "survey": {"catalogue": "galaxies.fits", "randoms": "randoms.fits", "redshift": "z"},
        "samples": SIX,
        "calibration": {"mocks": 64},
    },
    "one tracer, six samples, no mocks": {
        "survey": {"counts": "counts.fits", "mask": "mask.fits"},
        "samples": dict.fromkeys(SIX),
        "tracers": {"map0": {"map": "map0.fits", "value_unit": UNIT}},
        "calibration": {"mocks": 0},
    },
    "thirty tracers, one sample": {
        "survey": {"counts": "counts.fits", "mask": "mask.fits"},
        "tracers": {f"map{k}": {"map": f"map{k}.fits", "check_only": k == 1} for k in range(30)},
    },
}


@pytest.fixture
def folder(tmp_path, rng):
    """The density follows `map0` and `map1`."""
    footprint = skies.box(0, -30, 16, 12, 128)
    maps = np.sin(rng.normal(0, 90, (8, 30, 3)) @ skies.centres(footprint).T).sum(axis=0)
    selection = Selection.normalised(footprint, np.exp(0.1 * maps[0] + 0.1 * maps[1]))
    galaxies = skies.galaxies(footprint, 18_000, rng, selection=selection, clustered=0.2)
    for name, points in (
        ("galaxies", galaxies),
        ("randoms", skies.galaxies(footprint, 30_000, rng)),
    ):
        table = Table(skies.table(points, z=rng.uniform(0, 1.8, len(points))))
        table.write(tmp_path / f"{name}.fits")
    named = {f"map{k}": values for k, values in enumerate(maps)}
    for name, values in (named | {"mask": 1, "counts": galaxies.counts(footprint)}).items():
        sky = np.full(12 * 128**2, hp.UNSEEN, np.float32)
        sky[footprint.pixels] = values
        hp.write_map(tmp_path / f"{name}.fits", sky, nest=True, column_units="nmgy")
    return tmp_path


@pytest.mark.parametrize(
    ("survey", "verdict", "words"),
    [
        ("no tracer, six samples, redshifts", "fail", ["They share a systematic", *SIX]),
        ("one tracer, six samples, no mocks", "inconclusive", ["not calibrated", UNIT, *SIX]),
        ("thirty tracers, one sample", "fail", ["The density follows map1", "Of the 29 tracers"]),
    ],
)
def test_the_verdict_reaches_the_terminal_the_report_and_the_files(folder, survey, verdict, words):
    run = Run(folder, QUICK | SURVEYS[survey])
    output, line = run.snakemake(), f"Verdict: {verdict}"
    text = read_report(run.results / "report.html", words)
    assert line in output
    assert text.index(line) < text.index("The angular correlation function")
    assert "KiDS" not in text
    for name in ("wtheta.ecsv", "covariance.fits", "data_vector.sacc", "data_vector.2pt.fits"):
        assert line.encode() in (run.results / "bright" / name).read_bytes()
    if "thirty" in survey:
        assert "map7 [nmgy]" in Table.read(run.results / "bright/null_tests.ecsv")["label"]
