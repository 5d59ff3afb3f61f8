"""Data vectors as the two-point FITS files that CosmoSIS reads."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from astropy.io import fits
from astropy.table import Table, vstack

from wtheta.inference.data import Data
from wtheta.io.store import Provenance
from wtheta.sky.redshifts import Redshifts

SPECTRUM, KERNEL = "wtheta", "nz_lens"
Z_STEP = 0.005


def write_two_point(
    path: Path | str, data: Data, provenance: Provenance, notes: Mapping[str, Any]
) -> None:
    """Samples are numbered from 1, in the order of the header's SAMPLES.

    The format has an n(z) for all of them or for none.
    """
    names = list(dict.fromkeys(name for pair in data.entries.pairs for name in pair))
    hdus = [_covariance(data.reported.covariance), _spectrum(data, names)]
    if all(name in data.redshifts for name in names):
        hdus.append(_kernel([data.redshifts[name] for name in names]))
    primary = fits.PrimaryHDU(header=provenance.header(samples=names, notes=dict(notes)))
    fits.HDUList([primary, *hdus]).writeto(path, overwrite=True)


def _covariance(matrix: np.ndarray) -> fits.ImageHDU:
    header = fits.Header({"COVDATA": True, "STRT_0": 0, "NAME_0": SPECTRUM})
    return fits.ImageHDU(matrix, header, name="COVMAT")


def _spectrum(data: Data, names: list[str]) -> fits.BinTableHDU:
    tables = []
    for pair, own in data.entries.correlations.items():
        (low, theta, high), given = data.entries.angles[own].T, np.isfinite(data.w[own])
        angles = {"ANG": theta, "ANGLEMIN": low, "ANGLEMAX": high}
        columns = {name: values[given] for name, values in angles.items()}
        table = Table({"ANGBIN": np.flatnonzero(given), "VALUE": data.w[own][given], **columns})
        numbers = sorted(names.index(name) + 1 for name in pair)
        table.add_columns(numbers, indexes=[0, 0], names=["BIN1", "BIN2"])
        for name in angles:
            table[name].unit = "arcmin"
        tables.append(table)
    hdu = fits.table_to_hdu(vstack(tables))
    hdu.header.update({"EXTNAME": SPECTRUM, "2PTDATA": True, "WINDOWS": "SAMPLE"})
    hdu.header["N_ANG"] = len(given)
    for k in (1, 2):
        hdu.header.update({f"QUANT{k}": "GPR", f"KERNEL_{k}": KERNEL, f"N_ZBIN_{k}": len(names)})
    return hdu


def _kernel(redshifts: Sequence[Redshifts]) -> fits.BinTableHDU:
    edges = np.arange(0, max(nz.z[-1] for nz in redshifts) + 2 * Z_STEP, Z_STEP)
    table = Table({"Z_LOW": edges[:-1], "Z_MID": edges[:-1] + Z_STEP / 2, "Z_HIGH": edges[1:]})
    for k, nz in enumerate(redshifts, 1):
        table[f"BIN{k}"] = nz.shares(edges) / Z_STEP
    hdu = fits.table_to_hdu(table)
    hdu.header.update({"EXTNAME": KERNEL, "NZDATA": True, "NBIN": len(redshifts), "NZ": len(table)})
    return hdu
