"""The report's section on an analysis's mocks."""

from wtheta.workflow.job import job

from wtheta.io import products
from wtheta.report.page import write_section
from wtheta.report.validation import validation_section
from wtheta.theory import measured_w
from wtheta.validation.trends import Trends
from wtheta.workflow.inputs import Inputs

with job(snakemake):
    inputs = Inputs(snakemake)
    outcome, tracers = inputs.outcome("main"), inputs.survey.tracers
    mocks = inputs.mocks.of(outcome.pairs[0][:1])
    section = validation_section(
        snakemake.wildcards.analysis,
        outcome,
        Trends.of(tracers, list(tracers.maps)),
        products.read_redshifts(snakemake.input.nz),
        measured_w(mocks.spectra[0, 0], outcome.bins.edges, mocks.footprint),
        mocks.nside,
        snakemake.params.among,
    )
    write_section(snakemake.output[0], section)
