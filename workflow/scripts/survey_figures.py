"""The report's section on the survey."""

import json

from wtheta.io import products, store
from wtheta.io.report import write_section
from wtheta.report.survey import survey_section
from wtheta.workflow import inputs
from wtheta.workflow.job import job

with job(snakemake):
    files = snakemake.input
    section = survey_section(
        products.read_footprint(files.footprint),
        products.read_patches(files.patches),
        products.read_tracers(files.tracers) if files.tracers else None,
        inputs.samples(snakemake),
        snakemake.params.samples,
        json.loads(store.read_table(files.catalogue).meta["ROWS"]),
    )
    write_section(snakemake.output[0], section)
