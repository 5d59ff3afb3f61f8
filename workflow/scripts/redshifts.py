"""Each sample's n(z): from a table, from its redshifts, or else assumed."""

from wtheta.io import products
from wtheta.sky.redshifts import Redshifts, bright_redshifts
from wtheta.workflow import inputs
from wtheta.workflow.job import job

with job(snakemake) as provenance:
    for (name, sample), path in zip(
        inputs.samples(snakemake).items(), snakemake.output, strict=True
    ):
        if table := snakemake.params.samples[name]:
            nz, source = products.read_redshifts(**table), "table"
        elif "REDSHIFT" in sample.columns:
            nz, source = Redshifts.from_values(sample.columns["REDSHIFT"], sample.weights), "column"
        else:
            nz, source = bright_redshifts(), "assumed"
        products.write_redshifts(path, nz, provenance, source=source)
