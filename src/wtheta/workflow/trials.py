"""Opening the inputs of the validation rules."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from wtheta.clustering.bins import Bins
from wtheta.io import mocks, models, products, store
from wtheta.simulate.lognormal import amplified
from wtheta.sky.maps import Footprint, Selection
from wtheta.sky.tracers import Tracers
from wtheta.validation.recovery import Outcome
from wtheta.validation.trials import Trial


def mock_set(snakemake: Any, footprint: Footprint) -> mocks.MockSet:
    """The inputs `spectra` and `mocks`, and the parameters `flask` and `seed`."""
    densities, params = mocks.read_spectra(snakemake.input.spectra)[1], snakemake.params
    return mocks.MockSet(footprint, densities, snakemake.input.mocks, params.flask, params.seed)


def imprints(path: str | None, samples: Sequence[str], factor: float) -> dict[str, Selection]:
    """A multiple of each sample's δ_OR in a file, if there is one."""
    if not path:
        return {}
    found = products.read_selections(path)
    # A synthetic survey's own selection may have other samples, or one map for all.
    return {n: amplified(found.get(n) or next(iter(found.values())), factor) for n in samples}


def trial(snakemake: Any, footprint: Footprint, tracers: Tracers) -> Trial:
    """The parameter `study`, with an input for each of its `biases` and its `models`."""
    study = snakemake.params.study
    files = zip(study["biases"].items(), snakemake.input.biases, strict=True)
    biases = {bias: imprints(path, study["samples"], factor) for (bias, (_, factor)), path in files}
    paths = zip(study["setups"], snakemake.input.models, strict=True)
    methods = {recovery: models.read_model(path, footprint, tracers) for recovery, path in paths}
    return Trial(footprint, study["pairs"], study["rows"], biases, methods)


def write_batch(
    path: str, results: Sequence[dict[str, np.ndarray]], provenance: store.Provenance
) -> None:
    store.write_arrays(
        path, {key: np.array([r[key] for r in results]) for key in results[0]}, provenance
    )


def gathered(paths: Sequence[str]) -> dict[str, np.ndarray]:
    """The arrays of all batches, end to end."""
    batches = [store.read_arrays(path)[0] for path in paths]
    return {key: np.concatenate([batch[key] for batch in batches]) for key in batches[0]}


def outcome(snakemake: Any, name: str) -> Outcome:
    """A study in the parameter `studies`, from the inputs `NAME_batches` and `NAME_tables`."""
    study = snakemake.params.studies[name]
    tables = map(models.read_calibrations, snakemake.input[f"{name}_tables"])
    rows = [(bias, recovery) for bias, recovery in study["rows"]]
    calibrated = [row for row in rows if row[1] in study["calibrated"]]
    return Outcome(
        Bins(*snakemake.params.bins),
        [(a, b) for a, b in study["pairs"]],
        rows,
        gathered(snakemake.input[f"{name}_batches"]),
        dict(zip(calibrated, tables, strict=False)),
    )
