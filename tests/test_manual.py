"""The manual's examples run, and what it points to exists."""

import pkgutil
import re
import shlex
import subprocess
import sys
from pathlib import Path

import healpy as hp
import numpy as np
import pytest
import skies
import yaml
from astropy.table import Table
from runs import ROOT, Run

from wtheta.config import load
from wtheta.config.base import merged
from wtheta.sky.maps import Selection

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "config/README.md"])


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


OWN = blocks("docs/your-survey.md", "yaml")[0]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The files that the examples name: a survey that loses galaxies where it is shallow."""
    folder, rng = tmp_path_factory.mktemp("mine"), np.random.default_rng(0)
    footprint = skies.box(30, -30, 8, 6, 256)
    _, y, z = skies.centres(footprint).T
    depth = np.sin(150 * y) * np.cos(110 * z)
    for name, values in (("mask", footprint.values), ("depth", depth), ("ebv", z)):
        sky = np.full(12 * 256**2, hp.UNSEEN)
        sky[footprint.pixels] = values
        hp.write_map(folder / f"{name}.fits", sky, nest=True)
    selection = Selection.normalised(footprint, 1 + 0.4 * depth)
    for name, count, clustered in (("galaxies", 8000, 0.6), ("randoms", 20_000, 0)):
        ra, dec = skies.galaxies(
            footprint, count, rng, selection=selection, clustered=clustered
        ).angles
        table = Table({"ra": ra, "dec": dec, "w_fkp": np.ones(len(ra))})
        for column, low, high in (
            ("z", 0.1, 0.6),
            ("FWHM", 0.6, 0.8),
            ("u", 20, 23),
            ("i", 18, 19),
        ):
            table[column] = rng.uniform(low, high, len(ra))
        table.write(folder / f"{name}.fits")
        table.write(folder / f"{name}.csv")
    return folder


def test_fifteen_lines_reach_a_calibrated_w_and_the_commands_work(folder):
    assert len(OWN.splitlines()) <= 15
    smaller = {
        "tracer_nside": 256,
        "calibration": {"mocks": 20},
        "measure": {"theta": [20, 100], "bins": 4},
        "setups": {"som": {"size": 20}},
        "compare": [],
    }
    run = Run(folder, yaml.safe_load(OWN) | smaller)
    run.snakemake("wtheta", "randoms")
    table = Table.read(run.results / "bright/wtheta.ecsv")[0]
    assert (
        0
        < abs(table["w"] - table["w_uncalibrated"])
        < table["w_err"]
        < table["w_uniform"] - table["w"]
    )

    for line in "".join(blocks("docs/your-survey.md", "sh")).splitlines():
        program, *arguments = shlex.split(line)
        subprocess.run(
            [Path(sys.executable).with_name(program), *arguments], cwd=folder, check=True
        )
        assert len(Table.read(folder / arguments[-1])) == 30


def test_python_examples(folder, monkeypatch):
    monkeypatch.chdir(folder)
    frame = Table.read("galaxies.fits").to_pandas().rename(columns={"w_fkp": "w"})
    names = {"frame": frame, "dust_map": (hp.read_map("ebv.fits"), "ring")}
    for page in ("docs/api.md", "docs/fits.md"):
        exec("\n".join(blocks(page, "python")), names)
    assert names["fit"].blinded
    assert names["result"].verdict.status != "fail"
    assert frame["w_sys"].std() > 0.1
    assert {Path(name).exists() for name in ("w.sacc", "blinding/mine.key")} == {True}
    raw, final, uniform = (names[name] for name in ("raw", "measurement", "uniform"))
    assert 0 < abs(final.w - raw.w)[0] < raw.error[0] < (uniform.w - raw.w)[0]


def test_the_red_sequence_example(real_data):
    rows = Table.read(real_data / "boss/boss_dr10.csv")
    mag, mag_err = (
        np.transpose([rows[f"{band}{end}"] for band in "ugriz"]) for end in ("", "_err")
    )
    names = {"mag": mag, "mag_err": mag_err, "ref_mag": rows["r"], "z_spec": rows["z_spec"]}
    exec(*blocks("docs/red-sequence.md", "python"), names)
    assert abs(np.nanmedian(names["table"]["z_red"] - rows["z_spec"])) < 0.003


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_configs_load_and_links_resolve(page):
    for text in blocks(page, "yaml") if page.name != "clusters.md" else []:
        given = yaml.safe_load(text)
        whole = "name" in given and given.keys() & {"survey", "tiles"}
        assert load(given if whole else merged(yaml.safe_load(OWN), given)).name
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target


def test_every_function_in_the_map_of_the_papers_exists():
    cells = [
        row.split("|")[2]
        for row in (ROOT / "docs/papers.md").read_text().splitlines()
        if "`" in row and row[0] == "|"
    ]
    names = re.findall(r"`([\w.]+)`", "".join(cells))
    assert len(names) > 40
    assert all(pkgutil.resolve_name(f"wtheta.{name}") for name in names)
