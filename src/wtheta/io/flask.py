"""The inputs that FLASK (Xavier et al. 2016) needs, and the mocks that it writes."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from astropy.io import fits
from astropy.table import Table
from ducc0.healpix import Healpix_Base

from wtheta.errors import InputError
from wtheta.io.maps import read_map
from wtheta.io.rows import has_columns
from wtheta.io.tables import open_table, take_numbers
from wtheta.sky.maps import Footprint, SkyMap
from wtheta.sky.redshifts import Redshifts
from wtheta.sky.sample import Sample
from wtheta.sky.tracers import from_map
from wtheta.theory import ELL

SETTINGS = {
    "DIST": "LOGNORMAL",
    "POISSON": 1,
    "FIELDS_INFO": "fields.dat",
    "CL_PREFIX": "Cl-",
    "SCALE_CLS": 1,
    "EXTRAP_DIPOLE": 1,
    "CROP_CL": 1,
    "SELEC_SEPARABLE": 1,
    "SELEC_PREFIX": "selection.fits",
    "SELEC_Z_PREFIX": "nz-",
    "SELEC_SCALE": 1,
    "ZSEARCH_TOL": 0.0001,
    "REGULARIZE_METHOD": 1,
    "NEW_EVAL": 1e-18,
    "MINDIAG_FRAC": 1e-12,
    "ADD_FRAC": 1e-10,
    "ANGULAR_COORD": 2,
    "CATALOG_OUT": "catalog.fits",
    "CATALOG_COLS": "ra dec z galtype",
    # FLASK has no defaults, so what is unused here needs a value too.
    **{"OMEGA_m": 0.3, "OMEGA_L": 0.7, "W_de": -1, "GALDENSITY": 1, "LRANGE_OUT": "2 10"},
    **{"REGULARIZE_STEP": 0.0001, "REG_MAXSTEPS": 1000, "SHEAR_LMAX": 10, "CAT_COL_NAMES": ""},
    **dict.fromkeys(("WINFUNC_SIGMA", "SUPPRESS_L", "SUP_INDEX", "ELLIP_SIGMA", "MMAX_OUT"), -1),
    **dict.fromkeys(
        """ALLOW_MISS_CL APPLY_PIXWIN AUXALM_OUT AUXMAP_OUT BADCORR_FRAC CAT32BIT CHOLESKY_PREFIX
        CHOL_IN_PREFIX COVL_PREFIX DENS2KAPPA DENS2KAPPA_STAT ELLIPFITS_PREFIX ELLIP_MAP_OUT EXIT_AT
        FITS2TGA FLIST_OUT GCLOUT_PREFIX GXIOUT_PREFIX MAPFITS_PREFIX MAPWERFITS_PREFIX MAPWER_OUT
        MAP_OUT RECOVALM_OUT RECOVAUXCLS_OUT RECOVCLS_OUT REDUCED_SHEAR REG_CL_PREFIX
        REG_COVL_PREFIX SELEC_TYPE SHEAR_ALM_PREFIX SHEAR_FITS_PREFIX SHEAR_MAP_OUT SMOOTH_CL_PREFIX
        STARMASK SUPPRESS_VAR USE_HEALPIX_WGTS USE_UNSEEN XIOUT_PREFIX""".split(),  # noqa: SIM905
        0,
    ),
}

RUN = """\
#!/bin/sh
# Usage: sh run.sh FOLDER. It writes FOLDER/1.fits and so on. FLASK may name the program.
set -e
mkdir -p "${{1:?Name a folder for the catalogues.}}"
folder=$(cd "$1" && pwd)
cd "$(dirname "$0")"
for mock in $(seq {count}); do
    "${{FLASK:-flask}}" flask.config RNDSEED: $(({seed} + mock)) CATALOG_OUT: "$mock.fits"
    mv "$mock.fits" "$folder"
done
"""


def write_inputs(
    folder: Path | str,
    redshifts: Mapping[str, Redshifts],
    densities: Mapping[str, float],
    spectra: np.ndarray,
    grid: Footprint,
    *,
    count: int,
    seed: int,
) -> None:
    """What FLASK needs to fill the pixels of `grid` with `densities` per arcmin², `count` times.

    Sample k is field k.
    """
    folder, rows = Path(folder), []
    folder.mkdir(parents=True, exist_ok=True)
    for field, (name, nz) in enumerate(redshifts.items(), start=1):
        low, high = np.round(nz.support, 4)
        z = np.linspace(low, high, 201)
        n = np.interp(z, nz.z, nz.n)
        np.savetxt(folder / f"nz-f{field}.dat", np.c_[z, n * densities[name] / np.trapezoid(n, z)])
        rows.append([field, 1, 0, 1, 1, low, high])
    # FLASK stops reading at any comment that follows a row.
    about = f"field, z bin, mean, shift, type, z min, z max of {json.dumps(list(redshifts))}"
    np.savetxt(folder / "fields.dat", rows, "%g", header=about)
    for i, j in zip(*np.triu_indices(len(spectra)), strict=True):
        np.savetxt(folder / f"Cl-f{i + 1}z1f{j + 1}z1.dat", np.c_[ELL, spectra[i, j]], "%d %.8e")
    _write_selection(folder / "selection.fits", grid)
    first = 10_000 * (seed % 900)  # FLASK's threads take seeds that are 10⁷ apart.
    own = {"NSIDE": grid.nside, "LRANGE": f"1 {2 * grid.nside}", "RNDSEED": first + 1}
    (folder / "flask.config").write_text(
        "".join(f"{k}: {v}\n" for k, v in (own | SETTINGS).items())
    )
    (folder / "run.sh").write_text(RUN.format(count=count, seed=first))


def _write_selection(path: Path, grid: Footprint) -> None:
    """A full-sky RING map that is 1 wherever any sky is unmasked."""
    sky = np.zeros(12 * grid.nside**2, np.uint8)
    sky[Healpix_Base(grid.nside, "NEST").nest2ring(grid.pixels)] = 1
    meta = {"PIXTYPE": "HEALPIX", "ORDERING": "RING", "NSIDE": grid.nside, "INDXSCHM": "IMPLICIT"}
    fits.table_to_hdu(Table({"SIGNAL": sky}, meta=meta, copy=False)).writeto(path, overwrite=True)


def read_density(path: Path | str, footprint: Footprint) -> SkyMap:
    """1 + δ on the footprint, from a map of δ."""
    contrast = read_map(path, ordering="ring")
    if contrast.values.min() >= 0:
        raise InputError(
            f"{path} is nowhere negative, so it holds counts and not δ. Give the maps of FLASK's "
            "MAPFITS_PREFIX, not of MAPWERFITS_PREFIX."
        )
    grid = footprint.resampled(contrast.nside)
    values = 1 + from_map(contrast, footprint, contrast.nside, str(path))
    if values.min() < -1e-6:
        raise InputError(
            f"{path} goes below δ = −1. Simulate lognormal galaxies with a shift of 1."
        )
    return SkyMap(grid.nside, grid.pixels, values.clip(min=0))


def read_catalogue(
    path: Path | str, angular_coord: int | None, footprint: Footprint, field: int | None
) -> Sample:
    """The galaxies in the footprint's pixels: those of one `field`, or else all."""
    table = open_table(path)
    wanted = np.ones(len(table), bool)
    if field and has_columns(table, ["galtype"]):
        wanted = take_numbers(table, "galtype") == field
    elif field:
        raise InputError(
            f"{path} does not say which sample each galaxy is in. Add `galtype` to FLASK's "
            "CATALOG_COLS, or give a file for each sample with `{field}` in the path."
        )
    lon, latitudes = _angles(table, angular_coord)
    readings = [
        (galaxies := Sample.from_angles(lon[wanted], lat[wanted]))[
            footprint.index(galaxies.points) >= 0
        ]
        for lat in latitudes
        if (np.abs(lat) <= 90).all()
    ]
    if not any(map(len, readings)):
        raise InputError(
            f"{path} has no galaxies of field {field or 1} over the footprint. Check "
            "`angular_coord`, and that sample k is field k."
        )
    return max(readings, key=len)


def _angles(table: Table, angular_coord: int | None) -> tuple[np.ndarray, list[np.ndarray]]:
    """RA, and each thing that Dec could be. FITS files say radians whatever they hold.

    Under ANGULAR_COORD 2 they also call a colatitude `dec`.
    """
    path = table.meta["path"]
    if has_columns(table, ["ra", "dec"]):
        dec = take_numbers(table, "dec")
        return take_numbers(table, "ra"), [dec, *([90 - dec] if "primary" in table.meta else [])]
    if not has_columns(table, ["phi", "theta"]):
        raise InputError(f"{path} has neither `ra dec` nor `theta phi`. Set FLASK's CATALOG_COLS.")
    if angular_coord is None:
        raise InputError(f"{path} could be in degrees or radians. Give its `angular_coord`.")
    scale = 180 / np.pi if angular_coord == 0 else 1
    # Rounding takes a colatitude of π just past the pole.
    lat = 90 - scale * take_numbers(table, "theta")
    return scale * take_numbers(table, "phi"), [np.where(np.abs(lat + 90) < 1e-2, -90, lat)]
