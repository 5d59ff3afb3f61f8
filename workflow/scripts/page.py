"""Gather the sections into report.html."""

from wtheta.report.page import write_report
from wtheta.workflow.job import job

with job(snakemake):
    write_report(
        snakemake.output[0], list(snakemake.input), snakemake.params.config, snakemake.params.logs
    )
