"""Trained corrections, and their calibrations, as files."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

import numpy as np

from wtheta.calibration.regression import Calibration
from wtheta.clustering.bins import Bins
from wtheta.clustering.estimator import Pair
from wtheta.io.store import Provenance, read_arrays, write_arrays
from wtheta.selection.methods import Method
from wtheta.selection.registry import method_named, name_of
from wtheta.sky.maps import Footprint
from wtheta.sky.tracers import Tracers

_VERSIONS = ("true", "raw", "uniform")


def write_model(path: Path | str, method: Method, provenance: Provenance) -> None:
    recipe = asdict(method.recipe)
    write_arrays(path, method.state(), provenance, method=name_of(method), recipe=recipe)


def read_model(path: Path | str, footprint: Footprint, tracers: Tracers) -> Method:
    """Its method must be registered: opening a file never imports anything."""
    state, meta = read_arrays(path)
    method = method_named(meta["method"])
    return method.restore(method.recipe_type(**meta["recipe"]), footprint, tracers, state)


def write_calibrations(
    path: Path | str, calibrations: Mapping[Pair, Calibration], provenance: Provenance
) -> None:
    """Tables with fewer mocks than the longest are padded with NaN."""
    tables = list(calibrations.values())
    most, bins = max(len(table.true) for table in tables), tables[0].bins
    arrays = {name: np.full((len(tables), most, bins.count), np.nan) for name in _VERSIONS}
    arrays["scatter"] = np.full((len(tables), most), np.nan)
    for name, array in arrays.items():
        for row, table in zip(array, tables, strict=True):
            row[: len(table.true)] = getattr(table, name)
    write_arrays(
        path,
        arrays | {"resolved": np.array([table.resolved for table in tables], float)},
        provenance,
        pairs=list(calibrations),
        bins=asdict(bins),
        adaptive=tables[0].adaptive,
        faithful=tables[0].faithful,
    )


def read_calibrations(path: Path | str) -> dict[Pair, Calibration]:
    arrays, meta = read_arrays(path)
    made = np.isfinite(arrays["scatter"])
    return {
        (a, b): Calibration(
            Bins(**meta["bins"]),
            **{name: arrays[name][k, made[k]] for name in (*_VERSIONS, "scatter")},
            resolved=arrays["resolved"][k] > 0,
            adaptive=meta["adaptive"],
            faithful=meta.get("faithful", False),  # Format 1 had no such tables.
        )
        for k, (a, b) in enumerate(meta["pairs"])
    }
