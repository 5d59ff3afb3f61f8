"""The report's section on the cross-check."""

from wtheta.workflow.job import job

from wtheta.io import store
from wtheta.report.cross_check import cross_check_section
from wtheta.report.page import write_section

with job(snakemake):
    write_section(snakemake.output[0], cross_check_section(store.read_table(snakemake.input[0])))
