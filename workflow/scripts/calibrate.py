"""Run the survey's correction on mocks that resemble the survey."""

from wtheta.io import models
from wtheta.workflow.calibration import matched
from wtheta.workflow.job import job

with job(snakemake) as provenance:
    calibrator, likenesses = matched(snakemake)
    calibrations = calibrator.calibrations(likenesses, snakemake.params.mocks)
    models.write_calibrations(snakemake.output[0], calibrations, provenance)
