"""Fit contaminated mocks of known bias, with and without the correction."""

from astropy.table import vstack

from wtheta.api.fit import bias_model
from wtheta.inference.coverage import coverage, fit_mocks
from wtheta.io import store
from wtheta.report.coverage import coverage_section
from wtheta.report.page import write_section
from wtheta.workflow.job import Inputs, job

with job(snakemake) as provenance:
    inputs, trials = Inputs(snakemake), []
    outcome = inputs.outcome("errors")
    for name, settings in snakemake.params.fits.items():
        mocks = outcome.measurements(outcome.pairs.index((name, name)))
        versions = dict(zip(("corrected", "uncorrected"), zip(*mocks, strict=True), strict=True))
        model = bias_model(inputs.results[name], **settings)
        trials.append(fit_mocks(model, versions, snakemake.params.bias))
    summary = coverage(vstack(trials))
    store.write_table(snakemake.output.table, summary, provenance)
    write_section(snakemake.output.figures, coverage_section(summary))
