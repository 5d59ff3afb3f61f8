"""Say how far from the truth each recovery leaves the mocks' mean w(θ)."""

from wtheta.workflow.job import job

from astropy.table import vstack

from wtheta.io import store
from wtheta.validation.recovery import error_ratios
from wtheta.workflow.inputs import Inputs

with job(snakemake) as provenance:
    outcomes = {name: Inputs(snakemake).outcome(name) for name in snakemake.params.studies}
    if errors := outcomes.pop("errors", None):
        ratios = error_ratios(outcomes["main"], errors)
        store.write_table(snakemake.output.errors, ratios, provenance)
    tables = {name: outcome.table() for name, outcome in outcomes.items()}
    for name, table in tables.items():
        table["study"] = name
    count = len(outcomes["main"].arrays["true"])
    store.write_table(snakemake.output[0], vstack(list(tables.values())), provenance, mocks=count)
