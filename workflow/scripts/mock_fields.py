"""A batch of lognormal density fields, correlated between samples."""

from wtheta.workflow.job import job

from wtheta.workflow.inputs import Inputs
from wtheta.workflow.sources import numbers

with job(snakemake) as provenance:
    mocks = Inputs(snakemake).mocks.of(snakemake.params.samples)
    for mock in numbers(snakemake.wildcards.batch):
        mocks.save_fields(snakemake.output[0], mock, provenance)
