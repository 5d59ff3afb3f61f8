"""The fits of galaxy bias: V20's Table 5 and Figs. 13 to 16."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from astropy.table import Row, Table
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from wtheta.inference.blinding import shifted
from wtheta.inference.data import Data
from wtheta.inference.evolution import passive_bias, passive_evolution
from wtheta.inference.fit import LEVELS, Fit, summarise
from wtheta.inference.likelihood import Likelihood
from wtheta.inference.setup import Setup
from wtheta.report import style
from wtheta.report.clustering import THETA_W, correlation_matrices
from wtheta.report.section import Listing, Picture, Section
from wtheta.theory import Cosmology
from wtheta.verdict import Verdict, label_of

PAPER = "Vakili et al. 2020"
TABLE_5 = {
    "dense_0.15_0.3": "1.70 +0.18 −0.17",
    "dense_0.3_0.45": "1.72 +0.14 −0.13",
    "dense_0.45_0.6": "1.74 +0.06 −0.06",  # misprinted as 0.45–0.8
    "luminous_0.6_0.8": "2.01 +0.08 −0.08",
}
BANDS = ((0, 4, 0.2, "95%"), (1, 3, 0.45, "68%"))
"""Two places in `LEVELS`, an opacity and a label."""
DRAWS = 500


def fits_section(
    fits: Sequence[Fit],
    data: Sequence[Data],
    cosmology: Cosmology,
    verdict: Verdict,
    *,
    kids: bool = False,
) -> Section:
    """Table 5 and Figs. 13 to 16, given the `data` of each fit, and whether they are of `kids`."""
    summary = summarise(fits)
    blinded, passive = summary.meta["blinded"], passive_evolution(summary, cosmology)
    title = f"Galaxy bias{' (blinded)' if blinded else ''}"
    section = Section(title, tables=[_table_5(summary, kids)], verdict=verdict, main=True)
    shown = "the model's best-fitting shape" if blinded else "the posterior's predictions"
    caption = (
        f"The measurements, and {shown} ({PAPER}, Fig. 14). Neighbouring points are correlated, so "
        "several can lie on one side of a good fit."
    )
    section.pictures.append(Picture("predictions", caption, predictions(fits, data)))
    caption = f"The posterior of the bias ({PAPER}, Fig. 15)."
    if summary["dz_err"].any():
        caption += " Contours hold 68% and 95% of it, with the shift in redshift."
    section.pictures.append(Picture("posteriors", caption, posteriors(fits)))
    if len(passive):
        section.tables.append(_passive_table(passive, blinded))
        caption = f"Bias against redshift, and passive evolution ({PAPER}, Fig. 16)."
        section.pictures.append(Picture("evolution", caption, evolution(fits, passive, cosmology)))
    if blinded:
        section.pictures.append(_illustration(Likelihood.of(fits[-1].model, data[-1])))
    return section


def interval(row: Row) -> str:
    return f"{row['b']:.2f} +{row['b_84'] - row['b']:.2f} −{row['b'] - row['b_16']:.2f}"


def each_sample(fits: Sequence[Fit]) -> Iterator[tuple[Fit, Setup, np.ndarray]]:
    """With its parameters in the chain, by (parameter, point)."""
    for fit in fits:
        for k, setup in enumerate(fit.model.setups):
            yield fit, setup, fit.chain.points[:, k].T


def _table_5(summary: Table, kids: bool) -> Listing:
    blinded = summary.meta["blinded"]
    columns = {
        "Sample": summary["sample"].tolist(),
        "Blinded b" if blinded else "b": list(map(interval, summary)),
        "Mean z": [f"{z:.3f}" for z in summary["z_mean"]],
        "Fitted beyond": [f"{theta:.0f}′" for theta in summary["theta_min"]],
        "χ² / dof": [f"{row['chi2']:.1f} / {row['dof']}" for row in summary],
    }
    for name, heading, spec in (("dz", "Shift in z", ".4f"), ("stretch", "ln stretch", ".3f")):
        if summary[f"{name}_err"].any():
            values = summary[name, f"{name}_err"].iterrows()
            columns[heading] = [f"{x:+z{spec}} ± {e:{spec}}" if e else "fixed" for x, e in values]
    caption = (
        "The galaxy bias b: how many times more strongly the galaxies cluster than matter does, "
        "with its 68% interval."
    )
    caption += " Each is moved by a secret amount until you run `unblind`." * blinded
    if len(set(summary["fit"])) < len(summary):
        caption += " Samples that were fitted together share one χ²."
    if kids and TABLE_5.keys() & set(summary["sample"]):
        columns["Published for KiDS"] = [TABLE_5.get(name, "–") for name in summary["sample"]]
        caption += f" The published values are from {PAPER}, Table 5."
    return Listing(caption, list(columns), list(zip(*columns.values(), strict=True)), lead=True)


def _passive_table(passive: Table, blinded: bool) -> Listing:
    caption = f"Passive evolution from a bias b₀ today ({PAPER}, Eq. 20)."
    if blinded:
        caption += " Blinding moves each bin separately, which raises χ² on average."
    rows = [
        [str(family), str(fitted_to), f"{b0:.2f} ± {error:.2f}", f"{chi2:.2f} / {dof}"]
        for family, fitted_to, b0, error, chi2, dof in passive.iterrows()
    ]
    return Listing(caption, ["Family", "Bins fitted", "b₀", "χ² / dof of all bins"], rows)


def covariances(likelihoods: Mapping[str, Likelihood]) -> Figure:
    """Fig. 13, for versions of one likelihood."""
    model = next(iter(likelihoods.values())).model
    blocks = {label_of(p): own.sum() for p, own in model.entries[model.kept].correlations.items()}
    return correlation_matrices({n: own.covariance for n, own in likelihoods.items()}, blocks)


def _illustration(true: Likelihood) -> Picture:
    """Fig. 13 for a public shift: beside the residuals, the real pair would show the sign of k."""
    caption = (
        f"Correlations between the fitted angles of `{true.model.label}`, and an example of "
        f"blinding that raises b² by 1σ ({PAPER}, Fig. 13). The real change is shown after "
        "unblinding."
    )
    figure = covariances({"true": true, "example of blinding": shifted(true, 1)})
    return Picture("blinding", caption, figure)


def _bias_label(fit: Fit) -> str:
    return "$b$ (blinded)" if fit.blinded else "$b$"


def _predicted(fit: Fit, data: Data) -> np.ndarray:
    """w(θ) in the fitted entries at `LEVELS`, or while blind the best fit alone.

    A blinded posterior would lie visibly above or below the data, and the width of a true one
    would give b, together with the blinded error.
    """
    if fit.blinded:
        true = Likelihood.of(fit.model, data)
        return fit.model.at(true.parameters(true.peak.values))[None]
    points = fit.chain.points[:: max(1, len(fit.chain.points) // DRAWS)]
    return np.quantile(fit.model.at(points), LEVELS, axis=0)


def predictions(fits: Sequence[Fit], data: Sequence[Data]) -> Figure:
    """Fig. 14, with the true error bars."""
    figure, axes = style.panels(sum(len(fit.model.entries.correlations) for fit in fits))
    panels = iter(axes)
    for fit, own in zip(fits, data, strict=True):
        kept, theta = fit.model.kept, own.entries.theta
        curves, error = _predicted(fit, own) * theta[kept], np.sqrt(np.diag(own.covariance))
        for (pair, rows), ax in zip(own.entries.correlations.items(), panels, strict=False):
            x, y = theta[rows & kept], curves[:, rows[kept]]
            ax.plot(x, y[len(y) // 2], color="black", lw=0.8, label="model")
            for low, high, alpha, label in () if fit.blinded else BANDS:
                ax.fill_between(x, y[low], y[high], fc=style.GREEN, alpha=alpha, label=label)
            for used, fill, label in (
                (rows & kept, None, "fitted"),
                (rows & ~kept, "white", "cut"),
            ):
                points = theta[used], (theta * own.w)[used], (theta * error)[used]
                ax.errorbar(*points, fmt="o", lw=0.6, color=style.BLUE, mfc=fill, label=label)
            ax.set(title=style.plain(label_of(pair)), ylabel=THETA_W)
    style.angle_axis(axes)
    style.shared_legend(figure, axes[0])
    return figure


def posteriors(fits: Sequence[Fit]) -> Figure:
    """Fig. 15: contours in (b, δz), or a histogram of b where δz is fixed."""
    from corner import hist2d

    samples = list(each_sample(fits))
    figure, axes = style.panels(len(samples))
    for ax, (fit, setup, (b, dz, _)) in zip(axes, samples, strict=True):
        if setup.dz_width:
            look = {"plot_datapoints": False, "plot_density": False, "fill_contours": True}
            hist2d(b, dz, 30, ax=ax, levels=(0.68, 0.95), smooth=1, color=style.BLUE, **look)
            ax.set(ylabel=r"$\delta z$")
        else:
            ax.hist(b, 40, density=True, color=style.BLUE, alpha=0.6)
            ax.set(ylabel="posterior density")
        ax.set(title=style.plain(setup.name), xlabel=_bias_label(fit))
        ax.xaxis.set_major_locator(MaxNLocator(5))
    return figure


def evolution(fits: Sequence[Fit], passive: Table, cosmology: Cosmology) -> Figure:
    """Fig. 16, with the curves in a table from `passive_evolution`."""
    figure, (ax,) = style.panels(1, height=4)
    samples = [(setup, np.quantile(b, LEVELS)) for _, setup, (b, *_) in each_sample(fits)]
    z = np.linspace(0, max(setup.redshifts.mean for setup, _ in samples) + 0.1)
    for k, family in enumerate(dict.fromkeys(setup.family for setup, _ in samples)):
        colour = style.numbered(k)["color"]
        means, *q = np.transpose([[s.redshifts.mean, *b] for s, b in samples if s.family == family])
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
