"""What a final result holds besides its measurements, as arrays and as plain values."""

from collections.abc import Mapping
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
    return arrays, {
        "nz": {name: nz.shift_error for name, nz in context.nz.items()},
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
        nz={name: Redshifts(*arrays[f"nz_{k}"], shift_error=dz) for k, (name, dz) in shifts},
        pixels={name: Pixelisation(*own) for name, own in meta.get("pixels", {}).items()},
        setups=meta.get("setups", {}),
        row_weights={
            name: arrays[f"weights_{k}"] for k, name in enumerate(meta.get("weights", ()))
        },
        assessment=Table(meta.get("assessment", {})),
        covariance_kind=meta.get("covariance_kind", "jackknife"),
        centres=arrays.get("centres"),
        kinship=Kinship(meta["kinship"], *arrays["kinship"]) if "kinship" in arrays else None,
    )
