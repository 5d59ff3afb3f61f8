"""w(θ) as a table to read, and as arrays from which it opens whole."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from astropy.table import Table, vstack

from wtheta.clustering.bins import Bins
from wtheta.clustering.estimator import (
    Measurement,
    Pair,
    is_singular,
    jackknife_patches,
    joint_covariance,
)
from wtheta.clustering.withheld import why_withheld
from wtheta.errors import InputError
from wtheta.io import store
from wtheta.io.context import Context, packed

Measurements = Mapping[Pair, Measurement]
PARTS = ("w", "resamplings", "added_covariance", "share")


def measurement_table(measurements: Measurements, **beside: Measurements) -> Table:
    """Each other version `beside` them becomes a column."""
    tables = []
    for pair, m in measurements.items():
        edges = m.bins.edges
        angles = {"theta_min": edges[:-1], "theta_max": edges[1:], "theta": m.bins.centres}
        table = Table({**angles, "w": m.w, "w_err": m.error}, units=dict.fromkeys(angles, "arcmin"))
        table.add_columns(list(pair), indexes=[0, 0], names=["first", "second"])
        table.update({f"w_{name}": version[pair].w for name, version in beside.items()})
        tables.append(table)
    return Table(vstack(tables), meta=covariance_notes(measurements), copy=False)


def write_measurements(
    path: Path | str,
    measurements: Measurements,
    provenance: store.Provenance,
    context: Context | None = None,
    **beside: Measurements,
) -> None:
    """The jackknife's joint covariance, with its resamplings, and then the table."""
    arrays = {"w": None, "covariance": joint_covariance(list(measurements.values()))}
    arrays |= _arrays(measurements, "")
    for name, version in beside.items():
        arrays |= _arrays(version, name)
    bins = next(iter(measurements.values())).bins
    more, meta = packed(context) if context else ({}, {})
    meta |= {"pairs": list(measurements), "bins": asdict(bins)}
    table = measurement_table(measurements, **beside)
    store.write_arrays(path, arrays | more, provenance, table=table, **meta, **table.meta)


def read_measurements(path: Path | str, version: str = "") -> dict[Pair, Measurement]:
    """The final ones, or another `version` if the file has it."""
    arrays, meta = store.read_arrays(path)
    if "resamplings" not in arrays:
        raise InputError(f"{path} holds no w(θ). Give a saved result, or a covariance.fits.")
    pairs, bins, names = meta["pairs"], Bins(**meta["bins"]), _names(version)
    if names[0] not in arrays:
        return {}
    parts = (np.split(arrays[name], len(pairs), axis=-1) for name in names if name in arrays)
    return {(a, b): Measurement(bins, *rest) for (a, b), *rest in zip(pairs, *parts, strict=True)}


def _names(version: str) -> list[str]:
    return [f"{part}_{version}" if version else part for part in PARTS]


def _arrays(measurements: Measurements, version: str) -> dict[str, Any]:
    parts = (
        (m.w, m.resamplings, m.added_covariance + np.zeros((m.bins.count,) * 2))
        for m in measurements.values()
    )
    arrays = [np.hstack(part) for part in zip(*parts, strict=True)]
    if shares := [m.share for m in measurements.values() if m.share is not None]:
        arrays.append(np.hstack(shares))
    return dict(zip(_names(version), arrays, strict=False))


def covariance_notes(measurements: Measurements) -> dict[str, Any]:
    patches = jackknife_patches(measurements.values())
    singular = is_singular(sum(int(m.reported.sum()) for m in measurements.values()), patches)
    notes: dict[str, Any] = {"covariance": "jackknife", "patches": patches, "singular": singular}
    if not all(m.reported.all() for m in measurements.values()):
        notes["withheld"] = f"Some w are NaN. {why_withheld(measurements.values())}"
    return notes
