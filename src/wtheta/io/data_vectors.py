"""Data vectors that any code wrote, in SACC or the two-point FITS of CosmoSIS, ready to fit."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from astropy import units
from astropy.io import fits

from wtheta.errors import InputError
from wtheta.inference.data import Data, Entries
from wtheta.io.exchange import SACC_TYPE
from wtheta.io.reading import reading
from wtheta.io.redshifts import read_redshifts
from wtheta.sky.counts import Pixelisation
from wtheta.verdict import Check

FORMATS = (
    f"Give SACC with points of the type `{SACC_TYPE}`, a two-point FITS file, or a result that "
    "wtheta saved."
)
POINT = np.array([0.995, 1, 1.005])
"""An angle that comes without edges is taken for a bin this narrow."""
ARCMIN_RANGE = 5, 180 * 60
"""The largest angle of a data vector lies in this, if it is in arcmin."""


def read_data_vector(path: Path | str) -> Data:
    """Its w(θ). Any other two-point functions in the file are left out."""
    with reading(Path(path)), fits.open(path, memmap=False) as hdus:
        two_point = any(hdu.header.get("2PTDATA") for hdu in hdus)
        if not (two_point or any("SACCTYPE" in hdu.header for hdu in hdus)):
            raise InputError(f"{path} is no data vector. {FORMATS}")
        data, notes = _two_point(hdus, path) if two_point else _sacc(path)
    if notes.get("blinded"):
        raise InputError(f"{path} is a blinded likelihood. Fit the run's data_vector.sacc instead.")
    angles, (least, most) = data.entries.angles, ARCMIN_RANGE
    if not ((np.diff(angles) > 0).all() and angles.min() > 0 and least < angles.max() <= most):
        raise InputError(f"{path} needs angles in arcmin, each between its bin's edges.")
    if data.covariance.shape != (len(data.w),) * 2:
        raise InputError(f"The covariance in {path} does not cover its w(θ). Write it again.")
    return _with_notes(data, notes, path)


def _with_notes(data: Data, notes: Mapping[str, Any], path: Path | str) -> Data:
    """With what a file of ours says about itself."""
    unknown, shifts = notes.get("unknown_redshift_errors", ()), notes.get("sigma_dz", {})
    text = f"{Path(path).name} comes with no checks on its measurement."
    remedy = "Rely on those of the code that made it."
    checks = [Check(text, "inconclusive", remedy, (name,)) for name in data.samples]
    return replace(
        data,
        patches=notes["patches"] if str(notes.get("covariance")).startswith("jackknife:") else 0,
        redshifts={
            name: replace(nz, unknown_errors=name in unknown, shift_error=shifts.get(name, 0))
            for name, nz in data.redshifts.items()
        },
        pixels={name: Pixelisation(*own) for name, own in notes.get("pixel_nsides", {}).items()},
        checks=list(map(Check.unpacked, notes["checks"])) if "checks" in notes else checks,
    )


def _sacc(path: Path | str) -> tuple[Data, dict[str, Any]]:
    import sacc

    whole = sacc.Sacc.load_fits(str(path))
    rows = whole.indices(SACC_TYPE) if len(whole) else []
    if not (len(rows) and whole.covariance):
        raise InputError(f"{path} has no w(θ) with a covariance. {FORMATS}")
    points = [whole.data[row] for row in rows]
    angles = [
        [point["theta_min"], point["theta"], point["theta_max"]]
        if {"theta_min", "theta_max"} <= point.tags.keys()
        else point["theta"] * POINT
        for point in points
    ]
    entries = Entries([(str(p.tracers[0]), str(p.tracers[1])) for p in points], np.array(angles))
    tracers = {name: whole.tracers[name] for pair in entries.correlations for name in pair}
    redshifts = {
        name: read_redshifts({"Z_MID": tracer.z, "nz": tracer.nz})
        for name, tracer in tracers.items()
        if hasattr(tracer, "nz")
    }
    notes = {
        key: json.loads(value) if str(value).startswith(("[", "{")) else value
        for key, value in (whole.metadata.items() if "wtheta" in whole.metadata else ())
    }
    covariance = whole.covariance.dense[np.ix_(rows, rows)]
    return Data(entries, whole.mean[rows], covariance, redshifts=redshifts), notes


def _two_point(hdus: fits.HDUList, path: Path | str) -> tuple[Data, dict[str, Any]]:
    spectra = [h for h in hdus if (h.header.get("QUANT1"), h.header.get("QUANT2")) == ("GPR",) * 2]
    matrix = next((hdu for hdu in hdus if hdu.header.get("COVDATA")), None)
    if not (len(spectra) == 1 and matrix is not None):
        raise InputError(f"{path} needs a covariance, and one extension of w(θ) (GPR × GPR).")
    (hdu,), primary = spectra, hdus[0].header
    table, ours = hdu.data, "WTHETA" in primary
    numbers = sorted({*table["BIN1"].tolist(), *table["BIN2"].tolist()})
    known = dict(enumerate(json.loads(primary["SAMPLES"]), 1)) if ours else {}
    names = {number: known.get(number, str(number)) for number in numbers}
    angles = np.outer(table["ANG"], POINT)
    if {"ANGLEMIN", "ANGLEMAX"} <= set(hdu.columns.names):
        angles[:, [0, 2]] = np.c_[table["ANGLEMIN"], table["ANGLEMAX"]]
    angles *= units.Unit(hdu.columns["ANG"].unit or "arcmin").to("arcmin")
    pairs = [(names[a], names[b]) for a, b in zip(table["BIN1"], table["BIN2"], strict=True)]

    starts = {
        name.lower(): matrix.header[key.replace("NAME", "STRT")]
        for key, name in matrix.header["NAME_*"].items()
    }
    own = slice(starts[hdu.name.lower()], starts[hdu.name.lower()] + len(table))
    kernel = hdu.header["KERNEL_1"]
    redshifts = {
        name: read_redshifts(path, hdu=kernel, column=f"BIN{number}")
        for number, name in (names.items() if kernel in hdus else ())
    }
    values, covariance = table["VALUE"].astype(float), matrix.data[own, own].astype(float)
    notes = json.loads(primary["NOTES"]) if ours else {}
    return Data(Entries(pairs, angles), values, covariance, redshifts=redshifts), notes
