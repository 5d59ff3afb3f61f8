"""Invented tracers, and whether a SOM finds their depletion functions."""

from collections.abc import Mapping

import numpy as np
from astropy.table import Table
from matplotlib.figure import Figure

from wtheta.checks.mocks import check_artificial
from wtheta.report import style
from wtheta.report.section import Picture, Section, listing
from wtheta.report.sky import sky_maps
from wtheta.simulate.artificial import DEPLETION
from wtheta.sky.tracers import Tracers
from wtheta.validation.artificial import FIELDS

SLOPES = {
    "response": "Response, by the paper's cells",
    "mapped_response": "By the maps",
    "null_slope": "Slope with no depletion",
}


def artificial_section(tracers: Tracers, study: dict[str, np.ndarray], table: Table) -> Section:
    real = table[~table["dummy"]]
    formats = {"tracer": ("Tracer", ""), "field": ("Field", "")}
    for name, heading in SLOPES.items():
        formats |= {name: (heading, ".3f"), f"{name}_err": ("±", ".3f")}
    caption = (
        "Cluster density against what each function predicts (the response), and against the "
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
            depletion_histograms(tracers.maps, tracers.grid.values),
        ),
        ("losses", "The chance of losing a galaxy to each", 13, sky_maps(tracers.grid, losses)),
        (
            "recovered",
            "Cluster densities by the paper's recipe. The input is dashed",
            7,
            cluster_densities(study["median"], study["depleted"]),
        ),
        (
            "null",
            "The same with no depletion",
            14,
            cluster_densities(study["median"], null),
        ),
    ]
    return Section(
        "Invented tracers",
        [check_artificial(table)],
        [listing(caption, table, formats)],
        [
            Picture(name, f"{text} (Johnston et al. 2021, Fig. {n}).", figure)
            for name, text, n, figure in pictures
        ],
    )


def depletion_histograms(maps: Mapping[str, np.ndarray], area: np.ndarray) -> Figure:
    """J21 Fig. 6."""
    figure, axes = style.panels(len(maps), columns=4, height=2, sharey=True)
    x = np.linspace(0, 1, 100)
    for ax, (name, values) in zip(axes, maps.items(), strict=True):
        before, edges = np.histogram(values, 25, (0, 1), weights=area)
        after = np.histogram(values, edges, weights=area * (1 - DEPLETION[name](values)))[0]
        ax.stairs(before / before.max(), edges, label="before")
        ax.stairs(after / before.max(), edges, color=style.ORANGE, label="after")
        ax.plot(x, DEPLETION[name](x), "--", color=style.RED, label="chance of loss")
        ax.set_xlabel(name)
    style.shared_legend(figure, axes[0])
    return figure


def cluster_densities(medians: np.ndarray, densities: np.ndarray) -> Figure:
    """J21 Figs. 7 and 14, from densities by (mock, field, tracer, cluster)."""
    figure, axes = style.panels(len(DEPLETION), columns=4, height=2.3, sharey=True)
    x = np.linspace(0, 1, 100)
    for t, (ax, name) in enumerate(zip(axes, DEPLETION, strict=True)):
        for f, (field, colour) in enumerate(zip(FIELDS, (style.GREEN, style.ORANGE), strict=True)):
            values = densities[:, f, t]
            ax.errorbar(
                medians[t],
                values.mean(0),
                values.std(0),
                fmt=style.MARKERS[f],
                color=colour,
                ms=2,
                lw=0.3,
                label=field,
            )
        ax.plot(x, 1 - DEPLETION[name](x), "k--", label="input function", zorder=3)
        ax.set(xlabel=name, ylim=(0.6, 1.2))
    figure.supylabel("relative density", fontsize=9)
    style.shared_legend(figure, axes[0])
    return figure
