"""The section on one analysis's slower studies."""

from wtheta.workflow.job import job

from wtheta.io import store
from wtheta.report.page import write_section
from wtheta.report.studies import studies_section

with job(snakemake):
    section = studies_section(snakemake.wildcards.analysis, *map(store.read_table, snakemake.input))
    write_section(snakemake.output[0], section)
