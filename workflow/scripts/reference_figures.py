"""The report's section on the reference sample."""

from wtheta.io import products
from wtheta.report.page import write_section
from wtheta.report.reference import reference_section
from wtheta.workflow.job import job

with job(snakemake):
    measurements = map(products.read_measurements, snakemake.input)
    write_section(snakemake.output[0], reference_section(*measurements, snakemake.params.main))
