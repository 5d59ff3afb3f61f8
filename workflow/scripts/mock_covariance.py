"""The covariance of the calibrated w(θ) between mocks of the survey."""

import numpy as np

from wtheta.calibration.covariance import calibrated_mocks
from wtheta.clustering.estimator import is_singular
from wtheta.io import models, products, store
from wtheta.workflow.calibration import matched
from wtheta.workflow.job import job

with job(snakemake) as provenance:
    calibrator, likenesses = matched(snakemake)
    tables = models.read_calibrations(snakemake.input.calibration)
    patches, w = products.read_patches(snakemake.input.patches), {}
    for likeness in likenesses:
        w |= calibrated_mocks(calibrator, likeness, tables, patches, snakemake.params.mocks)
    pairs = list(products.read_measurements(snakemake.input.raw))
    mocks = np.hstack([w[pair] for pair in pairs])
    arrays = {"covariance": np.cov(mocks, rowvar=False), "mocks": mocks}
    singular = is_singular(*mocks.shape[::-1])
    store.write_arrays(snakemake.output[0], arrays, provenance, pairs=pairs, singular=singular)
