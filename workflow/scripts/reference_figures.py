"""The report's section on the reference sample."""

from wtheta.workflow.job import job

import wtheta as wt
from wtheta.io import products
from wtheta.report.page import write_section
from wtheta.report.reference import reference_section

with job(snakemake):
    result, *others = snakemake.input
    stages, measured = wt.Result.load(result).stages, map(products.read_measurements, others)
    write_section(snakemake.output[0], reference_section(stages, *measured, snakemake.params.main))
