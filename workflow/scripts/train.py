"""Train a set-up's model of the observing conditions."""

from wtheta.io import models, products
from wtheta.seeds import stream
from wtheta.selection.organised import OrganisedRandoms, Recipe
from wtheta.workflow import inputs
from wtheta.workflow.job import job

with job(snakemake) as provenance:
    params = snakemake.params
    model = OrganisedRandoms.train(
        Recipe(**params.recipe),
        products.read_footprint(snakemake.input.footprint),
        products.read_tracers(snakemake.input.tracers),
        stream(params.seed, "som", params.purpose, snakemake.wildcards.setup),
        galaxies=inputs.optional_sample(snakemake, "galaxies"),
        threads=snakemake.threads,
    )
    models.write_model(snakemake.output[0], model, provenance)
