"""Opening the inputs of the rules that fit the bias, and writing what they share."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from wtheta.clustering.bins import Bins
from wtheta.clustering.estimator import Measurement
from wtheta.inference.fit import Fit, summarise
from wtheta.inference.model import Model, Setup, build_model
from wtheta.io import fitted, products, store
from wtheta.theory import Cosmology


def models(snakemake: Any) -> Iterator[Model]:
    """One for each entry of the parameter `fits`, from the inputs `nz` and `footprint`."""
    footprint = products.read_footprint(snakemake.input.footprint)
    for (name, fit), path in zip(snakemake.params.fits.items(), snakemake.input.nz, strict=True):
        width = store.read_table(path).meta.get("sigma_dz", 0) if fit["dz"] is None else fit["dz"]
        nz = products.read_redshifts(path)
        setup = Setup(name, nz, tuple(fit["prior"]), width, fit["min_scale"], fit["family"])
        yield build_model(setup, Bins(*fit["bins"]), footprint, Cosmology(**fit["cosmology"]))


def measurements(snakemake: Any) -> dict[str, Measurement]:
    """The autocorrelations in the input `answers`."""
    tables = map(products.read_measurements, snakemake.input.answers)
    return {a: m for table in tables for (a, b), m in table.items() if a == b}


def export(
    output: Any, fits: Sequence[Fit], provenance: store.Provenance, truth: Mapping[str, float]
) -> None:
    """The outputs `table`, `chains` and `sacc`, each with the note on unblinding."""
    table, note = summarise(fits), provenance.settings["note"]
    if truth:
        table["b_true"] = [truth[name] for name in table["sample"]]
    store.write_table(output.table, table, provenance, **note)
    brief = replace(provenance, settings={"note": note})
    for fit in fits:
        fitted.write_chain(Path(output.chains, fit.setup.name), fit, brief)
    fitted.write_sacc(output.sacc, fits, brief)
