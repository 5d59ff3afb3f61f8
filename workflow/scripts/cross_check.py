"""Measure a part of the survey by the paper's route and by ours."""

from wtheta.workflow.job import job

from wtheta.io import products, store
from wtheta.seeds import stream
from wtheta.validation.crosscheck import cross_check
from wtheta.workflow.inputs import Inputs

with job(snakemake) as provenance:
    inputs = Inputs(snakemake)
    table = cross_check(
        products.read_saved_sample(snakemake.input.catalogue),
        inputs.survey.footprint,
        inputs.patches,
        inputs.survey.tracers,
        snakemake.params.tracers,
        stream(snakemake.params.seed, "cross-check"),
        threads=snakemake.threads,
    )
    store.write_table(snakemake.output[0], table, provenance)
