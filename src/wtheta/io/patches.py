"""Jackknife patches: TreeCorr's file of centres, and our own map."""

import json
from pathlib import Path

import numpy as np
from astropy.table import Table

from wtheta.errors import InputError
from wtheta.io import store
from wtheta.io.catalogues import read_angles
from wtheta.io.rows import has_columns
from wtheta.io.tables import TableLike, open_table, take_numbers
from wtheta.sky.patches import Patches
from wtheta.sky.pixels import sky_angles, unit_vectors


def read_centres(source: TableLike) -> np.ndarray:
    """Unit vectors, from the columns `x y z` or else RA and Dec, or from an array of vectors."""
    if isinstance(source, np.ndarray):
        if source.shape[1:] != (3,):
            raise InputError(
                "Give an array of patch centres as TreeCorr does: x, y, z in each row."
            )
        source = dict(zip("xyz", source.T, strict=True))
    table = open_table(source)
    if has_columns(table, "xyz"):
        vectors = np.column_stack([take_numbers(table, axis) for axis in "xyz"]).astype(float)
    else:
        vectors = unit_vectors(*read_angles(table, np.arange(len(table)), alone=True))
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    if not (lengths > 0).all() or len(np.unique(vectors, axis=0)) < len(vectors):
        raise InputError(f"Some patch centres of {table.meta['path']} are blank or the same.")
    return vectors / lengths


def write_centres(path: Path | str, centres: np.ndarray) -> None:
    """In TreeCorr's columns, as FITS if the name says so and otherwise as text."""
    columns = np.arange(len(centres)), *centres.T, *sky_angles(centres)
    table = Table(list(columns), names=("patch", "x", "y", "z", "ra", "dec"))
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    kind = "fits" if str(path).endswith(".fits") else "ascii.commented_header"
    table.write(path, format=kind, overwrite=True)


def write_patches(path: Path | str, patches: Patches, provenance: store.Provenance) -> None:
    finer = {"centres": patches.centres, "labels": patches.labels}
    meta = {name: values.tolist() for name, values in finer.items() if values is not None}
    maps = {"PATCH": patches.values}
    store.write_maps(
        path, patches, maps, provenance, patches=patches.count, given=patches.given, **meta
    )


def read_patches(path: Path | str) -> Patches:
    table = store.read_table(path)
    (nside, pixels, maps), meta = store.maps_in(table), table.meta
    centres, labels = (
        np.array(json.loads(meta[key])) if key in meta else None for key in ("CENTRES", "LABELS")
    )
    return Patches(
        nside,
        pixels,
        maps["PATCH"],
        centres,
        labels,
        meta.get("PATCHES", 0),
        meta.get("GIVEN", False),
    )
