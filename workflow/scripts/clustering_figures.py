"""The report's section on one analysis's w(θ)."""

from wtheta.io import products, store
from wtheta.io.report import write_section
from wtheta.report.clustering import clustering_section
from wtheta.workflow.job import job

with job(snakemake):
    files = snakemake.input
    versions = zip(
        snakemake.params.versions, map(products.read_measurements, files.versions), strict=True
    )
    answer, verdict = products.read_measurements(files.answer), store.read_table(files.verdict)
    section = clustering_section(snakemake.wildcards.analysis, answer, dict(versions), verdict)
    write_section(snakemake.output[0], section)
