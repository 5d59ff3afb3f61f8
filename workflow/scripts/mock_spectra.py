"""The mocks' galaxy spectra."""

from wtheta.io import mocks, products
from wtheta.theory import Cosmology, matter_spectra
from wtheta.workflow import inputs
from wtheta.workflow.job import job

with job(snakemake) as provenance:
    params = snakemake.params
    area = products.read_footprint(snakemake.input.footprint).area * 3600
    densities = {name: s.effective_count / area for name, s in inputs.samples(snakemake).items()}
    redshifts = dict(zip(densities, map(products.read_redshifts, snakemake.input.nz), strict=True))
    spectra = params.bias**2 * matter_spectra(
        Cosmology(**params.cosmology), list(redshifts.values())
    )
    mocks.write_spectra(snakemake.output[0], spectra, densities, provenance)
