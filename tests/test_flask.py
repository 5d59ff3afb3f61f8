import healpy as hp
import numpy as np
import pytest
import skies
from astropy.io import fits
from astropy.table import Table

from wtheta.clustering.bins import Bins
from wtheta.clustering.map_engine import Correlation, measure
from wtheta.errors import InputError
from wtheta.io import flask
from wtheta.io.mocks import MockSet
from wtheta.sky.patches import make_patches
from wtheta.sky.redshifts import bright_redshifts
from wtheta.theory import ELL

FOOTPRINT = skies.box(0, -30, 4, 3, 256)


def w_of(galaxies):
    return measure(
        [Correlation.auto(galaxies)], FOOTPRINT, make_patches(FOOTPRINT, 6), Bins(10, 60, 4)
    )[0].w


def write(path, galaxies, angular_coord):
    """The galaxies as field 1, and a hundred more as field 2."""
    ra, dec = (np.r_[angles, angles[:100] + 0.01] for angles in galaxies.angles)
    angles = [
        {"theta": np.radians(90 - dec), "phi": np.radians(ra)},
        {"phi": ra, "theta": 90 - dec},
        {"dec": dec, "ra": ra},
    ][angular_coord]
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


@pytest.mark.parametrize(("written", "stated"), [(0, 1), (1, 0), (1, 2), (2, 1)])
def test_the_wrong_convention_is_refused(written, stated, tmp_path, rng):
    write(tmp_path / "cat.dat", skies.galaxies(FOOTPRINT, 2000, rng), written)
    with pytest.raises(InputError, match="angular_coord"):
        flask.read_catalogue(tmp_path / "cat.dat", stated, FOOTPRINT, field=1)


def test_maps_become_mocks(tmp_path, rng):
    contrast = np.full(12 * 256**2, hp.UNSEEN, np.float32)
    contrast[hp.nest2ring(256, FOOTPRINT.pixels)] = values = rng.uniform(
        -0.9, 0.9, len(FOOTPRINT.pixels)
    )
    hp.write_map(tmp_path / "mock3-f2z1.fits", contrast)
    settings = {"maps": str(tmp_path / "mock{mock}-f{field}z1.fits"), "catalogues": None}
    galaxies = MockSet(FOOTPRINT, {"a": 9, "b": 2}, [], settings, 1).parent(3, "b").thinned()
    assert np.polyfit(values, galaxies.counts(FOOTPRINT) / FOOTPRINT.areas, 1) == pytest.approx(
        [2, 2], rel=0.03
    )


def test_a_catalogue_too_sparse_to_thin_is_refused(tmp_path, rng):
    write(tmp_path / "1.dat", skies.galaxies(FOOTPRINT, 2000, rng), 2)
    settings = {"maps": None, "catalogues": str(tmp_path / "{mock}.dat"), "angular_coord": 2}
    density = 2000 / FOOTPRINT.area / 3600
    assert len(
        MockSet(FOOTPRINT, {"a": density / 2}, [], settings, 1).parent(1, "a").thinned()
    ) == pytest.approx(1000, rel=0.1)
    with pytest.raises(InputError, match="twice the density"):
        MockSet(FOOTPRINT, {"a": density}, [], settings, 1).parent(1, "a")


def test_inputs_for_flask(tmp_path):
    spectra = np.array([[2, 1], [1, 3]])[..., None] / ELL
    flask.write_inputs(
        tmp_path,
        {n: bright_redshifts().between(*z) for n, z in (("a", (0.1, 0.2)), ("b", (0.2, 0.4)))},
        spectra,
    )
    np.testing.assert_allclose(
        np.loadtxt(tmp_path / "fields.dat"), [[1, 1, 0, 1, 1, 0.1, 0.2], [2, 1, 0, 1, 1, 0.2, 0.4]]
    )
    np.testing.assert_allclose(
        np.loadtxt(tmp_path / "Cl-f1z1f2z1.dat").T, [ELL, 1 / ELL], rtol=1e-7
    )
