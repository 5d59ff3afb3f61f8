"""The footprint, from a mask or from random points."""

from wtheta.io import catalogues, maps, products
from wtheta.sky.coverage import footprint_of
from wtheta.workflow.job import job

with job(snakemake) as provenance:
    if snakemake.params.mask:
        footprint = maps.read_footprint(**snakemake.params.mask)
    else:
        randoms = catalogues.read_sample(
            snakemake.input[0], **snakemake.params.reading, randoms=True
        )
        footprint = footprint_of(randoms)
    products.write_map(snakemake.output[0], footprint, products.FRACTION, provenance)
