"""Train a set-up's model of the observing conditions."""

from wtheta.workflow.job import job

import wtheta as wt
from wtheta.io import models
from wtheta.workflow.inputs import Inputs

with job(snakemake) as provenance:
    inputs = Inputs(snakemake)
    method = wt.train(
        inputs.survey,
        snakemake.params.setup,
        name=snakemake.wildcards.setup,
        purpose=snakemake.wildcards.purpose,
        galaxies=inputs.parent,
        seed=snakemake.params.seed,
        threads=snakemake.threads,
    )
    models.write_model(snakemake.output[0], method, provenance)
