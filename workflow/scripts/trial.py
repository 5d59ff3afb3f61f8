"""Imprint each bias on a batch of mocks, and apply each recovery."""

from functools import partial

from wtheta.clustering.bins import Bins
from wtheta.clustering.map_engine import Sketcher
from wtheta.io import products
from wtheta.progress import progress
from wtheta.validation.trends import Trends
from wtheta.workflow import inputs, trials
from wtheta.workflow.job import job
from wtheta.workflow.sources import numbers

with job(snakemake) as provenance:
    params, (footprint, tracers) = snakemake.params, inputs.sky(snakemake)
    trial, mocks = (
        trials.trial(snakemake, footprint, tracers),
        trials.mock_set(snakemake, footprint),
    )
    bins = Bins(*params.bins)
    if snakemake.input.patches:
        patches = products.read_patches(snakemake.input.patches)
        run = partial(trial.run_with_errors, patches=patches, bins=bins, **params.options)
    else:
        trends = Trends.of(tracers, list(tracers.maps)) if params.trends else None
        run = partial(trial.run, sketcher=Sketcher(footprint, bins), trends=trends)
    results = [
        run({name: mocks.parent(mock, name) for name in params.study["samples"]})
        for mock in progress(
            numbers(snakemake.wildcards.batch), f"{snakemake.wildcards.study} mocks"
        )
    ]
    trials.write_batch(snakemake.output[0], results, provenance)
