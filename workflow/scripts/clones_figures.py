"""The report's picture of galaxies and their clones."""

from wtheta.workflow.job import job

from wtheta.io import products
from wtheta.io.tables import open_table
from wtheta.report.clones import clones_section
from wtheta.report.page import write_section

with job(snakemake):
    files, params = snakemake.input, snakemake.params
    section = clones_section(
        snakemake.wildcards.analysis,
        products.read_footprint(files.footprint),
        open_table(files.table, params.hdu),
        open_table(files.galaxies),
        open_table(files.clones),
        **params.shown,
    )
    write_section(snakemake.output[0], section)
