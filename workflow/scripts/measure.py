"""Every correlation of the survey with one correction, and their joint covariance."""

from wtheta.clustering.survey import measure_survey
from wtheta.io import products
from wtheta.workflow import inputs
from wtheta.workflow.job import job

with job(snakemake) as provenance:
    params = snakemake.params
    selection = snakemake.input.selection
    measurements = measure_survey(
        inputs.samples(snakemake),
        params.pairs,
        *inputs.geometry(snakemake),
        selections=products.read_selections(selection) if selection else None,
        apply=params.apply,
        counter=params.counter,
        randoms=inputs.samples(snakemake, "randoms"),
        threads=snakemake.threads,
        **params.options,
    )
    products.write_measurements(
        snakemake.output.table, snakemake.output.arrays, measurements, provenance
    )
