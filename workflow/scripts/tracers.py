"""Maps of observing conditions over the footprint."""

from wtheta.workflow.job import job

from wtheta.io import products, store
from wtheta.io.maps import read_map
from wtheta.io.tracers import build_tracers

with job(snakemake) as provenance:
    footprint = products.read_footprint(snakemake.input.footprint)
    sums = map(store.read_table, snakemake.input.sums)
    # A map of counts says nothing of the conditions within its pixels.
    nside = min([snakemake.params.nside, *(read_map(**m).nside for m in snakemake.params.counts)])
    tracers = build_tracers(snakemake.params.sources, footprint, nside, sums)
    products.write_tracers(snakemake.output[0], tracers, provenance)
