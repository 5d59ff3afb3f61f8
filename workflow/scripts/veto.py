"""Take the extreme values of some tracers out of the footprint and the maps."""

from wtheta.io import products
from wtheta.sky.veto import find_veto, unvetoed_footprint
from wtheta.workflow import inputs
from wtheta.workflow.job import job

with job(snakemake) as provenance:
    output, (footprint, tracers) = snakemake.output, inputs.sky(snakemake)
    veto = find_veto(tracers, snakemake.params.limits)
    footprint = unvetoed_footprint(footprint, veto)
    products.write_map(output.veto, veto, products.FRACTION, provenance)
    products.write_map(output.footprint, footprint, products.FRACTION, provenance)
    products.write_tracers(output.tracers, tracers.on(footprint), provenance)
