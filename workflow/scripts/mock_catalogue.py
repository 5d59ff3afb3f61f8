"""The galaxies of one clean mock."""

from wtheta.workflow.job import job

from wtheta.io import products
from wtheta.workflow.inputs import Inputs

with job(snakemake) as provenance:
    wildcards = snakemake.wildcards
    parent = Inputs(snakemake).mocks.parent(int(wildcards.mock), wildcards.sample)
    products.write_sample(snakemake.output[0], parent.thinned(), provenance)
