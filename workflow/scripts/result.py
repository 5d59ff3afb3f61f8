"""The final w(θ): corrected, calibrated and judged, with the other versions beside it."""

from wtheta.workflow.job import job

from dataclasses import replace

import wtheta as wt
from wtheta.api.correlate import kinship
from wtheta.checks.correction import check_compared
from wtheta.checks.mocks import check_validated
from wtheta.io import models, products, store
from wtheta.workflow.inputs import Inputs

with job(snakemake) as provenance:
    files, output, params = snakemake.input, snakemake.output, snakemake.params
    inputs = Inputs(snakemake)
    result = wt.Result.of(inputs.galaxies, products.read_measurements(files.uniform))
    related = kinship(inputs.galaxies, inputs.correction if params.setup else None)
    if params.setup:
        tables = models.read_calibrations(files.calibration) if files.calibration else {}
        setups = dict.fromkeys(params.samples, params.setup)
        result = result.corrected(setups, products.read_measurements(files.raw), tables)
    others = zip(params.compared, map(products.read_measurements, files.compared), strict=True)
    result = result.checked(check_compared(result.measurements, dict(others)))
    if files.recovery:
        result = result.checked(check_validated(store.read_table(files.recovery), **params.fitted))
    result = result.tested(store.read_table(files.null_tests))
    result = replace(result, kinship=related, provenance=provenance)
    for path in (output.table, output.arrays):
        result.save(path)
    store.write_table(output.assessment, result.assessment, provenance.judged(result.verdict))
