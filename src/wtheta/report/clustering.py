"""The measurement of w(θ), and its covariance."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from astropy.table import Table
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wtheta.clustering.estimator import Measurement, Pair, joint_covariance
from wtheta.io.measurements import covariance_notes
from wtheta.report import style
from wtheta.report.section import Listing, Picture, Section, listing, titled
from wtheta.verdict import Verdict, label_of

Measurements = Mapping[Pair, Measurement]

THETA_W = r"$\theta\,w(\theta)$ [arcmin]"
STAGES = {
    "calibrated": "`calibrated` is the result",
    "corrected": "`corrected` lacks only the calibration",
    "uncorrected": "`uncorrected` ignores the observing conditions",
}
CHANGES = {
    "systematic": ("Systematic", "+z.2f"),
    "calibration": ("Calibration", "+z.2f"),
    "calibration_noise": ("Its noise", ".2f"),
    "shape_dependence": ("From the shape of w", ".2f"),
    "absorbed": ("Absorbed", "z.0%"),
}


def clustering_section(
    analysis: str,
    stages: Mapping[str, Measurements],
    compared: Mapping[str, Measurements],
    assessment: Table,
    verdict: Verdict,
) -> Section:
    """`stages` are a result's, and `compared` has the uncalibrated w(θ) of other set-ups."""
    final, title = next(iter(stages.values())), titled("Clustering", analysis)
    section = Section(title, verdict=verdict, main=True)
    autos, crosses = ([p for p in final if (p[0] == p[1]) == auto] for auto in (True, False))
    caption = (
        f"{titled('The angular correlation function', analysis)}: how much more often than by "
        "chance two galaxies lie an angle θ apart, times θ. It is "
        f"{'not ' * ('corrected' not in stages)}corrected for observing conditions."
    )
    section.pictures.append(Picture("answer", caption, overview(final, autos), lead=True))
    if len(assessment):
        section.tables.append(_changes(assessment))
    legend = "; ".join(STAGES[name] for name in stages) + "." if "calibrated" in stages else ""
    legend += " Other set-ups are shown uncalibrated, only for comparison." * bool(compared)
    source = "Vakili et al. 2020, Fig. 12" if analysis == "lrg" else "Johnston et al. 2021, Fig. 11"
    for name, kind, pairs in (("auto", "Auto", autos), ("cross", "Cross-", crosses)):
        if pairs and len(stages) + len(crosses) > 1:
            caption = f"{kind}correlations with jackknife errors ({source}). {legend}"
            figure = correlation_functions({**stages, **compared}, pairs)
            section.pictures.append(Picture(name, caption, figure))
    section.pictures.append(_covariance(final))
    return section


def _changes(assessment: Table) -> Listing:
    caption = (
        "In units of the error σ, averaged over 7–100′: what the observing conditions added to w; "
        "what calibration changed, and its noise; and how much of that rests on the shape of w. "
        "The last is the share of real clustering that the correction removes from mocks."
    )
    table = Table(assessment)
    table["pair"] = [label_of(row["first", "second"]) for row in table]
    return listing(caption, table, {"pair": ("Correlation", ""), **CHANGES})


def _covariance(final: Measurements) -> Picture:
    notes, given = covariance_notes(final), np.concatenate([m.reported for m in final.values()])
    caption = (
        f"The jackknife's correlations between all {given.sum()} values of w, from "
        f"{notes['patches']} patches."
    )
    caption += " Within each block, θ grows up and to the right." * (len(final) > 1)
    if notes["singular"]:
        caption += " This matrix cannot be inverted. The data vector has one that can."
    blocks = {label_of(pair): int(m.reported.sum()) for pair, m in final.items()}
    matrix = joint_covariance(list(final.values()))[np.ix_(given, given)]
    return Picture("covariance", caption, correlation_matrices({"": matrix}, blocks))


def overview(final: Measurements, pairs: Sequence[Pair]) -> Figure:
    """All autocorrelations in one panel."""
    figure, (ax,) = style.panels(1, height=3.4)
    for k, pair in enumerate(pairs):
        _points(ax, final[pair], 0.5 * k / len(pairs), label=label_of(pair), **style.numbered(k))
    ax.axhline(0, color=style.GREY, lw=0.5, zorder=-9)
    ax.set(ylabel=THETA_W)
    style.angle_axis([ax])
    style.shared_legend(figure, ax, columns=3)
    return figure


def correlation_functions(versions: Mapping[str, Measurements], pairs: Sequence[Pair]) -> Figure:
    """A panel for each correlation, with a curve for each way of measuring it."""
    figure, axes = style.panels(len(pairs))
    for ax, pair in zip(axes, pairs, strict=True):
        for k, (label, look) in enumerate(style.looks(versions).items()):
            _points(ax, versions[label][pair], 0.15 * k, label=label, zorder=-k, **look)
        ax.axhline(0, color=style.GREY, lw=0.5, zorder=-9)
        ax.set(title=style.plain(label_of(pair)), ylabel=THETA_W)
    style.angle_axis(axes)
    style.shared_legend(figure, axes[0])
    return figure


def _points(ax: Axes, m: Measurement, offset: float, *, label: str, **look: Any) -> None:
    theta = m.bins.centres
    shifted = theta + offset * np.diff(m.bins.edges)
    ax.errorbar(
        shifted, theta * m.w, theta * m.error, ls="", lw=0.6, label=style.plain(label), **look
    )


def correlation_matrices(
    covariances: Mapping[str, np.ndarray], blocks: Mapping[str, int]
) -> Figure:
    """`blocks` has the number of entries of each correlation."""
    figure, axes = style.panels(len(covariances), height=4.6)
    ends = np.cumsum(list(blocks.values())) - 0.5
    middles, names = ends - np.array(list(blocks.values())) / 2, list(map(style.plain, blocks))
    for ax, (title, covariance) in zip(axes, covariances.items(), strict=True):
        sigma = np.sqrt(np.diag(covariance))
        image = ax.imshow(
            covariance / np.outer(sigma, sigma), "RdBu_r", vmin=-1, vmax=1, origin="lower"
        )
        for end in ends[:-1]:
            ax.axhline(end, color="black", lw=0.4)
            ax.axvline(end, color="black", lw=0.4)
        if len(blocks) > 1:
            ax.set_xticks(middles, names, rotation=30, ha="right")
            ax.set_yticks(middles, names)
        else:
            ax.set(xlabel="angular bin", ylabel="angular bin")
        ax.set_title(title)
    figure.colorbar(image, ax=axes, label="correlation coefficient", shrink=0.8)
    return figure
