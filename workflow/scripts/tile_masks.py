"""The unmasked part of a batch of tiles, from their mask images."""

from tqdm import tqdm

from wtheta.io.mask_images import read_mask_image, write_parts
from wtheta.workflow.job import job

with job(snakemake) as provenance:
    parts = [read_mask_image(path) for path in tqdm(snakemake.input, mininterval=10)]
    write_parts(snakemake.output[0], parts, provenance)
