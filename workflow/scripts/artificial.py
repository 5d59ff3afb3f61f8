"""Deplete mocks by invented tracers, and see whether a SOM finds the functions."""

from wtheta.workflow.job import job

from wtheta.io import products, store
from wtheta.seeds import stream
from wtheta.selection.counted import CountedClusters
from wtheta.selection.recipe import Recipe
from wtheta.simulate.artificial import artificial_tracers
from wtheta.validation.artificial import depletion_study, depletion_table
from wtheta.workflow.inputs import Inputs

with job(snakemake) as provenance:
    params, mocks = snakemake.params, Inputs(snakemake).mocks
    rng = stream(params.seed, "artificial")
    tracers = artificial_tracers(mocks.footprint.resampled(params.tracer_nside), rng)
    model = CountedClusters.train(Recipe(**params.recipe), mocks.footprint, tracers, rng)
    fields = (mocks.field(k + 1, params.sample) for k in range(params.number))
    study = depletion_study(model, fields, mocks.densities[params.sample], rng)
    products.write_tracers(snakemake.output.tracers, tracers, provenance)
    store.write_arrays(snakemake.output.study, study, provenance)
    store.write_table(snakemake.output.table, depletion_table(study), provenance)
