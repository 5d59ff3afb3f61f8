"""Fits as files: to open again, as chains for GetDist, and as SACC for other likelihood codes."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from scipy.linalg import block_diag

from wtheta.clustering.bins import Bins
from wtheta.errors import InputError
from wtheta.inference.fit import Fit, blinding_note
from wtheta.inference.likelihood import Likelihood, hartlap, is_invertible
from wtheta.inference.model import Model, Setup
from wtheta.inference.posterior import Chain
from wtheta.io import store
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


def write_sacc(path: Path | str, fits: Sequence[Fit], provenance: Provenance) -> None:
    """Exactly the data and covariance that were fitted, and so blinded if the fits are."""
    import sacc

    note = blinding_note(fits)
    covariance = block_diag(*(fit.likelihood.covariance for fit in fits))
    if not is_invertible(covariance):
        raise InputError("The covariance is singular, so it is not exported. Use more patches.")
    data = sacc.Sacc()
    for fit in fits:
        name, nz, model = fit.setup.name, fit.setup.redshifts, fit.likelihood.model
        data.add_tracer("NZ", name, nz.z, nz.n / nz.total, quantity="galaxy_density")
        edges, centres = model.bins.edges, model.bins.centres
        for i, w in zip(np.flatnonzero(model.kept), fit.likelihood.w, strict=True):
            angles = {"theta": centres[i], "theta_min": edges[i], "theta_max": edges[i + 1]}
            data.add_data_point("galaxy_density_xi", (name, name), w, **angles)
    data.add_covariance(covariance)
    samples = {fit.setup.name: _sample_notes(fit.likelihood) for fit in fits}
    meta = provenance.meta | note | SACC_NOTES | {"samples": samples}
    if note["blinded"]:
        meta["warning"] = SACC_WARNING
    for key, value in meta.items():
        data.metadata[key] = value if isinstance(value, str | int) else json.dumps(value)
    data.save_fits(str(path), overwrite=True)


def _sample_notes(likelihood: Likelihood) -> dict[str, Any]:
    return {
        "scale_cut": likelihood.model.theta_min,
        "patches": likelihood.patches,
        "hartlap": hartlap(likelihood.patches, len(likelihood.w)),
        "integral_constraint": likelihood.model.constraint,
    }
