"""The report's section on density against the principal components of the tracers."""

from wtheta.workflow.job import job

from wtheta.io import products
from wtheta.report.components import components_section
from wtheta.report.page import write_section
from wtheta.sky.coverage import seen_by
from wtheta.validation.components import ComponentTest
from wtheta.validation.trends import Trends
from wtheta.workflow.inputs import Inputs

with job(snakemake):
    inputs, params, results = Inputs(snakemake), snakemake.params, {}
    found = map(products.read_selections, snakemake.input.selections)
    selections = {"none": {}} | dict(zip(params.setups, found, strict=True))
    trends = Trends.of(inputs.survey.tracers, params.tracers)
    for name, galaxies in inputs.galaxies.items():
        sky = seen_by(galaxies.randoms, inputs.survey.tracers.grid)
        results[name] = {
            setup: ComponentTest.of(trends, galaxies.sample, sky, inputs.patches, each.get(name))
            for setup, each in selections.items()
        }
    section = components_section(snakemake.wildcards.analysis, trends, results)
    write_section(snakemake.output[0], section)
