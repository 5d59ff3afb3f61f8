"""Trained corrections, and their calibrations, as files."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

import numpy as np

from wtheta.calibration.regression import Calibration
from wtheta.clustering.bins import Bins
from wtheta.clustering.estimator import Pair
from wtheta.io.store import Provenance, read_arrays, write_arrays
from wtheta.selection.organised import OrganisedRandoms, Recipe
from wtheta.selection.ridge import Ridge, RidgeRecipe
from wtheta.selection.som import Som
from wtheta.sky.maps import Footprint
from wtheta.sky.tracers import Tracers

_CALIBRATION = ("true", "raw", "uniform", "scatter", "resolved")


def write_model(path: Path | str, model: OrganisedRandoms | Ridge, provenance: Provenance) -> None:
    """Ridge regression is fitted to each sample, so its file holds only the recipe."""
    if isinstance(model, Ridge):
        write_arrays(path, {}, provenance, method="ridge", recipe=asdict(model.recipe))
    else:
        arrays = {**asdict(model.som), "clusters": model.cell_clusters}
        write_arrays(path, arrays, provenance, method="som", recipe=asdict(model.recipe))


def read_model(
    path: Path | str, footprint: Footprint, tracers: Tracers
) -> OrganisedRandoms | Ridge:
    arrays, meta = read_arrays(path)
    if meta["method"] == "ridge":
        return Ridge(RidgeRecipe(**meta["recipe"]), tracers)
    som = Som(arrays["limits"], arrays["codebook"])
    return OrganisedRandoms(Recipe(**meta["recipe"]), som, arrays["clusters"], footprint, tracers)


def write_calibrations(
    path: Path | str, calibrations: Mapping[Pair, Calibration], provenance: Provenance
) -> None:
    tables = list(calibrations.values())
    arrays = {name: np.array([getattr(c, name) for c in tables], float) for name in _CALIBRATION}
    write_arrays(
        path,
        arrays,
        provenance,
        pairs=list(calibrations),
        bins=asdict(tables[0].bins),
        adaptive=tables[0].adaptive,
    )


def read_calibrations(path: Path | str) -> dict[Pair, Calibration]:
    arrays, meta = read_arrays(path)
    arrays["resolved"] = arrays["resolved"] > 0
    return {
        (a, b): Calibration(
            Bins(**meta["bins"]), true, raw, uniform, scatter, resolved, meta["adaptive"]
        )
        for (a, b), true, raw, uniform, scatter, resolved in zip(
            meta["pairs"], *(arrays[n] for n in _CALIBRATION), strict=True
        )
    }
