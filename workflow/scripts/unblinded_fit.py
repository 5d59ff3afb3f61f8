"""Record the unblinding, and then fit with the true covariance."""

from dataclasses import replace

from wtheta.inference.fit import fit_bias
from wtheta.io.fitted import read_fit
from wtheta.io.report import write_section
from wtheta.io.unblinding import record_unblinding, unblinding_note
from wtheta.report.fits import fits_section, unblinding_section
from wtheta.theory import Cosmology
from wtheta.workflow import fits
from wtheta.workflow.job import job

with job(snakemake) as provenance:
    params, output, measurements = snakemake.params, snakemake.output, fits.measurements(snakemake)
    record_unblinding(params.key, params.config)
    note = unblinding_note(params.key, params.config)
    blinded = [read_fit(path) for path in snakemake.input.fits]
    unblinded = [
        fit_bias(
            fit.likelihood.model, measurements[fit.setup.name], blinding=None, seed=params.seed
        )
        for fit in blinded
    ]
    fits.export(
        output,
        unblinded,
        replace(provenance, settings={"config": params.config, "note": note}),
        params.truth,
    )
    write_section(
        output.figures, fits_section(unblinded, measurements, Cosmology(**params.cosmology), note)
    )
    write_section(output.comparison, unblinding_section(blinded, unblinded, params.truth))
