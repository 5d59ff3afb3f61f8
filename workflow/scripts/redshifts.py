"""Each sample's n(z): from a table, from its redshifts, or else assumed."""

from wtheta.workflow.job import job

from wtheta.api.inputs import redshift_distribution
from wtheta.io import products

with job(snakemake) as provenance:
    jobs = zip(snakemake.input.samples, snakemake.params.tables, snakemake.output, strict=True)
    for sample, table, path in jobs:
        nz = redshift_distribution(
            products.read_saved_sample(sample), table, snakemake.params.error
        )
        products.write_redshifts(path, nz, provenance, "table" if table else "column and errors")
