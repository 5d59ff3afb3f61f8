"""The report's section on one set-up of organised randoms."""

from wtheta.io import models, products, store
from wtheta.io.report import write_section
from wtheta.report.selection import randoms_section
from wtheta.workflow import inputs
from wtheta.workflow.job import job

with job(snakemake):
    section = randoms_section(
        snakemake.wildcards.setup,
        models.read_model(snakemake.input.model, *inputs.sky(snakemake)),
        products.read_sample(snakemake.input.catalogue),
        inputs.optional_sample(snakemake, "randoms"),
        store.read_table(snakemake.input.terms),
    )
    write_section(snakemake.output[0], section)
