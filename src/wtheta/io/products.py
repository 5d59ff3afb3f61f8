"""The package's values as files under results/."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from astropy.table import Column, Table, vstack

from wtheta.clustering.bins import Bins
from wtheta.clustering.estimator import Measurement, Pair, is_singular, joint_covariance
from wtheta.clustering.withheld import REASON
from wtheta.io import store
from wtheta.io.redshifts import read_redshifts as read_redshifts
from wtheta.io.store import Provenance
from wtheta.io.tables import take
from wtheta.sky.maps import Footprint, Selection, SkyMap
from wtheta.sky.patches import Patches
from wtheta.sky.pixels import FINEST, centres
from wtheta.sky.redshifts import Redshifts
from wtheta.sky.sample import Sample
from wtheta.sky.tracers import Gaps, Tracers

File = Path | str

FRACTION = "UNMASKED_FRACTION"


def write_map(path: File, skymap: SkyMap, name: str, provenance: Provenance) -> None:
    store.write_maps(path, skymap, {name: skymap.values}, provenance)


def read_footprint(path: File) -> Footprint:
    nside, pixels, maps = store.read_maps(path)
    return Footprint(nside, pixels, maps[FRACTION])


def read_patches(path: File) -> Patches:
    nside, pixels, maps = store.read_maps(path)
    return Patches(nside, pixels, maps["PATCH"])


def write_tracers(path: File, tracers: Tracers, provenance: Provenance) -> None:
    maps = {**tracers.maps, FRACTION: tracers.grid.values}
    gaps = {name: asdict(gaps) for name, gaps in tracers.gaps.items()}
    store.write_maps(path, tracers.grid, maps, provenance, gaps=gaps)


def read_tracers(path: File) -> Tracers:
    nside, pixels, maps = store.read_maps(path)
    stated = json.loads(store.read_table(path).meta.get("GAPS", "{}"))
    gaps = {name: Gaps(**gaps) for name, gaps in stated.items()}
    return Tracers(Footprint(nside, pixels, maps.pop(FRACTION)), maps, gaps)


def write_selections(
    path: File, selections: Mapping[str, Selection], provenance: Provenance
) -> None:
    """δ_OR, in a column for each sample."""
    contrasts = {name: selection.values - 1 for name, selection in selections.items()}
    store.write_maps(path, next(iter(selections.values())), contrasts, provenance)


def read_selections(path: File) -> dict[str, Selection]:
    nside, pixels, maps = store.read_maps(path)
    return {name: Selection(nside, pixels, 1 + contrast) for name, contrast in maps.items()}


def write_redshifts(path: File, nz: Redshifts, provenance: Provenance, **meta: Any) -> None:
    store.write_table(path, Table({"z": nz.z, "nz": nz.n}), provenance, **meta)


def sample_table(sample: Sample) -> Table:
    ra, dec = sample.angles
    columns = {"RA": ra, "DEC": dec, "WEIGHT": sample.weights, **sample.columns}
    return Table(columns, units={"RA": "deg", "DEC": "deg"}, copy=False)


def write_sample(path: File, sample: Sample, provenance: Provenance, **meta: Any) -> None:
    table = sample_table(sample)
    table["POINT"] = sample.points
    store.write_table(path, table, provenance, **meta)


def write_weights(
    path: File,
    samples: Mapping[str, Sample],
    selections: Mapping[str, Selection],
    provenance: Provenance,
    identifiers: Mapping[str, Column | None] | None = None,
) -> None:
    """The weight 1 / Selection of each sample's galaxies, in the order of their catalogue.

    `identifiers` holds the ID column of the whole table that each sample was cut from.
    """
    tables = []
    for name, sample in samples.items():
        table = sample_table(sample)["input_row", "RA", "DEC"]
        table["PHOTOMETRIC_WEIGHT"] = selections[name].weights(sample.points)
        table["TOTAL_WEIGHT"] = table["PHOTOMETRIC_WEIGHT"] * sample.weights
        if (column := (identifiers or {}).get(name)) is not None:
            table.add_column(column[sample.columns["input_row"]], 0, rename_duplicate=True)
        table.add_column(name.encode(), 0, "sample", rename_duplicate=True)
        tables.append(table[np.argsort(table["input_row"])])
    store.write_table(path, vstack(tables), provenance)


def read_sample(path: File) -> Sample:
    table = store.read_table(path)
    columns = {name: take(table, name) for name in table.colnames[2:]}
    points, weights = columns.pop("POINT"), columns.pop("WEIGHT")
    return Sample(points, centres(FINEST, points), weights, columns)


def measurement_table(measurement: Measurement) -> Table:
    bins = measurement.bins
    angles = {"theta_min": bins.edges[:-1], "theta_max": bins.edges[1:], "theta": bins.centres}
    columns = {**angles, "w": measurement.w, "w_err": measurement.error}
    meta = {} if measurement.reported.all() else {"withheld": f"Some w are NaN. {REASON}"}
    return Table(columns, units=dict.fromkeys(angles, "arcmin"), meta=meta)


def write_measurements(
    table_path: File,
    arrays_path: File,
    measurements: Mapping[Pair, Measurement],
    provenance: Provenance,
    **beside: Mapping[Pair, Measurement],
) -> None:
    """A table to read, and the joint covariance of its rows with the jackknife behind it.

    Each other version `beside` it becomes a column of the table.
    """
    tables = [measurement_table(m) for m in measurements.values()]
    for table, pair in zip(tables, measurements, strict=True):
        table.add_columns(list(pair), indexes=[0, 0], names=["first", "second"])
        table.update({f"w_{name}": version[pair].w for name, version in beside.items()})
    resamplings = np.hstack([m.resamplings for m in measurements.values()])
    patches, entries = resamplings.shape
    meta = {"patches": patches, "singular": is_singular(entries, patches)}
    store.write_table(table_path, vstack(tables), provenance, **meta)
    arrays = {
        "w": np.concatenate([m.w for m in measurements.values()]),
        "covariance": joint_covariance(list(measurements.values())),
        "added_covariance": np.hstack(
            [m.added_covariance + np.zeros_like(m.covariance) for m in measurements.values()]
        ),
        "resamplings": resamplings,
    }
    bins = asdict(next(iter(measurements.values())).bins)
    store.write_arrays(arrays_path, arrays, provenance, pairs=list(measurements), bins=bins, **meta)


def read_measurements(path: File) -> dict[Pair, Measurement]:
    arrays, meta = store.read_arrays(path)
    pairs, bins = meta["pairs"], Bins(**meta["bins"])
    parts = (
        np.split(arrays[name], len(pairs), axis=-1)
        for name in ("w", "resamplings", "added_covariance")
    )
    return {(a, b): Measurement(bins, *rest) for (a, b), *rest in zip(pairs, *parts, strict=True)}
