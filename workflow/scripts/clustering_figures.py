"""The report's section on w(θ)."""

from wtheta.io import products
from wtheta.io.report import write_section
from wtheta.report.clustering import clustering_section
from wtheta.workflow.job import job

with job(snakemake):
    versions = zip(
        snakemake.params.labels, map(products.read_measurements, snakemake.input), strict=True
    )
    write_section(snakemake.output[0], clustering_section(dict(versions)))
