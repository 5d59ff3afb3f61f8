"""Opening the inputs of the validation rules."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from wtheta.clustering.bins import Bins
from wtheta.io import mocks, models, products, store
from wtheta.simulate.lognormal import amplified
from wtheta.sky.maps import Footprint
from wtheta.sky.tracers import Tracers
from wtheta.validation.recovery import Outcome
from wtheta.validation.trials import Trial


def mock_set(snakemake: Any, footprint: Footprint) -> mocks.MockSet:
    """The inputs `spectra` and `mocks`, and the parameters `flask` and `seed`."""
    densities, params = mocks.read_spectra(snakemake.input.spectra)[1], snakemake.params
    return mocks.MockSet(footprint, densities, snakemake.input.mocks, params.flask, params.seed)


def trial(snakemake: Any, footprint: Footprint, tracers: Tracers) -> Trial:
    """The parameter `study`, with an input for each of its `biases` and its `models`."""
    study, biases = snakemake.params.study, {}
    for (bias, (_, factor)), path in zip(
        study["biases"].items(), snakemake.input.biases, strict=True
    ):
        found = products.read_selections(path)
        # The synthetic survey's known selection is one map for all samples.
        biases[bias] = {
            n: amplified(found.get(n) or found["known"], factor) for n in study["samples"]
        }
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
    return Outcome(
        Bins(*snakemake.params.bins),
        [(a, b) for a, b in study["pairs"]],
        [(bias, recovery) for bias, recovery in study["rows"]],
        gathered(snakemake.input[f"{name}_batches"]),
        dict(zip(study["calibrated"], tables, strict=False)),
    )
