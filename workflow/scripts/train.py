"""Train a set-up's model of the observing conditions."""

from wtheta.io import models
from wtheta.seeds import stream
from wtheta.selection.organised import OrganisedRandoms
from wtheta.selection.recipe import Recipe
from wtheta.selection.ridge import Ridge, RidgeRecipe
from wtheta.workflow import inputs
from wtheta.workflow.job import job

with job(snakemake) as provenance:
    recipe, wildcards = dict(snakemake.params.recipe), snakemake.wildcards
    footprint, tracers = inputs.sky(snakemake)
    if recipe.pop("method") == "ridge":
        model = Ridge(RidgeRecipe(**recipe), tracers)
    else:
        rng = stream(snakemake.params.seed, "som", wildcards.purpose, wildcards.setup)
        galaxies = inputs.optional_sample(snakemake, "galaxies")
        model = OrganisedRandoms.train(
            Recipe(**recipe), footprint, tracers, rng, galaxies=galaxies, threads=snakemake.threads
        )
    models.write_model(snakemake.output[0], model, provenance)
