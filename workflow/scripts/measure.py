"""Every correlation of the survey with one correction, or none, and their joint covariance."""

from wtheta.workflow.job import job

import wtheta as wt
from wtheta.io import store
from wtheta.io.measurements import measurement_table, write_measurements
from wtheta.workflow.inputs import Inputs

with job(snakemake) as provenance:
    inputs, params = Inputs(snakemake), snakemake.params
    measurements = wt.correlate(
        inputs.galaxies,
        wt.Bins(*params.bins),
        cross=params.pairs,
        correction=inputs.correction if snakemake.input.get("selection") else None,
        patches=inputs.patches,
        threads=snakemake.threads,
        **params.options,
    )
    store.write_table(snakemake.output.table, measurement_table(measurements), provenance)
    write_measurements(snakemake.output.arrays, measurements, provenance)
