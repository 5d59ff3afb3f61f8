"""The blinded fits as a table, chains, SACC and figures."""

from wtheta.io.fitted import read_fit
from wtheta.io.report import write_section
from wtheta.report.fits import fits_section
from wtheta.theory import Cosmology
from wtheta.workflow import fits
from wtheta.workflow.job import job

with job(snakemake) as provenance:
    params, blinded = snakemake.params, [read_fit(path) for path in snakemake.input.fits]
    fits.export(snakemake.output, blinded, provenance, truth={})
    section = fits_section(
        blinded, fits.measurements(snakemake), Cosmology(**params.cosmology), params.note
    )
    write_section(snakemake.output.figures, section)
