"""The mocks' galaxy spectra and densities."""

import wtheta as wt
from wtheta.workflow.job import Inputs, job

with job(snakemake) as provenance:
    params = snakemake.params
    mocks = wt.Mocks.like(Inputs(snakemake).galaxies, bias=params.bias, cosmology=params.cosmology)
    mocks.save(snakemake.output[0], provenance)
