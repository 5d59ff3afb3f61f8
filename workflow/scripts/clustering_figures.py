"""The report's section on one analysis's w(θ)."""

import wtheta as wt
from wtheta.checks.correction import check_compared
from wtheta.io import products
from wtheta.report.clustering import clustering_section
from wtheta.report.page import write_section
from wtheta.workflow.job import job

with job(snakemake):
    result = wt.Result.load(snakemake.input.result)
    measured = map(products.read_measurements, snakemake.input.compared)
    compared = dict(zip(snakemake.params.compared, measured, strict=True))
    own = {result.setup: result.uncalibrated} if result.setup else {}
    calibrated = compared if len(result.assessment) else {}
    section = clustering_section(
        snakemake.params.analysis,
        result.measurements,
        [*result.verdict.checks, *check_compared(result.measurements, calibrated)],
        own | compared | {"uniform": result.uniform},
        result.assessment,
    )
    write_section(snakemake.output[0], section)
