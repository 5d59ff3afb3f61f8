"""Fits of the bias: V20's Figs. 14 to 17, and the test on mocks."""

from collections.abc import Mapping, Sequence

import numpy as np
from astropy.table import Table
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from scipy.special import ndtri

from wtheta.clustering.estimator import Measurement
from wtheta.inference.evolution import passive_bias
from wtheta.inference.fit import LEVELS, Fit
from wtheta.inference.likelihood import Likelihood
from wtheta.plots import style
from wtheta.plots.wtheta import THETA_W
from wtheta.theory import Cosmology

BANDS = ((0, 4, 0.2, "95%"), (1, 3, 0.45, "68%"))
"""Two places in `LEVELS`, an opacity and a label."""


def _bias_label(fit: Fit) -> str:
    return "$b$ (blinded)" if fit.blinded else "$b$"


def _predicted(fit: Fit, measurement: Measurement) -> np.ndarray:
    """w(θ) at `LEVELS`.

    A blinded posterior would lie visibly above or below the data. So while blind, the model's
    shape is scaled to the data instead, which depends on neither the key nor the prior.
    """
    model = fit.likelihood.model
    if not fit.blinded:
        return np.quantile(model(fit.chain.b, fit.chain.dz), LEVELS, axis=0)
    best, sigma = Likelihood.of(model, measurement).amplitude()
    return np.outer(best + sigma * ndtri(LEVELS), model(1))


def predictions(fits: Sequence[Fit], measurements: Mapping[str, Measurement]) -> Figure:
    """Fig. 14, with the measurement's own error bars."""
    figure, axes = style.panels(len(fits))
    for ax, fit in zip(axes, fits, strict=True):
        model, m = fit.likelihood.model, measurements[fit.setup.name]
        theta = m.bins.centres
        fitted = theta[model.kept]
        bands = fitted * _predicted(fit, m)
        for low, high, alpha, label in BANDS:
            ax.fill_between(fitted, bands[low], bands[high], fc=style.RED, alpha=alpha, label=label)
        for used, colour, label in (
            (model.kept, style.BLUE, "fitted"),
            (~model.kept, style.GREY, "below the scale cut"),
        ):
            x, y, error = theta[used], (theta * m.w)[used], (theta * m.error)[used]
            ax.errorbar(x, y, error, fmt="o", lw=0.6, color=colour, label=label)
        ax.set(title=fit.setup.name, ylabel=THETA_W)
    style.angle_axis(axes)
    style.shared_legend(figure, axes[0])
    return figure


def posteriors(fits: Sequence[Fit]) -> Figure:
    """Fig. 15: contours in (b, δz), or a histogram of b where δz is fixed."""
    from corner import hist2d

    figure, axes = style.panels(len(fits))
    for ax, fit in zip(axes, fits, strict=True):
        if fit.setup.dz_width:
            look = {"plot_datapoints": False, "plot_density": False, "fill_contours": True}
            points = fit.chain.b, fit.chain.dz
            hist2d(*points, 30, ax=ax, levels=(0.68, 0.95), smooth=1, color=style.BLUE, **look)
            ax.set(ylabel=r"$\delta z$")
        else:
            ax.hist(fit.chain.b, 40, density=True, color=style.BLUE, alpha=0.6)
            ax.set(ylabel="posterior density")
        ax.set(title=fit.setup.name, xlabel=_bias_label(fit))
        ax.xaxis.set_major_locator(MaxNLocator(5))
    return figure


def evolution(fits: Sequence[Fit], passive: Table, cosmology: Cosmology) -> Figure:
    """Fig. 16, with the curves in a table from `passive_evolution`."""
    figure, (ax,) = style.panels(1, height=4)
    z = np.linspace(0, max(fit.setup.redshifts.mean for fit in fits) + 0.1)
    for k, family in enumerate(dict.fromkeys(fit.setup.family for fit in fits)):
        colour = style.COLOURS[k % len(style.COLOURS)]
        members = [fit for fit in fits if fit.setup.family == family]
        means = [fit.setup.redshifts.mean for fit in members]
        q = np.transpose([fit.chain.quantiles(fit.chain.b, LEVELS) for fit in members])
        for low, high, alpha, label in BANDS:
            label = f"{family or 'other'}, {label}"
            ax.bar(means, q[high] - q[low], 0.03, q[low], color=colour, alpha=alpha, label=label)
        for row in passive[passive["family"] == family]:
            line, label = ("-", "all bins") if row["fitted_to"] == "all" else ("--", "last bin")
            curve = passive_bias(row["b0"], z, cosmology)
            ax.plot(z, curve, line, color=colour, label=f"{family}, passive, {label}")
    ax.use_sticky_edges = False
    ax.set(xlabel="$z$", ylabel=_bias_label(fits[0]), xlim=z[[0, -1]])
    figure.legend(loc="outside upper center", ncols=3)
    return figure


def unblinding(blinded: Sequence[Fit], unblinded: Sequence[Fit]) -> Figure:
    """Fig. 17."""
    figure, axes = style.panels(len(blinded))
    for ax, before, after in zip(axes, blinded, unblinded, strict=True):
        for fit, colour, label in (
            (before, style.RED, "blinded"),
            (after, style.BLUE, "unblinded"),
        ):
            ax.hist(fit.chain.b, 40, density=True, color=colour, alpha=0.45, label=label)
            for end in fit.chain.quantiles(fit.chain.b, LEVELS[[1, 3]]):
                ax.axvline(end, color=colour, ls="--", lw=0.8)
        ax.set(title=after.setup.name, xlabel="$b$", ylabel="posterior density")
    style.shared_legend(figure, axes[0])
    return figure


def coverage(summary: Table) -> Figure:
    """The mean error and the coverage of each sample, for each version of the measurement."""
    figure, axes = style.panels(2, height=3.6)
    names = list(dict.fromkeys(summary["sample"].tolist()))
    for ax, column, ideal, label in (
        (axes[0], "mean_error", 0, r"mean $(b - b_{\rm true})\,/\,\sigma$"),
        (axes[1], "coverage", LEVELS[3] - LEVELS[1], "share of 68% intervals that hold the truth"),
    ):
        for k, version in enumerate(dict.fromkeys(summary["version"].tolist())):
            rows = summary[summary["version"] == version]
            x = [names.index(name) + 0.12 * k for name in rows["sample"]]
            marker = style.MARKERS[k % len(style.MARKERS)]
            ax.errorbar(x, rows[column], rows[f"{column}_err"], fmt=marker, ms=4, label=version)
        ax.axhline(ideal, color=style.GREY, lw=0.5)
        ax.set_xticks(range(len(names)), names, rotation=30, ha="right")
        ax.set(ylabel=label)
    style.shared_legend(figure, axes[0])
    return figure
