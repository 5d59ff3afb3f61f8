"""Maps of observing conditions over the footprint."""

from wtheta.io import products, store
from wtheta.io.tracers import build_tracers
from wtheta.workflow.job import job

with job(snakemake) as provenance:
    footprint = products.read_footprint(snakemake.input.footprint)
    sums = map(store.read_table, snakemake.input.sums)
    tracers = build_tracers(snakemake.params.sources, footprint, snakemake.params.nside, sums)
    products.write_tracers(snakemake.output[0], tracers, provenance)
