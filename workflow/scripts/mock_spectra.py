"""The mocks' galaxy spectra and densities."""

from wtheta.workflow.job import job

import wtheta as wt
from wtheta.workflow.inputs import Inputs

with job(snakemake) as provenance:
    params = snakemake.params
    mocks = wt.Mocks.like(Inputs(snakemake).galaxies, bias=params.bias, cosmology=params.cosmology)
    mocks.save(snakemake.output[0], provenance)
