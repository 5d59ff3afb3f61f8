"""What blinding did, which is shown only afterwards."""

from collections.abc import Mapping, Sequence

from matplotlib.figure import Figure

from wtheta.checks.fits import check_truth
from wtheta.inference.fit import LEVELS, Fit, summarise
from wtheta.report import style
from wtheta.report.clustering import correlation_matrices
from wtheta.report.fits import PAPER, interval
from wtheta.report.section import Listing, Picture, Section


def unblinding_section(
    blinded: Sequence[Fit], unblinded: Sequence[Fit], truth: Mapping[str, float]
) -> Section:
    """Figs. 17 and 13, and the recovery of each bias in `truth`. Both lists are in one order."""
    before, after = summarise(blinded), summarise(unblinded)
    rows = []
    for old, new in zip(before, after, strict=True):
        true = truth.get(new["sample"])
        moved = f"{(old['b'] - new['b']) / new['b_err']:+.2f}σ"
        known = "–" if true is None else f"{true:.3f}"
        rows.append([str(new["sample"]), interval(old), interval(new), moved, known])
    header = ["sample", "blinded b", "unblinded b", "shift", "true b"]
    caption = f"Posteriors and 68% intervals before and after unblinding ({PAPER}, Fig. 17)."
    picture = Picture("unblinding", caption, histograms(blinded, unblinded))
    section = Section(
        "Unblinding",
        list(check_truth(after, truth)),
        [Listing("What blinding did.", header, rows)],
        [picture],
    )
    section.pictures.append(_covariances(blinded[-1], unblinded[-1]))
    return section


def _covariances(blinded: Fit, true: Fit) -> Picture:
    matrices = {"jackknife": true.likelihood.covariance, "blinded": blinded.likelihood.covariance}
    caption = f"Correlations between the fitted bins of {true.setup.name} ({PAPER}, Fig. 13)."
    return Picture("covariances", caption, correlation_matrices(matrices))


def histograms(blinded: Sequence[Fit], unblinded: Sequence[Fit]) -> Figure:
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
