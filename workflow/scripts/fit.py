"""Blind each sample's covariance, and sample its bias."""

from dataclasses import replace

import wtheta as wt
from wtheta.workflow.job import Inputs, job

with job(snakemake) as provenance:
    params, results = snakemake.params, Inputs(snakemake).results
    for (name, settings), path in zip(params.fits.items(), snakemake.output, strict=True):
        fit = wt.fit_bias(
            results[name], blinding=params.key, scheme=params.scheme, seed=params.seed, **settings
        )
        replace(fit, provenance=provenance).save(path)
