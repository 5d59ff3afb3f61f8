"""Blind each fit's covariance, and sample its biases."""

from wtheta.workflow.job import job

from dataclasses import replace

import wtheta as wt
from wtheta.workflow.inputs import Inputs

with job(snakemake) as provenance:
    params, results = snakemake.params, Inputs(snakemake).results
    shared = {"blinding": params.key, "scheme": params.scheme, "seed": params.seed}
    for settings, path in zip(params.fits.values(), snakemake.output, strict=True):
        result = results[settings["samples"][0]]
        fit = wt.fit_bias(result, among=len(params.fits), **shared, **settings)
        replace(fit, provenance=provenance).save(path)
