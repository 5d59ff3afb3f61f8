"""Fit contaminated mocks of known bias, with and without the correction."""

from astropy.table import vstack

from wtheta.inference.coverage import coverage, fit_mocks
from wtheta.io import store
from wtheta.io.report import write_section
from wtheta.report.fits import coverage_section
from wtheta.workflow import fits, trials
from wtheta.workflow.job import job

with job(snakemake) as provenance:
    outcome, results = trials.outcome(snakemake, "errors"), []
    for model in fits.models(snakemake):
        mocks = outcome.measurements(outcome.pairs.index((model.setup.name,) * 2))
        versions = dict(zip(("corrected", "uncorrected"), zip(*mocks, strict=True), strict=True))
        results.append(fit_mocks(model, versions, snakemake.params.bias))
    summary = coverage(vstack(results))
    store.write_table(snakemake.output.table, summary, provenance)
    write_section(snakemake.output.figures, coverage_section(summary))
