"""The section on invented tracers."""

from wtheta.workflow.job import job

from wtheta.io import products, store
from wtheta.report.artificial import artificial_section
from wtheta.report.page import write_section

with job(snakemake):
    files = snakemake.input
    section = artificial_section(
        products.read_tracers(files.tracers),
        store.read_arrays(files.study)[0],
        store.read_table(files.table),
    )
    write_section(snakemake.output[0], section)
