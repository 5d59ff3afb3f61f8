"""The final w(θ): corrected and calibrated, with the other versions beside it."""

from dataclasses import replace

import wtheta as wt
from wtheta.io import models, products, store
from wtheta.workflow.job import job

with job(snakemake) as provenance:
    files, output, params = snakemake.input, snakemake.output, snakemake.params
    nz = dict(zip(params.samples, map(products.read_known_redshifts, files.nz), strict=True))
    footprint = products.read_footprint(files.footprint)
    result = wt.Result.of(footprint, nz, products.read_measurements(files.uniform))
    if params.setup:
        tables = models.read_calibrations(files.calibration) if files.calibration else {}
        result = result.corrected(params.setup, products.read_measurements(files.raw), tables)
    for path in (output.table, output.arrays):
        replace(result, provenance=provenance).save(path)
    store.write_table(output.assessment, result.assessment, provenance)
