"""The package's values as files under results/."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from astropy.table import Column, Table, vstack

from wtheta.io import store
from wtheta.io.measurements import read_measurements as read_measurements
from wtheta.io.patches import read_patches as read_patches
from wtheta.io.redshifts import HISTOGRAM
from wtheta.io.redshifts import read_redshifts as read_redshifts
from wtheta.io.store import Provenance
from wtheta.io.tables import take
from wtheta.sky.counts import Counts, Pixelisation, pixelisation_of
from wtheta.sky.maps import Footprint, Selection, SkyMap
from wtheta.sky.packed import Packed
from wtheta.sky.pixels import unit_vectors
from wtheta.sky.redshifts import Redshifts, bright_redshifts
from wtheta.sky.sample import Sample
from wtheta.sky.tracers import Gaps, Tracers

File = Path | str

FRACTION, BITS = "UNMASKED_FRACTION", "OBSERVED_BITS"
ASSUMED = "assumed"


def write_map(path: File, skymap: SkyMap, name: str, provenance: Provenance) -> None:
    store.write_maps(path, skymap, {name: skymap.values}, provenance)


def write_footprint(path: File, footprint: Footprint, provenance: Provenance) -> None:
    maps, meta = {FRACTION: footprint.values}, {}
    if isinstance(footprint, Packed):
        maps[BITS], meta = footprint.bits, {"finest": footprint.fine}
    store.write_maps(path, footprint, maps, provenance, **meta)


def read_footprint(path: File) -> Footprint:
    table = store.read_table(path)
    nside, pixels, maps = store.maps_in(table)
    if BITS in maps:
        return Packed(nside, pixels, maps[FRACTION], bits=maps[BITS], fine=table.meta["FINEST"])
    return Footprint(nside, pixels, maps[FRACTION])


def write_tracers(path: File, tracers: Tracers, provenance: Provenance) -> None:
    maps = {**tracers.maps, FRACTION: tracers.grid.values}
    gaps = {name: asdict(gaps) for name, gaps in tracers.gaps.items()}
    store.write_maps(path, tracers.grid, maps, provenance, gaps=gaps, units=tracers.units)


def read_tracers(path: File) -> Tracers:
    table = store.read_table(path)
    (nside, pixels, maps), stated = store.maps_in(table), json.loads(table.meta.get("GAPS", "{}"))
    gaps = {name: Gaps(**gaps) for name, gaps in stated.items()}
    units = json.loads(table.meta.get("UNITS", "{}"))
    return Tracers(Footprint(nside, pixels, maps.pop(FRACTION)), maps, gaps, units)


def write_selections(
    path: File, selections: Mapping[str, Selection], provenance: Provenance
) -> None:
    """δ_OR, in a column for each sample."""
    contrasts = {name: selection.values - 1 for name, selection in selections.items()}
    store.write_maps(path, next(iter(selections.values())), contrasts, provenance)


def read_selections(path: File) -> dict[str, Selection]:
    nside, pixels, maps = store.read_maps(path)
    return {name: Selection(nside, pixels, 1 + contrast) for name, contrast in maps.items()}


def write_redshifts(
    path: File, nz: Redshifts | None, provenance: Provenance, source: str = "table"
) -> None:
    """For a sample without any, those that its mocks assume."""
    nz, source = (nz, source) if nz else (bright_redshifts(), ASSUMED)
    source = HISTOGRAM if nz.unknown_errors else source
    table = Table({"z": nz.z, "nz": nz.n})
    store.write_table(path, table, provenance, source=source, sigma_dz=nz.shift_error)


def read_known_redshifts(path: File) -> Redshifts | None:
    return None if store.read_table(path).meta["source"] == ASSUMED else read_redshifts(path)


def sample_table(sample: Sample) -> Table:
    ra, dec = sample.angles
    columns = {"RA": ra, "DEC": dec, "WEIGHT": sample.weights, **sample.columns}
    return Table(columns, units={"RA": "deg", "DEC": "deg"}, copy=False)


def write_sample(path: File, sample: Sample, provenance: Provenance, **meta: Any) -> None:
    table = sample_table(sample)
    table["POINT"] = sample.points
    if pixelisation := pixelisation_of(sample):
        meta["counts"] = list(pixelisation)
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


def read_saved_sample(path: File, footprint: Footprint | None = None) -> Sample:
    """Counts in pixels need their `footprint`."""
    table = store.read_table(path)
    columns = {name: take(table, name) for name in table.colnames[2:]}
    points, weights = columns.pop("POINT"), columns.pop("WEIGHT")
    rows = points, unit_vectors(take(table, "RA"), take(table, "DEC")), weights, columns
    if footprint and "COUNTS" in table.meta:
        pixelisation = Pixelisation(*json.loads(table.meta["COUNTS"]))
        return Counts(*rows, pixelisation=pixelisation, mask=footprint)
    return Sample(*rows)
