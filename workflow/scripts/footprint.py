"""The footprint, from a mask, from the tiles' masks, or from random points."""

from wtheta.workflow.job import job

import wtheta as wt
from wtheta.io import products

with job(snakemake) as provenance:
    if snakemake.input.parts:
        from wtheta.kids.mask_images import merged_parts

        footprint = merged_parts(snakemake.input.parts)
    else:
        footprint = wt.Survey(snakemake.params.mask, **snakemake.params.randoms).footprint
    products.write_footprint(snakemake.output[0], footprint, provenance)
