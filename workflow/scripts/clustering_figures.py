"""The report's section on one analysis's w(θ)."""

from wtheta.workflow.job import job

import wtheta as wt
from wtheta.io import products
from wtheta.report.clustering import clustering_section
from wtheta.report.page import write_section

with job(snakemake):
    result, params = wt.Result.load(snakemake.input.result), snakemake.params
    measured = map(products.read_measurements, snakemake.input.compared)
    compared = dict(zip(params.compared, measured, strict=True))
    section = clustering_section(
        params.analysis, result.stages, compared, result.assessment, result.verdict
    )
    write_section(snakemake.output[0], section)
