"""Absolute magnitudes and stellar masses, row for row with each sample's members."""

from wtheta.workflow.job import job

from wtheta.io import store
from wtheta.redsequence.bands import Bands

with job(snakemake) as provenance:
    bands = Bands(snakemake.params.layout)
    for source, path in zip(snakemake.input.members, snakemake.output, strict=True):
        store.write_table(path, bands.masses(store.read_native(source)), provenance)
