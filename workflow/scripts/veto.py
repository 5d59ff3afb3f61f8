"""Take the extreme values of some tracers out of the footprint and the maps."""

from wtheta.workflow.job import job

import wtheta as wt
from wtheta.io import products
from wtheta.workflow.inputs import Inputs

with job(snakemake) as provenance:
    output, observed = snakemake.output, Inputs(snakemake).survey
    survey = wt.Survey(observed.footprint, tracers=observed.tracers, keep=snakemake.params.limits)
    products.write_map(output.veto, survey.veto, products.FRACTION, provenance)
    products.write_map(output.footprint, survey.footprint, products.FRACTION, provenance)
    products.write_tracers(output.tracers, survey.tracers, provenance)
