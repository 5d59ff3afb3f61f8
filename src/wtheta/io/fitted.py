"""Fits as files: to open again, as chains for GetDist, and as SACC for other likelihood codes."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from astropy.table import Table
from scipy.linalg import block_diag

from wtheta.clustering.bins import Bins
from wtheta.errors import InputError
from wtheta.inference.data import Data, Entries
from wtheta.inference.fit import Fit, Goodness, blinding_note, summarise
from wtheta.inference.likelihood import Likelihood, hartlap, is_invertible
from wtheta.inference.model import ONE, Model
from wtheta.inference.posterior import Chain
from wtheta.inference.setup import PARAMETERS, REACH, Setup
from wtheta.io import store
from wtheta.io.exchange import write_sacc
from wtheta.io.store import Provenance
from wtheta.sky.redshifts import Redshifts
from wtheta.verdict import Verdict

SUFFIXES = (".ecsv", ".sacc", ".txt", ".fits")
SACC_NOTES = {
    "bins": "Only the bins that pass each scale cut. Angles are in arcmin; w is a bin average.",
    "covariance": "A block for each fit, already divided by any Hartlap factor.",
    "integral_constraint": "Still in the data. Subtract b^2 times each sample's value from models.",
}
LABELS = {"b": "b", "dz": r"\delta z", "stretch": r"\ln s"}
_MODEL_ARRAYS = ("cuts", "factors", "coefficients", "constraints")
SACC_WARNING = "The covariance is BLINDED. Cutting or rebinning the data changes the shift."


def write_fit(
    path: Path | str, fit: Fit, provenance: Provenance, verdict: Verdict | None = None
) -> None:
    likelihood, model, chain = fit.likelihood, fit.model, fit.chain
    arrays = {f"redshifts_{k}": [s.redshifts.z, s.redshifts.n] for k, s in enumerate(model.setups)}
    arrays |= {name: getattr(model, name) for name in _MODEL_ARRAYS}
    store.write_arrays(
        path,
        {
            **arrays,
            "angles": model.entries.angles,
            "kept": model.kept.astype(np.uint8),
            "w": likelihood.w,
            "covariance": likelihood.covariance,
            "chain": chain.points,
        },
        provenance,
        setups=[{k: v for k, v in vars(s).items() if k != "redshifts"} for s in model.setups],
        pairs=model.entries.pairs,
        physics=model.physics,
        patches=likelihood.patches,
        chain={"steps": chain.steps, "tau": chain.tau},
        goodness=fit.goodness,
        blinding={"scheme": fit.scheme, "fingerprint": fit.fingerprint},
        **(verdict or Verdict([])).packed,
    )


def read_fit(path: Path | str) -> Fit:
    arrays, meta = store.read_arrays(path)
    if "chain" not in arrays:
        raise InputError(f"{path} holds no fit. Check the path.")
    if "setup" in meta:
        _upgrade(arrays, meta)
    setups = [
        Setup(redshifts=Redshifts(*arrays[f"redshifts_{k}"]), **s | {"prior": tuple(s["prior"])})
        for k, s in enumerate(meta["setups"])
    ]
    entries = Entries([(a, b) for a, b in meta["pairs"]], arrays["angles"])
    tables = {name: arrays[name] for name in _MODEL_ARRAYS}
    model = Model(setups, entries, kept=arrays["kept"] > 0, physics=meta["physics"], **tables)
    likelihood = Likelihood(model, arrays["w"], arrays["covariance"], meta["patches"])
    chain = Chain(arrays["chain"], np.ones(len(arrays["chain"])), **meta["chain"])
    stated = meta.get("goodness") or Goodness.of(likelihood, blind=bool(meta["blinding"]["scheme"]))
    return Fit(likelihood, chain, Goodness(*stated), **meta["blinding"])


def read_verdict(path: Path | str) -> Verdict:
    """That of a stored fit."""
    meta = store.read_arrays(path)[1]
    return Verdict.unpacked(meta) if "checks" in meta else Verdict([])


def _upgrade(arrays: dict[str, np.ndarray], meta: dict[str, Any]) -> None:
    """Format 1 held one sample, whose model was b² times a table at evenly spaced δz."""
    setup, table = meta["setup"], arrays["table"]
    entries = Entries.of([(setup["name"],) * 2], Bins(**meta["bins"]))
    nodes = REACH * setup["dz_width"] * np.linspace(-1, 1, len(table))
    powers = np.where(np.tri(len(table), k=-1), 1, ONE)
    b, dz, _ = arrays["chain"]
    meta |= {"setups": [setup], "pairs": entries.pairs, "physics": "limber"}
    arrays |= {
        "redshifts_0": arrays["redshifts"],
        "angles": entries.angles,
        "kept": entries.theta > meta["model"]["theta_min"],
        "cuts": np.array([meta["model"]["theta_min"]]),
        "constraints": np.array([meta["model"]["constraint"]]),
        "factors": np.pad(powers, [(0, 0), (2, 0)]),
        "coefficients": np.polynomial.polynomial.polyfit(nodes, table, len(table) - 1),
        "chain": np.c_[b, dz, 0 * b][:, None],
    }


def judged_table(fits: Sequence[Fit], verdict: Verdict) -> Table:
    """That of `summarise`, with each sample's verdict."""
    table = summarise(fits)
    table["verdict"] = [verdict.of(name).status for name in table["sample"]]
    return table


def write_chain(root: Path | str, fit: Fit, provenance: Provenance) -> None:
    """`root` with .txt, .paramnames and .ranges, for `getdist.loadMCSamples(root)`.

    In a joint fit, the names of the parameters end in their samples' numbers, from 1.
    """
    chain, model, names, ranges = fit.chain, fit.model, [], []
    for k, kind in np.argwhere(model.widths):
        name, number = PARAMETERS[kind], str(k + 1) * (len(model.setups) > 1)
        blinded = r"^{\rm blinded}" * (fit.blinded and name == "b")
        names.append(f"{name}{number} {LABELS[name]}_{{{number}}}{blinded}\n")
        ranges += ["b{} {} {}\n".format(number, *model.setups[k].prior)] * (name == "b")
    parts = np.array_split(chain.points, 1 + len(chain.points) // 500)
    log_p = np.concatenate(list(map(fit.likelihood.log_posterior, parts)))
    Path(root).parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(
        f"{root}.txt",
        np.c_[chain.weights, -log_p, chain.points[:, model.widths > 0]],
        fmt="%.8g",
        header=json.dumps(provenance.meta | blinding_note([fit]) | {"samples": model.names}),
    )
    Path(f"{root}.paramnames").write_text("".join(names))
    Path(f"{root}.ranges").write_text("".join(ranges))


def write_likelihood(path: Path | str, fits: Sequence[Fit], provenance: Provenance) -> None:
    """In SACC, exactly the data and covariance that were fitted, and so blinded if the fits are."""
    covariance = block_diag(*(fit.likelihood.covariance for fit in fits))
    if not is_invertible(covariance):
        raise InputError("The covariance is singular, so it is not exported. Use more patches.")
    parts = [fit.model.entries[fit.model.kept] for fit in fits]
    data = Data(
        Entries([p for part in parts for p in part.pairs], np.vstack([p.angles for p in parts])),
        np.concatenate([fit.likelihood.w for fit in fits]),
        covariance,
        redshifts={setup.name: setup.redshifts for fit in fits for setup in fit.model.setups},
    )
    samples = {name: notes for fit in fits for name, notes in _sample_notes(fit.likelihood)}
    meta = provenance.meta | blinding_note(fits) | SACC_NOTES | {"samples": samples}
    if meta["blinded"]:
        meta["warning"] = SACC_WARNING
    write_sacc(path, data, meta)


def write_exports(
    fits: Sequence[Fit],
    verdict: Verdict,
    truth: Mapping[str, float],
    note: Mapping[str, Any],
    provenance: Provenance,
    *,
    table: Path | str,
    chains: Path | str,
    sacc: Path | str,
) -> None:
    """The table, with any true biases, the chains and the likelihood, with a note on unblinding."""
    summary, provenance = judged_table(fits, verdict), provenance.judged(verdict)
    if truth:
        summary["b_true"] = [truth.get(name, np.nan) for name in summary["sample"]]
    store.write_table(table, summary, provenance, **note)
    brief = replace(provenance, settings={"note": note})
    for fit in fits:
        write_chain(Path(chains, fit.name), fit, brief)
    write_likelihood(sacc, fits, brief)


def _sample_notes(likelihood: Likelihood) -> Iterator[tuple[str, dict[str, Any]]]:
    model, patches = likelihood.model, likelihood.patches
    shared = {"patches": patches, "hartlap": hartlap(patches, len(likelihood.w))}
    for name, cut, constraint in zip(model.names, model.cuts, model.constraints, strict=True):
        yield name, {"scale_cut": cut, **shared, "integral_constraint": constraint}
