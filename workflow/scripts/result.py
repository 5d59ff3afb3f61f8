"""The final w(θ): corrected and calibrated, with the other versions beside it."""

from dataclasses import replace

import wtheta as wt
from wtheta.io import models, products, store
from wtheta.workflow.job import Inputs, job

with job(snakemake) as provenance:
    files, output, params = snakemake.input, snakemake.output, snakemake.params
    result = wt.Result.of(Inputs(snakemake).galaxies, products.read_measurements(files.uniform))
    if params.setup:
        tables = models.read_calibrations(files.calibration) if files.calibration else {}
        setups = dict.fromkeys(params.samples, params.setup)
        result = result.corrected(setups, products.read_measurements(files.raw), tables)
    for path in (output.table, output.arrays):
        replace(result, provenance=provenance).save(path)
    store.write_table(output.assessment, result.assessment, provenance)
