"""The blinded fits as a table, chains, SACC and figures."""

from wtheta.workflow.job import job

from dataclasses import replace

from wtheta.checks.fits import check_history
from wtheta.io.fitted import read_fit, read_verdict, write_exports
from wtheta.io.unblinding import data_digest, unblinding_note
from wtheta.report.fits import fits_section
from wtheta.report.page import write_section
from wtheta.theory import Cosmology
from wtheta.verdict import Verdict
from wtheta.workflow.inputs import Inputs

with job(snakemake) as provenance:
    params, output, paths = snakemake.params, dict(snakemake.output.items()), snakemake.input.fits
    blinded, data = list(map(read_fit, paths)), Inputs(snakemake).fitted
    note = params.note and unblinding_note(**params.note, data=data_digest(data))
    verdict = Verdict.joined([*map(read_verdict, paths), Verdict(check_history(note))])
    section = fits_section(blinded, data, Cosmology(**params.cosmology), verdict, kids=params.kids)
    write_section(output.pop("figures"), section)
    provenance = replace(provenance, settings={"fits": params.fits})
    write_exports(blinded, verdict, {}, note, provenance, **output)
