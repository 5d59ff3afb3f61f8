"""The jackknife patches that every measurement shares."""

from wtheta.io import products
from wtheta.sky.patches import make_patches
from wtheta.workflow.job import job

with job(snakemake) as provenance:
    footprint = products.read_footprint(snakemake.input.footprint)
    patches = make_patches(footprint, snakemake.params.patches)
    products.write_map(snakemake.output[0], patches, "PATCH", provenance)
