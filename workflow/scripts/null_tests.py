"""Test each corrected sample against every map, its position, and the other samples."""

from wtheta.workflow.job import job

import wtheta as wt
from wtheta.io import products, store
from wtheta.workflow.inputs import Inputs

with job(snakemake) as provenance:
    inputs = Inputs(snakemake)
    table = wt.null_tests(
        inputs.galaxies,
        products.read_measurements(snakemake.input.raw),
        inputs.correction if snakemake.input.get("selection") else None,
        **snakemake.params.options,
    )
    store.write_table(snakemake.output[0], table, provenance)
