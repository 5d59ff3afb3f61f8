"""Calibrate a recovery on a mock of its own, just as a survey is calibrated."""

from wtheta.workflow.job import job

from wtheta.clustering.bins import Bins
from wtheta.io import models
from wtheta.workflow.inputs import Inputs

with job(snakemake) as provenance:
    inputs, params, wildcards = Inputs(snakemake), snakemake.params, snakemake.wildcards
    tables = inputs.mocks.of(params.samples).calibrate(
        inputs.method(),
        inputs.contaminations.get(wildcards.contamination, {}),
        params.pairs,
        Bins(*params.bins),
        inputs.patches,
        purpose=(wildcards.study, wildcards.contamination, wildcards.setup),
        mocks=params.number,
    )
    models.write_calibrations(snakemake.output[0], tables, provenance)
