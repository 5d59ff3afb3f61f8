"""The fits of galaxy bias: V20's Table 5 and Figs. 13 to 16."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from astropy.table import Row, Table
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from scipy.special import ndtri

from wtheta.checks.fits import check_fits, check_history
from wtheta.checks.verdict import Check
from wtheta.clustering.estimator import Measurement
from wtheta.inference.blinding import shifted
from wtheta.inference.evolution import passive_bias, passive_evolution
from wtheta.inference.fit import LEVELS, Fit, summarise
from wtheta.inference.likelihood import Likelihood
from wtheta.report import style
from wtheta.report.clustering import THETA_W, correlation_matrices
from wtheta.report.section import Listing, Picture, Section
from wtheta.theory import Cosmology

PAPER = "Vakili et al. 2020"
TABLE_5 = (
    ("dense", 0.15, 0.3, "1.70 +0.18 −0.17", "0.00 ± 0.002"),
    ("dense", 0.3, 0.45, "1.72 +0.14 −0.13", "0.00 ± 0.003"),
    ("dense", 0.45, 0.6, "1.74 +0.06 −0.06", "0.00 ± 0.002"),  # misprinted as 0.45–0.8
    ("luminous", 0.6, 0.8, "2.01 +0.08 −0.08", "0.00 +0.005 −0.004"),
)
"""The family, the redshift range, b and δz."""
BANDS = ((0, 4, 0.2, "95%"), (1, 3, 0.45, "68%"))
"""Two places in `LEVELS`, an opacity and a label."""


def fits_section(
    fits: Sequence[Fit],
    measurements: Mapping[str, Measurement],
    cosmology: Cosmology,
    note: Mapping[str, Any],
) -> Section:
    """Table 5 and Figs. 13 to 16. `note` is from `io.unblinding.unblinding_note`."""
    summary = summarise(fits)
    blinded, passive = summary.meta["blinded"], passive_evolution(summary, cosmology)
    section = Section(f"Galaxy bias{' (blinded)' if blinded else ''}", tables=[_table_5(summary)])
    section.findings = [_headline(summary), *check_history(note), *check_fits(summary)]
    bands = "posterior predictions"
    if blinded:
        section.pictures.append(_illustration(fits[-1], measurements[fits[-1].setup.name]))
        bands = "model scaled to them, since the blinded posterior would show which way it moved"
    caption = (
        f"The measurements, and the {bands} ({PAPER}, Fig. 14). The error bars are the "
        "jackknife's, and neighbouring points are correlated."
    )
    section.pictures.append(Picture("predictions", caption, predictions(fits, measurements)))
    caption = (
        f"The 68% and 95% regions of the bias and the redshift shift ({PAPER}, Fig. 15), or the "
        "bias alone where the shift is fixed."
    )
    section.pictures.append(Picture("posteriors", caption, posteriors(fits)))
    if len(passive):
        section.tables.append(_passive_table(passive, blinded))
        caption = f"Bias against redshift, and passive evolution ({PAPER}, Fig. 16)."
        figure = evolution(fits, passive, cosmology)
        section.pictures.append(Picture("evolution", caption, figure))
    return section


def interval(row: Row) -> str:
    return f"{row['b']:.3f} +{row['b_84'] - row['b']:.3f} −{row['b'] - row['b_16']:.3f}"


def _headline(summary: Table) -> Check:
    values = ", ".join(f"{r['b']:.2f} ± {r['b_err']:.2f} ({r['sample']})" for r in summary)
    if summary.meta["blinded"]:
        return Check(f"Blinded biases, each moved by a secret amount: {values}.")
    return Check(f"Unblinded biases: {values}.")


def _published(row: Row) -> list[str]:
    for family, low, high, *values in TABLE_5:
        if row["family"] == family and low <= row["z_mean"] < high:
            return values
    return ["–", "–"]


def _table_5(summary: Table) -> Listing:
    b = "blinded b" if summary.meta["blinded"] else "b"
    header = ["sample", "mean z", "cut", b, "δz", "χ²/dof", "p", "paper's b", "paper's δz"]
    rows = [
        [
            str(r["sample"]),
            f"{r['z_mean']:.3f}",
            f"{r['theta_min']:.1f}′",
            interval(r),
            f"{r['dz']:+.4f} ± {r['dz_err']:.4f}" if r["dz_err"] else "fixed",
            f"{r['chi2']:.1f}/{r['dof']}",
            f"{r['p_value']:.2g}",
            *_published(r),
        ]
        for r in summary
    ]
    caption = f"Medians and 68% intervals, beside those for KiDS DR4 in {PAPER}, Table 5."
    return Listing(caption, header, rows)


def _passive_table(passive: Table, blinded: bool) -> Listing:
    caption = (
        f"Passive evolution ({PAPER}, Eq. 20). Fitting all bins, the paper finds χ²/dof = 0.17/2 "
        "for its dense sample and 0.04/2 for its luminous one."
    )
    if blinded:
        caption += " Blinding moves each bin separately, which raises χ² here."
    rows = [
        [str(family), str(fitted_to), f"{b0:.3f} ± {error:.3f}", f"{chi2:.2f}/{dof}"]
        for family, fitted_to, b0, error, chi2, dof in passive.iterrows()
    ]
    return Listing(caption, ["family", "bins fitted", "b₀", "χ²/dof of all bins"], rows)


def _illustration(fit: Fit, measurement: Measurement) -> Picture:
    """Fig. 13 for a public shift: beside the residuals, the real pair would show the sign of k."""
    true = Likelihood.of(fit.likelihood.model, measurement)
    matrices = {"jackknife": true.covariance, "example of blinding": shifted(true, 1).covariance}
    caption = (
        f"Correlations between the fitted bins of {fit.setup.name}, and an example of blinding "
        f"that raises b² by 1σ ({PAPER}, Fig. 13). The real change is shown after unblinding."
    )
    return Picture("blinding", caption, correlation_matrices(matrices))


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
