"""Fit contaminated mocks of known bias, with and without the correction."""

from wtheta.workflow.job import job

from astropy.table import vstack

from wtheta.api.fit import bias_model, fitted_data
from wtheta.inference.coverage import coverage, fit_mocks
from wtheta.io import store
from wtheta.report.coverage import coverage_section
from wtheta.report.page import write_section
from wtheta.workflow.inputs import Inputs

with job(snakemake) as provenance:
    inputs, params, trials = Inputs(snakemake), snakemake.params, []
    outcome = inputs.outcome("errors")
    for name, settings in params.fits.items():
        result, mocks = (
            inputs.results[name][name],
            outcome.measurements(outcome.pairs.index((name, name))),
        )
        versions = {
            version: [
                fitted_data(result.of_mock(mock[k]), covariance=params.covariance) for mock in mocks
            ]
            for k, version in enumerate(("corrected", "uncorrected"))
        }
        model = bias_model(versions["corrected"][0], params.cosmology, "limber", **settings)
        trials.append(fit_mocks(model, versions, params.bias))
    summary = coverage(vstack(trials))
    store.write_table(snakemake.output.table, summary, provenance)
    write_section(snakemake.output.figures, coverage_section(summary))
