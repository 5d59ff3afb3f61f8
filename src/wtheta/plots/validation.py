"""Figures of the tests on mocks."""

from collections.abc import Mapping, Sequence

import numpy as np
from astropy.table import Table
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wtheta.plots import style
from wtheta.plots.wtheta import THETA_W
from wtheta.simulate.artificial import DEPLETION
from wtheta.sky.redshifts import Redshifts
from wtheta.validation.artificial import FIELDS
from wtheta.validation.recovery import Outcome


def mocks_and_theory(nz: Redshifts, theta: np.ndarray, w: np.ndarray, theory: np.ndarray) -> Figure:
    """J21 Fig. 3."""
    figure, (left, right) = style.panels(2, height=3)
    left.plot(nz.z, nz.n)
    left.set(xlabel="$z$", ylabel="$n(z)$")
    right.plot(theta, theta * theory, label="theory, less the integral constraint")
    right.errorbar(
        theta, theta * w.mean(0), theta * w.std(0, ddof=1), fmt="o", lw=0.6, label="mocks"
    )
    right.set(ylabel=THETA_W)
    right.legend(loc="lower left")
    style.angle_axis([right])
    return figure


def recoveries(outcome: Outcome, rows: Sequence[int]) -> Figure:
    """J21 Figs. 9 and 19, as deviations in σ."""
    figure, axes = style.panels(len(rows), columns=4, height=2.2)
    for ax, row in zip(axes, rows, strict=True):
        _deviations(ax, outcome, row)
    for ax in axes[::4]:
        ax.set_ylabel(r"$(w - w_\mathrm{true})\,/\,\sigma$")
    style.shared_legend(figure, axes[0])
    return figure


def _deviations(ax: Axes, outcome: Outcome, row: int) -> None:
    true, uniform, recovered = outcome.curves(row)
    theta, sigma = outcome.bins.centres, true.std(axis=0, ddof=1)
    ax.fill_between(theta, -1, 1, color="#eeeeee", label=r"$\pm 1\sigma$")
    ax.axhline(0, color=style.GREY, lw=0.5)
    ax.plot(theta, (uniform - true).mean(0) / sigma, "^-", color=style.GREY, lw=0.6, label="biased")
    if outcome.calibration(row):
        raw = outcome.arrays["raw"][:, row, 0]
        ax.plot(theta, (raw - true).mean(0) / sigma, "--", color=style.RED, label="uncalibrated")
    ax.plot(theta, (recovered - true).mean(0) / sigma, "o-", color=style.BLUE, label="recovered")
    ax.set_title("{} → {}".format(*outcome.rows[row]))
    style.angle_axis([ax])


def one_and_two_point(
    outcome: Outcome, row: int, names: Sequence[str], centres: np.ndarray
) -> Figure:
    """A row's four strongest trends, its w(θ), and what its randoms copy (J21 Figs. 17, 18)."""
    arrays = outcome.arrays
    before, after = (arrays[f"trend_{key}"][:, row] for key in ("uniform", "raw"))
    figure, axes = style.panels(6, height=2.3)
    strongest = np.argsort(-before.mean(axis=0).std(axis=1))[:4]
    for ax, k in zip([*axes[:2], *axes[3:5]], strongest, strict=True):
        spread = arrays["trend_true"][:, k].std(axis=0)
        ax.fill_between(
            centres[k],
            1 - spread,
            1 + spread,
            color=style.PURPLE,
            alpha=0.25,
            lw=0,
            label="clean mocks",
        )
        for values, label, marker in (
            (before, "uniform randoms", "^"),
            (after, "organised randoms", "o"),
        ):
            ax.errorbar(
                centres[k],
                values[:, k].mean(0),
                values[:, k].std(0),
                fmt=marker,
                lw=0.6,
                label=label,
            )
        ax.set(xlabel=names[k], ylabel=r"$N_\mathrm{gal}/N_\mathrm{rand}$")
    _deviations(axes[2], outcome, row)
    axes[2].set_ylabel(r"$(w - w_\mathrm{true})\,/\,\sigma$")
    axes[2].legend(fontsize=6)
    theta, shown = outcome.bins.centres, outcome.bins.judged
    axes[5].plot(
        theta[shown], (arrays["leak"][:, row].mean(0) / arrays["true"][:, 0].mean(0))[shown], "o-"
    )
    axes[5].set(ylabel=r"$w_\mathrm{true \times randoms}\,/\,w_\mathrm{true}$")
    axes[5].axhline(0, color=style.GREY, lw=0.5)
    style.angle_axis(axes[5:])
    style.shared_legend(figure, axes[0])
    return figure


def clean_spread(trends: np.ndarray, names: Sequence[str], centres: np.ndarray) -> Figure:
    """The chance spread of N_gal / N_rand, from mocks by (mock, name, bin) (J21 Fig. 15)."""
    figure, axes = style.panels(len(names), columns=6, height=1.6, sharey=True)
    for k, ax in enumerate(axes):
        for tail, label, line in ((16, r"$1\sigma$", "-"), (2.5, r"$2\sigma$", "--")):
            low, high = np.percentile(trends[:, k], [tail, 100 - tail], axis=0)
            ax.plot(centres[k], (high - low) / 2, line, label=label)
        ax.set(xlabel=names[k])
        ax.locator_params(axis="x", nbins=2)
    figure.supylabel(r"spread of $N_\mathrm{gal}/N_\mathrm{rand}$", fontsize=9)
    style.shared_legend(figure, axes[0])
    return figure


def residuals(table: Table) -> Figure:
    """Each row's deviation before and after its recovery."""
    figure = Figure((style.WIDTH, 1 + 0.2 * len(table)), layout="constrained")
    ax, y = figure.subplots(), -np.arange(len(table))
    ax.plot(table["biased_sigma"], y, "^", color=style.GREY, label="biased")
    ax.plot(table["uncalibrated_sigma"], y, "s", color=style.RED, label="uncalibrated")
    ax.errorbar(
        table["recovered_sigma"],
        y,
        xerr=table["recovered_sigma_err"],
        fmt="o",
        color=style.BLUE,
        label="recovered",
    )
    ax.set_xscale("symlog", linthresh=0.5)
    ax.set_xticks([0, 0.1, 0.3, 1, 3, 10], ["0", "0.1", "0.3", "1", "3", "10"])
    ax.set_yticks(
        y,
        [f"{r['study']}, {r['correlation']}: {r['bias']} → {r['recovery']}" for r in table],
        fontsize=7,
    )
    ax.set(xlabel=r"mean deviation [$\sigma$]", xlim=(0, None))
    ax.grid(axis="x", lw=0.3)
    style.shared_legend(figure, ax)
    return figure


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
