"""What a final result holds besides its measurements, as arrays and as plain values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from astropy.table import Table

from wtheta.covariance.analytic import Kinship
from wtheta.covariance.joint import CovarianceKind
from wtheta.io import store
from wtheta.sky.counts import Pixelisation
from wtheta.sky.maps import Footprint
from wtheta.sky.redshifts import Redshifts
from wtheta.verdict import Check


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Context:
    """Each mapping is by the name of a sample, and has only the samples that it applies to."""

    windows: Mapping[str, Footprint] = field(default_factory=dict)
    """Footprints, as coarse as the integral constraint allows."""
    nz: Mapping[str, Redshifts] = field(default_factory=dict)
    pixels: Mapping[str, Pixelisation] = field(default_factory=dict)
    """Of the samples that are maps of counts."""
    setups: Mapping[str, str] = field(default_factory=dict)
    """The names of the corrections."""
    row_weights: Mapping[str, np.ndarray] = field(default_factory=dict)
    assessment: Table = field(default_factory=lambda: Table(names=("first", "second"), dtype="UU"))
    """For each calibrated correlation, the size in σ of the systematic and of the calibration."""
    null_tests: Table = field(default_factory=Table)
    """A row for each sample and each thing that it was tested against: see docs/checks.md."""
    checks: Sequence[Check] = ()
    """Those from outside the measurement, such as a validation's."""
    centres: np.ndarray | None = None
    """Of the jackknife patches, as unit vectors."""
    kinship: Kinship | None = None
    """For the analytic covariance."""
    covariance_kind: CovarianceKind = "jackknife"


def packed(context: Context) -> tuple[dict[str, Any], dict[str, Any]]:
    windows = list(dict.fromkeys(context.windows.values()))
    arrays = {f"nz_{k}": np.array([nz.z, nz.n]) for k, nz in enumerate(context.nz.values())}
    arrays |= {f"weights_{k}": weights for k, weights in enumerate(context.row_weights.values())}
    for k, window in enumerate(windows):
        arrays |= {f"window_pixels_{k}": window.pixels, f"window_{k}": window.values}
    if context.centres is not None:
        arrays["centres"] = context.centres
    if kinship := context.kinship:
        arrays["kinship"] = np.array([kinship.noise, kinship.correlation])
    nulls = {column.name: column.data for column in context.null_tests.itercols()}
    numbers = {name: column for name, column in nulls.items() if column.dtype.kind != "U"}
    arrays |= {f"null_{name}": column for name, column in numbers.items()}
    return arrays, {
        "null_tests": {n: None if n in numbers else c.tolist() for n, c in nulls.items()},
        "checks": context.checks,
        "nz": {name: nz.shift_error for name, nz in context.nz.items()},
        "unknown_errors": [name for name, nz in context.nz.items() if nz.unknown_errors],
        "weights": list(context.row_weights),
        "windows": {name: windows.index(window) for name, window in context.windows.items()},
        "window_nsides": [window.nside for window in windows],
        "pixels": dict(context.pixels),
        "setups": dict(context.setups),
        "assessment": {column.name: column.tolist() for column in context.assessment.itercols()},
        "kinship": kinship and kinship.names,
        "covariance_kind": context.covariance_kind,
    }


def read_context(path: Path | str) -> Context:
    arrays, meta = store.read_arrays(path)
    windows = [
        Footprint(nside, arrays[f"window_pixels_{k}"], arrays[f"window_{k}"])
        for k, nside in enumerate(meta.get("window_nsides", ()))
    ]
    shifts = enumerate(meta.get("nz", {}).items())
    return Context(
        windows={name: windows[k] for name, k in meta.get("windows", {}).items()},
        nz={
            name: Redshifts(
                *arrays[f"nz_{k}"], shift_error=dz, unknown_errors=name in meta["unknown_errors"]
            )
            for k, (name, dz) in shifts
        },
        pixels={name: Pixelisation(*own) for name, own in meta.get("pixels", {}).items()},
        setups=meta.get("setups", {}),
        row_weights={
            name: arrays[f"weights_{k}"] for k, name in enumerate(meta.get("weights", ()))
        },
        assessment=Table(meta.get("assessment", {})),
        null_tests=Table(
            {n: w or arrays[f"null_{n}"] for n, w in meta.get("null_tests", {}).items()}
        ),
        checks=list(map(Check.unpacked, meta.get("checks", ()))),
        covariance_kind=meta.get("covariance_kind", "jackknife"),
        centres=arrays.get("centres"),
        kinship=Kinship(meta["kinship"], *arrays["kinship"]) if "kinship" in arrays else None,
    )
