"""The report's section on the mocks."""

from wtheta.io import mocks, products, store
from wtheta.io.report import write_section
from wtheta.report.validation import validation_section
from wtheta.theory import measured_w
from wtheta.validation.trends import Trends
from wtheta.workflow import inputs, trials
from wtheta.workflow.job import job

with job(snakemake):
    footprint, tracers = inputs.sky(snakemake)
    outcome = trials.outcome(snakemake, "main")
    spectrum = mocks.read_spectra(snakemake.input.spectra, outcome.pairs[0][:1])[0][0, 0]
    section = validation_section(
        outcome,
        store.read_table(snakemake.input.table),
        Trends.of(tracers, list(tracers.maps)),
        products.read_redshifts(snakemake.input.nz),
        measured_w(spectrum, outcome.bins.edges, footprint),
        snakemake.params.nside,
    )
    write_section(snakemake.output[0], section)
