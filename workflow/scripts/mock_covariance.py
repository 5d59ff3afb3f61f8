"""The covariance of the calibrated w(θ) between mocks of the survey."""

from wtheta.workflow.job import job

import wtheta as wt
from wtheta.clustering.estimator import is_singular
from wtheta.io import models, products, store
from wtheta.workflow.inputs import Inputs

with job(snakemake) as provenance:
    inputs, raw = Inputs(snakemake), products.read_measurements(snakemake.input.raw)
    covariance, mocks = wt.mock_covariance(
        inputs.correction,
        raw,
        models.read_calibrations(snakemake.input.calibration),
        mocks=snakemake.params.mocks,
        patches=inputs.patches,
        seed=snakemake.params.seed,
        threads=snakemake.threads,
    )
    arrays, singular = {"covariance": covariance, "mocks": mocks}, is_singular(*mocks.shape[::-1])
    store.write_arrays(snakemake.output[0], arrays, provenance, pairs=list(raw), singular=singular)
