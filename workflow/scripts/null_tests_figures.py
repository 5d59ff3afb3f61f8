"""The report's section on the null tests."""

from wtheta.workflow.job import job

from wtheta.io import store
from wtheta.report.null_tests import null_tests_section
from wtheta.report.page import write_section

with job(snakemake):
    table, samples = store.read_table(snakemake.input[0]), snakemake.params.samples
    write_section(
        snakemake.output[0], null_tests_section(snakemake.wildcards.analysis, table, samples)
    )
