"""What blinding did, which is shown only afterwards."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from wtheta.inference.fit import LEVELS, Fit, summarise
from wtheta.report import style
from wtheta.report.fits import PAPER, covariances, each_sample, interval
from wtheta.report.section import Listing, Picture, Section


def unblinding_section(
    blinded: Sequence[Fit], unblinded: Sequence[Fit], truth: Mapping[str, float]
) -> Section:
    """Figs. 17 and 13, with any true biases. Both lists are in one order."""
    before, after = summarise(blinded), summarise(unblinded)
    rows = []
    for old, new in zip(before, after, strict=True):
        true = truth.get(new["sample"])
        moved = f"{(old['b'] - new['b']) / new['b_err']:+.2f}σ"
        known = "–" if true is None else f"{true:.3f}"
        rows.append(
            [str(new["sample"]), interval(old), interval(new), moved, *[known] * bool(truth)]
        )
    header = ["Sample", "Blinded b", "Unblinded b", "Shift", *["True b"] * bool(truth)]
    caption = f"Posteriors and 68% intervals before and after unblinding ({PAPER}, Fig. 17)."
    picture = Picture("unblinding", caption, histograms(blinded, unblinded))
    section = Section(
        "Unblinding",
        [],
        [Listing("What blinding did.", header, rows)],
        [picture],
        main=True,
    )
    section.pictures.append(_covariances(blinded[-1], unblinded[-1]))
    return section


def _covariances(blinded: Fit, true: Fit) -> Picture:
    figure = covariances({"true": true.likelihood, "blinded": blinded.likelihood})
    caption = f"Correlations between the fitted angles of `{true.model.label}` ({PAPER}, Fig. 13)."
    return Picture("covariances", caption, figure)


def histograms(blinded: Sequence[Fit], unblinded: Sequence[Fit]) -> Figure:
    """Fig. 17."""
    figure, axes = style.panels(len(list(each_sample(blinded))))
    for fits, colour, label in (
        (blinded, style.ORANGE, "blinded"),
        (unblinded, style.BLUE, "unblinded"),
    ):
        for ax, (_, setup, (b, *_)) in zip(axes, each_sample(fits), strict=True):
            ax.hist(b, 40, density=True, color=colour, alpha=0.45, label=label)
            for end in np.quantile(b, LEVELS[[1, 3]]):
                ax.axvline(end, color=colour, ls="--", lw=0.8)
            ax.set(title=style.plain(setup.name), xlabel="$b$", ylabel="posterior density")
    style.shared_legend(figure, axes[0])
    return figure
