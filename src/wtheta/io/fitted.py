"""Fits as files: to open again, as chains for GetDist, and as SACC for other likelihood codes."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.linalg import block_diag

from wtheta.clustering.bins import Bins
from wtheta.errors import InputError
from wtheta.inference.fit import Fit, blinding_note, summarise
from wtheta.inference.likelihood import Likelihood, hartlap, is_invertible
from wtheta.inference.model import Model, Setup
from wtheta.inference.posterior import Chain
from wtheta.io import store
from wtheta.io.exchange import write_sacc
from wtheta.io.store import Provenance
from wtheta.sky.redshifts import Redshifts

SACC_NOTES = {
    "bins": "Only the bins that pass each scale cut. Angles are in arcmin; w is a bin average.",
    "covariance": "A block for each sample, already divided by its Hartlap factor.",
    "integral_constraint": "Still in the data. Subtract b^2 times each sample's value from models.",
}
SACC_WARNING = "The covariance is BLINDED. Cutting or rebinning the data changes the shift."


def write_fit(path: Path | str, fit: Fit, provenance: Provenance) -> None:
    likelihood, model, setup, chain = fit.likelihood, fit.likelihood.model, fit.setup, fit.chain
    arrays = {
        "redshifts": np.array([setup.redshifts.z, setup.redshifts.n]),
        "table": model.table,
        "w": likelihood.w,
        "covariance": likelihood.covariance,
        "chain": np.array([chain.b, chain.dz, chain.weights]),
    }
    store.write_arrays(
        path,
        arrays,
        provenance,
        setup={name: value for name, value in vars(setup).items() if name != "redshifts"},
        bins=asdict(model.bins),
        model={"theta_min": model.theta_min, "constraint": model.constraint},
        patches=likelihood.patches,
        chain={"steps": chain.steps, "tau": chain.tau},
        blinding={"scheme": fit.scheme, "fingerprint": fit.fingerprint},
    )


def read_fit(path: Path | str) -> Fit:
    arrays, meta = store.read_arrays(path)
    if "chain" not in arrays:
        raise InputError(f"{path} holds no fit. Check the path.")
    settings = meta["setup"] | {"prior": tuple(meta["setup"]["prior"])}
    setup = Setup(redshifts=Redshifts(*arrays["redshifts"]), **settings)
    model = Model(setup, Bins(**meta["bins"]), table=arrays["table"], **meta["model"])
    likelihood = Likelihood(model, arrays["w"], arrays["covariance"], meta["patches"])
    return Fit(likelihood, Chain(*arrays["chain"], **meta["chain"]), **meta["blinding"])


def write_chain(root: Path | str, fit: Fit, provenance: Provenance) -> None:
    """`root` with .txt, .paramnames and .ranges, for `getdist.loadMCSamples(root)`."""
    chain, (low, high) = fit.chain, fit.setup.prior
    parameters = {r"b b_{\rm blinded}" if fit.blinded else "b b": chain.b}
    if fit.setup.dz_width:
        parameters[r"dz \delta z"] = chain.dz
    log_p = fit.likelihood.log_posterior(chain.b, chain.dz)
    Path(root).parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(
        f"{root}.txt",
        np.column_stack([chain.weights, -log_p, *parameters.values()]),
        fmt="%.8g",
        header=json.dumps(provenance.meta | blinding_note([fit])),
    )
    Path(f"{root}.paramnames").write_text("".join(f"{line}\n" for line in parameters))
    Path(f"{root}.ranges").write_text(f"b {low} {high}\n")


def write_likelihood(path: Path | str, fits: Sequence[Fit], provenance: Provenance) -> None:
    """In SACC, exactly the data and covariance that were fitted, and so blinded if the fits are."""
    likelihoods = {fit.setup.name: fit.likelihood for fit in fits}
    covariance = block_diag(*(likelihood.covariance for likelihood in likelihoods.values()))
    if not is_invertible(covariance):
        raise InputError("The covariance is singular, so it is not exported. Use more patches.")
    points = {(n, n): (one.model.bins, one.model.kept, one.w) for n, one in likelihoods.items()}
    samples = {name: _sample_notes(likelihood) for name, likelihood in likelihoods.items()}
    meta = provenance.meta | blinding_note(fits) | SACC_NOTES | {"samples": samples}
    if meta["blinded"]:
        meta["warning"] = SACC_WARNING
    write_sacc(
        path, points, covariance, {fit.setup.name: fit.setup.redshifts for fit in fits}, meta
    )


def write_exports(
    fits: Sequence[Fit],
    truth: Mapping[str, float],
    note: Mapping[str, Any],
    provenance: Provenance,
    *,
    table: Path | str,
    chains: Path | str,
    sacc: Path | str,
) -> None:
    """The table, with any true biases, the chains and the likelihood, with a note on unblinding."""
    summary = summarise(fits)
    if truth:
        summary["b_true"] = [truth[name] for name in summary["sample"]]
    store.write_table(table, summary, provenance, **note)
    brief = replace(provenance, settings={"note": note})
    for fit in fits:
        write_chain(Path(chains, fit.setup.name), fit, brief)
    write_likelihood(sacc, fits, brief)


def _sample_notes(likelihood: Likelihood) -> dict[str, Any]:
    return {
        "scale_cut": likelihood.model.theta_min,
        "patches": likelihood.patches,
        "hartlap": hartlap(likelihood.patches, len(likelihood.w)),
        "integral_constraint": likelihood.model.constraint,
    }
