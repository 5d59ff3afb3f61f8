"""Run the survey's correction on mocks that resemble the survey."""

from wtheta.workflow.job import job

import wtheta as wt
from wtheta.io import models, products
from wtheta.workflow.inputs import Inputs

with job(snakemake) as provenance:
    calibrations = wt.calibrate(
        Inputs(snakemake).correction,
        products.read_measurements(snakemake.input.raw),
        mocks=snakemake.params.mocks,
        seed=snakemake.params.seed,
        threads=snakemake.threads,
    )
    models.write_calibrations(snakemake.output[0], calibrations, provenance)
