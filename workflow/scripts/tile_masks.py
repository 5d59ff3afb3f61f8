"""The unmasked part of a batch of tiles, from their mask images."""

from wtheta.workflow.job import job

from wtheta.kids.mask_images import read_mask_image, write_parts
from wtheta.progress import progress

with job(snakemake) as provenance:
    parts = [read_mask_image(path) for path in progress(snakemake.input, "masks")]
    write_parts(snakemake.output[0], parts, provenance)
