import os
import subprocess
from itertools import dropwhile, takewhile

import healpy as hp
import numpy as np
import pytest
import skies
from astropy.io import fits
from astropy.table import Table

import wtheta as wt
from wtheta.clustering.bins import Bins
from wtheta.clustering.fields import Correlation
from wtheta.clustering.map_engine import measure
from wtheta.errors import InputError
from wtheta.io import flask
from wtheta.sky.maps import Footprint
from wtheta.sky.patches import make_patches
from wtheta.sky.redshifts import bright_redshifts
from wtheta.theory import ELL

FOOTPRINT = skies.box(0, -30, 4, 3, 256)


def w_of(galaxies):
    return measure(
        [Correlation.auto(galaxies)], FOOTPRINT, make_patches(FOOTPRINT, 6), Bins(10, 60, 4)
    )[0].w


def write(path, galaxies, angular_coord, names=None):
    """The galaxies as field 1, and a hundred more as field 2."""
    ra, dec = (np.r_[angles, angles[:100] + 0.01] for angles in galaxies.angles)
    angles = [
        {"theta": np.radians(90 - dec), "phi": np.radians(ra)},
        {"phi": ra, "theta": 90 - dec},
        {"dec": dec, "ra": ra},
    ][angular_coord]
    angles = dict(zip(names or angles, angles.values(), strict=True))
    table = Table(
        {"z": np.full(len(ra), 0.2), **angles, "galtype": 1 + (np.arange(len(ra)) >= len(galaxies))}
    )
    if path.suffix == ".dat":
        table.write(path, format="ascii.commented_header")
    else:
        columns = [
            fits.Column(n, "I4" if n == "galtype" else "D25.17", "radians", array=table[n])
            for n in table.colnames
        ]
        fits.TableHDU.from_columns(columns, name="GALAXY_CAT").writeto(path)


@pytest.mark.parametrize("angular_coord", [0, 1, 2])
@pytest.mark.parametrize("name", ["cat.dat", "cat.fits"])
def test_each_convention_gives_the_same_w(name, angular_coord, tmp_path, rng):
    galaxies = skies.galaxies(FOOTPRINT, 2000, rng, clustered=0.5)
    write(tmp_path / name, galaxies, angular_coord)
    read = flask.read_catalogue(tmp_path / name, angular_coord, FOOTPRINT, field=1)
    np.testing.assert_allclose(w_of(read), w_of(galaxies), atol=1e-6)


def mocks_in(folder, densities, angular_coord=None, footprint=FOOTPRINT):
    settings = {
        "maps": None,
        "catalogues": f"{folder}/{{mock}}.dat",
        "angular_coord": angular_coord,
    }
    return wt.Mocks(footprint, None, densities, flask=settings)


@pytest.mark.parametrize(("written", "stated"), [(0, 1), (1, 0), (0, 2), (1, None)])
def test_the_wrong_convention_is_refused(written, stated, tmp_path, rng):
    write(tmp_path / "1.dat", skies.galaxies(FOOTPRINT, 2000, rng), written)
    with pytest.raises(InputError, match="angular_coord"):
        mocks_in(tmp_path, {"a": 0.01}, stated).parent(1, "a")


@pytest.mark.parametrize(
    ("name", "written", "names", "stated"),
    [("c.dat", 2, None, 0), ("c.dat", 1, None, 2), ("c.fits", 1, ("ra", "dec"), 2)],
)
@pytest.mark.parametrize("dec", [-30, 20])
def test_the_names_of_columns_overrule_the_setting(
    name, written, names, stated, dec, tmp_path, rng
):
    footprint = skies.box(0, dec, 4, 3, 256)
    galaxies = skies.galaxies(footprint, 2000, rng)
    write(tmp_path / name, galaxies, written, names)
    read = flask.read_catalogue(tmp_path / name, stated, footprint, field=1)
    np.testing.assert_allclose(read.xyz, galaxies.xyz, atol=1e-9)


def test_a_catalogue_without_galtype_cannot_serve_several_samples(tmp_path, rng):
    ra, dec = skies.galaxies(FOOTPRINT, 2000, rng).angles
    Table({"ra": ra, "dec": dec}).write(tmp_path / "1.dat", format="ascii.commented_header")
    assert len(mocks_in(tmp_path, {"a": 0.01}).parent(1, "a").sample) == len(ra)
    with pytest.raises(InputError, match="galtype"):
        mocks_in(tmp_path, {"a": 0.01, "b": 0.01}).parent(1, "b")


@pytest.mark.parametrize("already", [False, True])
def test_catalogues_follow_a_masks_fractions_once(already, tmp_path, rng):
    fractions = np.where(np.arange(len(FOOTPRINT.pixels)) % 2, 0.4, 1)
    mask = Footprint(FOOTPRINT.nside, FOOTPRINT.pixels, fractions)
    write(tmp_path / "1.dat", skies.galaxies(mask if already else FOOTPRINT, 20_000, rng), 2)
    counts = mocks_in(tmp_path, {"a": 0.01}, footprint=mask).parent(1, "a").sample.counts(mask)
    assert counts[1::2].mean() / counts[::2].mean() == pytest.approx(0.4, rel=0.06)


def test_maps_of_counts_are_refused(tmp_path, rng):
    hp.write_map(tmp_path / "m.fits", rng.poisson(3, 12 * 32**2).astype(np.float32))
    with pytest.raises(InputError, match="counts and not δ"):
        flask.read_density(tmp_path / "m.fits", FOOTPRINT)


def test_maps_become_mocks(tmp_path, rng):
    contrast = np.full(12 * 256**2, hp.UNSEEN, np.float32)
    contrast[hp.nest2ring(256, FOOTPRINT.pixels)] = values = rng.uniform(
        -0.9, 0.9, len(FOOTPRINT.pixels)
    )
    hp.write_map(tmp_path / "mock3-f2z1.fits", contrast)
    settings = {"maps": str(tmp_path / "mock{mock}-f{field}z1.fits"), "catalogues": None}
    galaxies = wt.Mocks(FOOTPRINT, None, {"a": 9, "b": 2}, flask=settings).parent(3, "b").thinned()
    assert np.polyfit(values, galaxies.counts(FOOTPRINT) / FOOTPRINT.areas, 1) == pytest.approx(
        [2, 2], rel=0.03
    )


def test_a_catalogue_too_sparse_to_thin_is_refused(tmp_path, rng):
    write(tmp_path / "1.dat", skies.galaxies(FOOTPRINT, 2000, rng), 2)
    settings = {"maps": None, "catalogues": str(tmp_path / "{mock}.dat"), "angular_coord": 2}
    density = 2000 / FOOTPRINT.area / 3600
    assert len(
        wt.Mocks(FOOTPRINT, None, {"a": density / 2}, flask=settings).parent(1, "a").thinned()
    ) == pytest.approx(1000, rel=0.1)
    with pytest.raises(InputError, match="twice the density"):
        wt.Mocks(FOOTPRINT, None, {"a": density}, flask=settings).parent(1, "a")


@pytest.fixture
def inputs(tmp_path):
    bins = {"a": (0.1, 0.2), "b\nc: 1": (0.2, 0.4)}
    redshifts = {name: bright_redshifts().between(*z) for name, z in bins.items()}
    spectra = np.array([[2, 1], [1, 3]])[..., None] / ELL
    densities = dict(zip(bins, (0.3, 0.5), strict=True))
    flask.write_inputs(
        tmp_path / "in puts", redshifts, densities, spectra, FOOTPRINT, count=3, seed=2
    )
    return tmp_path / "in puts"


def test_our_inputs_read_by_flasks_own_rules(inputs):
    lines = (inputs / "flask.config").read_text().splitlines()
    settings = {key: value.strip() for key, value in (line.split(":") for line in lines)}
    needed = {"CROP_CL": "1", "SELEC_SCALE": "1", "STARMASK": "0", "SELEC_SEPARABLE": "1"}
    assert needed.items() <= settings.items()
    assert settings["CATALOG_COLS"].split() == ["ra", "dec", "z", "galtype"]

    def is_comment(line):
        return line.startswith("#")

    # It skips the comments at the top, and stops at the next.
    lines = dropwhile(is_comment, (inputs / settings["FIELDS_INFO"]).read_text().splitlines())
    fields = np.loadtxt(list(takewhile(lambda line: not is_comment(line), lines)))
    np.testing.assert_allclose(fields, [[1, 1, 0, 1, 1, 0.1, 0.2], [2, 1, 0, 1, 1, 0.2, 0.4]])
    for (field, *_, low, high), density in zip(fields, (0.3, 0.5), strict=True):
        z, per_arcmin2 = np.loadtxt(inputs / f"{settings['SELEC_Z_PREFIX']}f{field:.0f}.dat").T
        assert z[0] <= low < high <= z[-1]
        assert np.trapezoid(per_arcmin2, z) == pytest.approx(density)
    for pair, amplitude in (("f1z1f1z1", 2), ("f1z1f2z1", 1), ("f2z1f2z1", 3)):
        spectrum = np.loadtxt(inputs / f"{settings['CL_PREFIX']}{pair}.dat").T
        np.testing.assert_allclose(spectrum, [ELL, amplitude / ELL], rtol=1e-7)
    assert ELL[-1] >= int(settings["LRANGE"].split()[1])

    sky, header = hp.read_map(inputs / settings["SELEC_PREFIX"], nest=None, h=True)
    assert (dict(header)["ORDERING"], len(sky)) == ("RING", 12 * int(settings["NSIDE"]) ** 2)
    assert set(np.flatnonzero(sky)) == set(hp.nest2ring(256, FOOTPRINT.pixels))


def test_the_script_runs_flask_once_for_each_mock(inputs, tmp_path):
    program = tmp_path / "stand-in"
    program.write_text('#!/bin/sh\ntest -f "$1" && echo "$2 $3" > "$5"\n')
    program.chmod(0o755)
    environment = os.environ | {"FLASK": str(program)}
    subprocess.run(["sh", inputs / "run.sh", "my mocks"], cwd=tmp_path, env=environment, check=True)
    seeds = [(tmp_path / f"my mocks/{k}.fits").read_text().split() for k in (1, 2, 3)]
    assert seeds == [["RNDSEED:", str(20_000 + k)] for k in (1, 2, 3)]
