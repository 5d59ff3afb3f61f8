"""The slower studies of `validate_full`."""

import numpy as np
from astropy.table import Table

from wtheta.plots import validation as plots
from wtheta.plots.sky import sky_maps
from wtheta.report.section import Finding, Picture, Section, listing
from wtheta.report.validation import recovery_finding, recovery_listing
from wtheta.simulate.artificial import DEPLETION
from wtheta.sky.tracers import Tracers

STUDIES = {
    "main": "the default",
    "methods": "the other method, calibrated,",
    "halved": "the default, unaware that the clustering is halved,",
    "doubled": "the default, unaware that the clustering is doubled,",
    "tilted": "the default, unaware that the spectrum is tilted,",
    "cross": "the default, for cross-correlated samples,",
}
ERROR_RANGE = 0.7, 1.4


def studies_section(analysis: str, table: Table, errors: Table) -> Section:
    table = table[table["calibrated"] | (table["recovery"] == "default")]
    whose = {"bright": "Bright sample", "lrg": "Red samples"}[analysis]
    findings = [
        recovery_finding(STUDIES[s], table[table["study"] == s])
        for s in dict.fromkeys(table["study"])
    ]
    # Only the default is on trial; the other method is there to be compared with it.
    findings = [f._replace(passed=None) if "other method" in f.text else f for f in findings]
    low, high = errors["judged_bins"].min(), errors["judged_bins"].max()
    findings.append(
        Finding(
            f"Quoted errors are {low:.2f}{f' to {high:.2f}' if high > low else ''} times "
            "the scatter between mocks.",
            passed=bool(ERROR_RANGE[0] < low and high < ERROR_RANGE[1]),
        )
    )
    tables = [
        recovery_listing(table, study="", correlation=""),
        listing(
            "Quoted errors over the scatter between mocks.",
            errors,
            {"correlation": "", "judged_bins": ".2f", "all_bins": ".2f"},
        ),
    ]
    picture = Picture(
        "residuals",
        "The table above. Recovered points should lie below 0.3σ.",
        plots.residuals(table),
    )
    return Section(whose, findings, tables, [picture])


def artificial_section(tracers: Tracers, study: dict[str, np.ndarray], table: Table) -> Section:
    real = table[~table["dummy"]]
    trend = np.abs(table["null_slope"] / table["null_slope_err"])
    paper, ours, dummies = real["response"], real["mapped_response"], trend[table["dummy"]].max()
    recovered = (np.abs(ours - 1) < 0.1 + 3 * real["mapped_response_err"]).all()
    finding = Finding(
        f"A SOM finds {ours.min():.2f} to {ours.max():.2f} of each invented depletion function "
        f"with areas from the maps, and {paper.min():.2f} to {paper.max():.2f} with the paper's "
        "cells, which blur patterns within a tile. The largest trend in a dummy tracer is "
        f"{dummies:.1f} standard errors.",
        passed=bool(recovered and dummies < 3.5),
    )
    formats = {"tracer": "", "field": "", **dict.fromkeys(table.colnames[3:], ".3f")}
    caption = (
        "Cluster density against what each function predicts (`response`), and against the "
        "tracer with no depletion."
    )
    losses = {
        f"loss by {n}": f(tracers.maps[n]) for n, f in DEPLETION.items() if n in real["tracer"]
    }
    null = np.broadcast_to(study["null"][:, :, None], study["depleted"].shape)
    pictures = [
        (
            "tracers",
            "Invented tracers: smooth (A), within tiles (B), and by tile (C)",
            5,
            sky_maps(tracers.grid, tracers.maps),
        ),
        (
            "functions",
            "Their distributions and depletion functions. A3, B3 and C2 are dummies",
            6,
            plots.depletion_histograms(tracers.maps, tracers.grid.values),
        ),
        ("losses", "The chance of losing a galaxy to each", 13, sky_maps(tracers.grid, losses)),
        (
            "recovered",
            "Cluster densities by the paper's recipe. Wide clusters round off the dashed input",
            7,
            plots.cluster_densities(study["median"], study["depleted"]),
        ),
        (
            "null",
            "The same with no depletion, when they should be flat",
            14,
            plots.cluster_densities(study["median"], null),
        ),
    ]
    return Section(
        "Invented tracers",
        [finding],
        [listing(caption, table, formats)],
        [
            Picture(name, f"{text} (Johnston et al. 2021, Fig. {n}).", figure)
            for name, text, n, figure in pictures
        ],
    )
