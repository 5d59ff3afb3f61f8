"""Deplete mocks by invented tracers, and see whether a SOM finds the functions."""

from wtheta.io import products, store
from wtheta.seeds import stream
from wtheta.selection.counted import CountedClusters
from wtheta.selection.recipe import Recipe
from wtheta.simulate.artificial import artificial_tracers
from wtheta.validation.artificial import depletion_study, depletion_table
from wtheta.workflow import trials
from wtheta.workflow.job import job

with job(snakemake) as provenance:
    params, rng = snakemake.params, stream(snakemake.params.seed, "artificial")
    footprint = products.read_footprint(snakemake.input.footprint)
    tracers = artificial_tracers(footprint.resampled(params.nside), rng)
    recipe = Recipe(**{key: value for key, value in params.recipe.items() if key != "method"})
    model = CountedClusters.train(recipe, footprint, tracers, rng)
    mocks = trials.mock_set(snakemake, footprint)
    fields = (mocks.field(k + 1, params.sample) for k in range(params.mocks))
    study = depletion_study(model, fields, mocks.densities[params.sample], rng)
    products.write_tracers(snakemake.output.tracers, tracers, provenance)
    store.write_arrays(snakemake.output.study, study, provenance)
    store.write_table(snakemake.output.table, depletion_table(study), provenance)
