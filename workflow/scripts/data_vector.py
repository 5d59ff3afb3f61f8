"""Every catalogue's w(θ), with the correlations between them and one covariance."""

from wtheta.workflow.job import job

from dataclasses import replace

import wtheta as wt
from wtheta.workflow.inputs import Inputs

with job(snakemake) as provenance:
    inputs, params = Inputs(snakemake), snakemake.params
    result = wt.combine(
        inputs.all_galaxies,
        [part.result for part in inputs.parts],
        patches=inputs.patches,
        covariance=params.covariance,
        threads=snakemake.threads,
        **params.options,
    )
    result = replace(result, provenance=provenance)
    for path in snakemake.output:
        result.save(path)
