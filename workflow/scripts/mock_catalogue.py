"""The galaxies of one clean mock."""

from wtheta.io import products
from wtheta.workflow import trials
from wtheta.workflow.job import job

with job(snakemake) as provenance:
    mocks = trials.mock_set(snakemake, products.read_footprint(snakemake.input.footprint))
    parent = mocks.parent(int(snakemake.wildcards.mock), snakemake.wildcards.sample)
    products.write_sample(snakemake.output[0], parent.thinned(), provenance)
