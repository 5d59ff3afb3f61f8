"""Trained corrections as files."""

from dataclasses import asdict
from pathlib import Path

from wtheta.io.store import Provenance, read_arrays, write_arrays
from wtheta.selection.organised import OrganisedRandoms, Recipe
from wtheta.selection.som import Som
from wtheta.sky.maps import Footprint
from wtheta.sky.tracers import Tracers


def write_model(path: Path | str, model: OrganisedRandoms, provenance: Provenance) -> None:
    arrays = {**asdict(model.som), "clusters": model.cell_clusters}
    write_arrays(path, arrays, provenance, method="som", recipe=asdict(model.recipe))


def read_model(path: Path | str, footprint: Footprint, tracers: Tracers) -> OrganisedRandoms:
    arrays, meta = read_arrays(path)
    som = Som(arrays["limits"], arrays["codebook"])
    return OrganisedRandoms(Recipe(**meta["recipe"]), som, arrays["clusters"], footprint, tracers)
