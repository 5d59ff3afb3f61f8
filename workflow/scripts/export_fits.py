"""The blinded fits as a table, chains, SACC and figures."""

from wtheta.io.fitted import read_fit, write_exports
from wtheta.report.fits import fits_section
from wtheta.report.page import write_section
from wtheta.theory import Cosmology
from wtheta.workflow.job import Inputs, job

with job(snakemake) as provenance:
    params, output = snakemake.params, dict(snakemake.output.items())
    blinded, figures = [read_fit(path) for path in snakemake.input.fits], output.pop("figures")
    write_exports(blinded, {}, params.note, provenance, **output)
    measurements = {n: r.measurements[n, n] for n, r in Inputs(snakemake).results.items()}
    cosmology = Cosmology(**params.cosmology)
    write_section(figures, fits_section(blinded, measurements, cosmology, params.note))
