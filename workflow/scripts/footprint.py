"""The footprint, from a mask, from the tiles' masks, or from random points."""

from wtheta.io import catalogues, maps, products
from wtheta.io.mask_images import MASK_NSIDE, read_parts
from wtheta.sky.coverage import footprint_of
from wtheta.sky.images import merge_footprints
from wtheta.workflow.job import job

with job(snakemake) as provenance:
    if snakemake.input.parts:
        parts = (part for path in snakemake.input.parts for part in read_parts(path))
        footprint = merge_footprints(parts, MASK_NSIDE)
    elif snakemake.params.mask:
        footprint = maps.read_footprint(**snakemake.params.mask)
    else:
        randoms = catalogues.read_sample(snakemake.input.source, **snakemake.params.reading)
        footprint = footprint_of(randoms)
    products.write_map(snakemake.output[0], footprint, products.FRACTION, provenance)
