"""The measurement of w(θ), and its covariance."""

from collections.abc import Mapping, Sequence

import numpy as np
from astropy.table import Table
from matplotlib.figure import Figure

from wtheta.checks.verdict import Check
from wtheta.clustering.estimator import Measurement, is_singular, joint_covariance, label_of
from wtheta.report import style
from wtheta.report.section import Picture, Section, listing, titled

Measurements = Mapping[tuple[str, str], Measurement]


THETA_W = r"$\theta\,w(\theta)$ [arcmin]"


def clustering_section(
    analysis: str,
    final: Measurements,
    checks: Sequence[Check],
    versions: Mapping[str, Measurements],
    assessment: Table,
) -> Section:
    """`versions` holds the uncalibrated measurements by set-up, ending with `uniform`."""
    section = Section(titled("Clustering", analysis), list(checks))
    shown = ({"calibrated": final} if len(assessment) else {}) | dict(versions)
    if len(assessment):
        formats = dict.fromkeys(
            ("systematic", "calibration", "calibration_noise", "shape_dependence"), ".2f"
        )
        caption = (
            "In σ, averaged over 7–100′: the systematic; what calibration added back; its noise; "
            "and how much it would change if it ignored the shape of w. `absorbed` is the share "
            "of real clustering that the correction removes from mocks."
        )
        columns = {"first": "", "second": "", **formats, "absorbed": ".0%", "problem": ""}
        section.tables.append(listing(caption, assessment, columns))
    source = (
        "Vakili et al. 2020, Fig. 12"
        if analysis == "lrg"
        else "Johnston et al. 2021, Figs. 11 and 12"
    )
    for name, kind, auto in (("auto", "Auto", True), ("cross", "Cross-", False)):
        curves = {
            label_of((a, b)): {label: version[a, b] for label, version in shown.items()}
            for a, b in final
            if (a == b) == auto
        }
        if curves:
            caption = (
                f"{kind}correlations with jackknife errors ({source}). The `uniform` curve "
                "is not corrected, and only the first is calibrated."
            )
            section.pictures.append(Picture(name, caption, correlation_functions(curves)))
    resamplings = np.hstack([m.resamplings for m in final.values()])
    patches, entries = resamplings.shape
    caption = f"The joint jackknife covariance of all {entries} entries, from {patches} patches."
    if is_singular(entries, patches):
        caption += " It is singular: use its diagonal, or invert fewer entries than patches."
    matrix = correlation_matrices({"": joint_covariance(list(final.values()))})
    section.pictures.append(Picture("covariance", caption, matrix))
    return section


def correlation_functions(curves: Mapping[str, Mapping[str, Measurement]]) -> Figure:
    """A panel for each correlation, with a curve for each way of measuring it."""
    figure, axes = style.panels(len(curves))
    for ax, (title, versions) in zip(axes, curves.items(), strict=True):
        for k, (label, m) in enumerate(versions.items()):
            theta = m.bins.centres
            shifted = theta + 0.15 * k * np.diff(m.bins.edges)
            marker = style.MARKERS[k % len(style.MARKERS)]
            ax.errorbar(
                shifted, theta * m.w, theta * m.error, fmt=marker, lw=0.6, label=label, zorder=-k
            )
        ax.axhline(0, color=style.GREY, lw=0.5, zorder=-9)
        ax.set(title=title, ylabel=THETA_W)
    style.angle_axis(axes)
    style.shared_legend(figure, axes[0])
    return figure


def correlation_matrices(covariances: Mapping[str, np.ndarray]) -> Figure:
    figure, axes = style.panels(len(covariances), height=4)
    for ax, (title, covariance) in zip(axes, covariances.items(), strict=True):
        sigma = np.sqrt(np.diag(covariance))
        image = ax.imshow(
            covariance / np.outer(sigma, sigma), "RdBu_r", vmin=-1, vmax=1, origin="lower"
        )
        ax.set(title=title, xlabel="entry", ylabel="entry")
    figure.colorbar(image, ax=axes, label="correlation coefficient")
    return figure
