"""The report's section on the survey."""

from wtheta.workflow.job import job

import json

from wtheta.io import store
from wtheta.report.page import write_section
from wtheta.report.survey import survey_section
from wtheta.workflow.inputs import Inputs

with job(snakemake):
    inputs = Inputs(snakemake)
    section = survey_section(
        inputs.survey.footprint,
        inputs.patches,
        inputs.survey.tracers,
        {name: galaxies.sample for name, galaxies in inputs.galaxies.items()},
        snakemake.params.samples,
        tuple(json.loads(store.read_table(snakemake.input.catalogue).meta["ROWS"]).values()),
    )
    write_section(snakemake.output[0], section)
