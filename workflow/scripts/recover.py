"""Imprint each contamination on a batch of mocks, and apply each recovery."""

from wtheta.workflow.job import job

from functools import partial

from wtheta.clustering.bins import Bins
from wtheta.io import store
from wtheta.progress import progress
from wtheta.validation.study import RecoveryStudy, stacked
from wtheta.validation.trends import Trends
from wtheta.workflow.inputs import Inputs
from wtheta.workflow.sources import numbers

with job(snakemake) as provenance:
    inputs, params, wildcards = Inputs(snakemake), snakemake.params, snakemake.wildcards
    plan, bins, survey = params.study, Bins(*params.bins), inputs.survey
    methods = dict(zip(plan["setups"], map(inputs.method, snakemake.input.models), strict=True))
    study = RecoveryStudy(
        survey.footprint, plan["pairs"], plan["rows"], inputs.contaminations, methods, bins
    )
    if wildcards.study == "errors":
        run = partial(study.run_with_errors, patches=inputs.patches, **params.options)
    else:
        names = wildcards.study == "main" and list(survey.tracers.maps)
        trends = Trends.of(survey.tracers, names) if names else None
        run = partial(study.run, trends=trends)
    results = [
        run({name: inputs.mocks.parent(mock, name) for name in params.samples})
        for mock in progress(numbers(wildcards.batch), f"{wildcards.study} mocks")
    ]
    store.write_arrays(snakemake.output[0], stacked(results), provenance)
