"""The catalogue on the survey's sky and each sample of it, with their randoms if there are any."""

from wtheta.workflow.job import job

import wtheta as wt
from wtheta.io import products
from wtheta.io.tables import open_table
from wtheta.workflow.inputs import Inputs

with job(snakemake) as provenance:
    params, output, observed = snakemake.params, snakemake.output, Inputs(snakemake).survey
    survey = wt.Survey(observed.footprint, tracers=observed.tracers, **params.survey)
    if params.counts:
        samples = map(survey.counts, params.counts)
    else:
        table = open_table(*params.table)
        samples = (survey.sample(table, cut=cut, **params.reading) for cut in [None, *params.cuts])
    for k, galaxies in enumerate(samples):
        rows = galaxies.rows._asdict()
        products.write_sample(output.galaxies[k], galaxies.sample, provenance, rows=rows)
        if output.randoms:
            products.write_sample(output.randoms[k], galaxies.randoms, provenance)
