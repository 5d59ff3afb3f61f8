"""Show the verdict, record the unblinding, and then fit with the true covariance."""

from wtheta.workflow.job import announce, job

from dataclasses import replace

from wtheta.checks.fits import check_fit, check_history, check_truth
from wtheta.inference.fit import fit_bias, summarise
from wtheta.io.blinding import check_key
from wtheta.io.fitted import read_fit, read_verdict, write_exports
from wtheta.io.unblinding import data_digest, record_unblinding, unblinding_note
from wtheta.report.fits import fits_section
from wtheta.report.page import write_section
from wtheta.report.unblinding import unblinding_section
from wtheta.theory import Cosmology
from wtheta.verdict import Verdict
from wtheta.workflow.inputs import Inputs

with job(snakemake) as provenance:
    params, output, inputs = snakemake.params, dict(snakemake.output.items()), Inputs(snakemake)
    blinded, data = list(map(read_fit, snakemake.input.fits)), inputs.fitted
    check_key(params.state["key_path"], (fit.fingerprint for fit in blinded))
    announce("Before unblinding:", Verdict.joined(list(map(read_verdict, snakemake.input.fits))))
    state = params.state | {"data": data_digest(data)}
    record_unblinding(**state)
    note = unblinding_note(**state)
    pairs = zip(blinded, data, strict=True)
    true = [fit_bias(fit.model, own, blinding=None, seed=params.seed) for fit, own in pairs]
    checks = [check for fit in true for check in check_fit(fit, len(true))]
    checks += [*check_history(note), *check_truth(summarise(true), params.truth)]
    measured = (result.verdict for result in dict.fromkeys(inputs.results.values()))
    verdict = Verdict.joined([*measured, Verdict(checks)])
    section = fits_section(true, data, Cosmology(**params.cosmology), verdict, kids=params.kids)
    write_section(output.pop("figures"), section)
    write_section(output.pop("comparison"), unblinding_section(blinded, true, params.truth))
    provenance = replace(provenance, settings={"config": params.state["config"], "note": note})
    write_exports(true, verdict, params.truth, note, provenance, **output)
