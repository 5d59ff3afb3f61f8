"""w(θ) as a table to read, and as arrays from which it opens whole."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from astropy.table import Table, vstack

from wtheta.clustering.bins import Bins
from wtheta.clustering.estimator import Measurement, Pair, is_singular, joint_covariance
from wtheta.clustering.withheld import REASON
from wtheta.errors import InputError
from wtheta.io import store
from wtheta.sky.maps import Footprint
from wtheta.sky.redshifts import Redshifts

Measurements = Mapping[Pair, Measurement]
PARTS = ("w", "resamplings", "added_covariance")


class Context(NamedTuple):
    """What a final result holds besides its measurements."""

    window: Footprint | None
    nz: Mapping[str, Redshifts]
    setup: str | None
    assessment: Table
    weights: Mapping[str, np.ndarray]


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
    return Table(vstack(tables), meta=_notes(measurements), copy=False)


def write_measurements(
    path: Path | str,
    measurements: Measurements,
    provenance: store.Provenance,
    context: Context | None = None,
    **beside: Measurements,
) -> None:
    """The joint covariance, with the jackknife behind it, and then the table."""
    arrays = {"w": None, "covariance": joint_covariance(list(measurements.values()))}
    arrays |= _arrays(measurements, "")
    for name, version in beside.items():
        arrays |= _arrays(version, name)
    bins = next(iter(measurements.values())).bins
    meta: dict[str, Any] = {"pairs": list(measurements), "bins": asdict(bins)}
    if context:
        arrays |= {f"nz_{k}": np.array([nz.z, nz.n]) for k, nz in enumerate(context.nz.values())}
        arrays |= {f"weights_{k}": weights for k, weights in enumerate(context.weights.values())}
        if window := context.window:
            arrays |= {"window_pixels": window.pixels, "window": window.values}
            meta["window_nside"] = window.nside
        meta |= {
            "nz": {name: nz.shift_error for name, nz in context.nz.items()},
            "weights": list(context.weights),
            "setup": context.setup,
            "assessment": {
                column.name: column.tolist() for column in context.assessment.itercols()
            },
        }
    table = measurement_table(measurements, **beside)
    store.write_arrays(path, arrays, provenance, table=table, **meta, **table.meta)


def read_measurements(path: Path | str, version: str = "") -> dict[Pair, Measurement]:
    """The final ones, or another `version` if the file has it."""
    arrays, meta = store.read_arrays(path)
    if "resamplings" not in arrays:
        raise InputError(f"{path} holds no w(θ). Give a saved result, or a covariance.fits.")
    pairs, bins, names = meta["pairs"], Bins(**meta["bins"]), _names(version)
    if names[0] not in arrays:
        return {}
    parts = (np.split(arrays[name], len(pairs), axis=-1) for name in names)
    return {(a, b): Measurement(bins, *rest) for (a, b), *rest in zip(pairs, *parts, strict=True)}


def read_context(path: Path | str) -> Context:
    arrays, meta = store.read_arrays(path)
    nside, shifts = meta.get("window_nside"), meta.get("nz", {}).items()
    return Context(
        nside and Footprint(nside, arrays["window_pixels"], arrays["window"]),
        {n: Redshifts(*arrays[f"nz_{k}"], shift_error=dz) for k, (n, dz) in enumerate(shifts)},
        meta.get("setup"),
        Table(meta.get("assessment", {})),
        {name: arrays[f"weights_{k}"] for k, name in enumerate(meta.get("weights", ()))},
    )


def _names(version: str) -> list[str]:
    return [f"{part}_{version}" if version else part for part in PARTS]


def _arrays(measurements: Measurements, version: str) -> dict[str, Any]:
    parts = (
        (m.w, m.resamplings, m.added_covariance + np.zeros((m.bins.count,) * 2))
        for m in measurements.values()
    )
    return dict(zip(_names(version), map(np.hstack, zip(*parts, strict=True)), strict=True))


def _notes(measurements: Measurements) -> dict[str, Any]:
    patches, entries = np.hstack([m.resamplings for m in measurements.values()]).shape
    notes: dict[str, Any] = {"patches": patches, "singular": is_singular(entries, patches)}
    if not all(m.reported.all() for m in measurements.values()):
        notes["withheld"] = f"Some w are NaN. {REASON}"
    return notes
