"""Record the unblinding, and then fit with the true covariance."""

from dataclasses import replace

from wtheta.inference.fit import fit_bias
from wtheta.io.fitted import read_fit, write_exports
from wtheta.io.unblinding import record_unblinding, unblinding_note
from wtheta.report.fits import fits_section
from wtheta.report.page import write_section
from wtheta.report.unblinding import unblinding_section
from wtheta.theory import Cosmology
from wtheta.workflow.job import Inputs, job

with job(snakemake) as provenance:
    params, output = snakemake.params, dict(snakemake.output.items())
    measurements = {n: r.measurements[n, n] for n, r in Inputs(snakemake).results.items()}
    record_unblinding(params.key, params.config)
    note = unblinding_note(params.key, params.config)
    blinded = [read_fit(path) for path in snakemake.input.fits]
    true = [
        fit_bias(
            fit.likelihood.model, measurements[fit.setup.name], blinding=None, seed=params.seed
        )
        for fit in blinded
    ]
    cosmology = Cosmology(**params.cosmology)
    write_section(output.pop("figures"), fits_section(true, measurements, cosmology, note))
    write_section(output.pop("comparison"), unblinding_section(blinded, true, params.truth))
    provenance = replace(provenance, settings={"config": params.config, "note": note})
    write_exports(true, params.truth, note, provenance, **output)
