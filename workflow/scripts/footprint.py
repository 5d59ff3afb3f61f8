"""The footprint, from a mask, from the tiles' masks, or from random points."""

import wtheta as wt
from wtheta.io import products
from wtheta.workflow.job import job

with job(snakemake) as provenance:
    if snakemake.input.parts:
        from wtheta.kids.mask_images import merged_parts

        footprint = merged_parts(snakemake.input.parts)
    else:
        footprint = wt.Survey(snakemake.params.mask, **snakemake.params.randoms).footprint
    products.write_map(snakemake.output[0], footprint, products.FRACTION, provenance)
