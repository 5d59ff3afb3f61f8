"""Gather some sections into a report, and their checks into one verdict."""

from wtheta.workflow.job import job

from dataclasses import replace

from wtheta.io import store
from wtheta.report.page import write_report

with job(snakemake) as provenance:
    files, output, params = snakemake.input, snakemake.output, snakemake.params
    verdict = write_report(output.page, files.sections, params.config, params.logs, files.linked)
    provenance = replace(provenance, settings={}).judged(verdict.without_notes)
    store.write_table(output.verdict, verdict.table, provenance)
