"""The measurement of w(θ), and its cross-check."""

from collections.abc import Mapping

import numpy as np
from astropy.table import Table

from wtheta.clustering.estimator import Measurement, is_singular, jackknife_covariance
from wtheta.plots import wtheta as plots
from wtheta.report.section import Finding, Picture, Section

Measurements = Mapping[tuple[str, str], Measurement]


def clustering_section(versions: Mapping[str, Measurements]) -> Section:
    """`versions` holds each way of measuring, starting with the one that is the answer."""
    section = Section("Clustering")
    answer = next(iter(versions.values()))
    for name, kind, figure, auto in (("auto", "Auto", 11, True), ("cross", "Cross-", 12, False)):
        curves = {
            f"{a}–{b}": {label: version[a, b] for label, version in versions.items()}
            for a, b in answer
            if (a == b) == auto
        }
        if curves:
            caption = (
                f"{kind}correlations with jackknife errors (Johnston et al. 2021, Fig. {figure}). "
                "Systematics raise the curve measured with uniform randoms, most at large angles."
            )
            section.pictures.append(Picture(name, caption, plots.correlation_functions(curves)))
    resamplings = np.hstack([m.resamplings for m in answer.values()])
    patches, entries = resamplings.shape
    caption = f"The joint jackknife covariance of all {entries} entries, from {patches} patches."
    if is_singular(entries, patches):
        caption += " It is singular: use its diagonal, or invert fewer entries than patches."
    matrix = plots.correlation_matrices({"": jackknife_covariance(resamplings)})
    section.pictures.append(Picture("covariance", caption, matrix))
    return section


def cross_check_section(table: Table) -> Section:
    difference = np.abs(table["paper"] - table["map"])
    noise_units = np.sqrt(np.mean((difference / table["clone_noise"]) ** 2))
    finding = Finding(
        f"On {table.meta['area']:.1f} deg², the paper's route (MiniSom, clones, TreeCorr) and ours "
        f"differ by {np.mean(difference / table['w_err']):.2f}σ on average, which is "
        f"{noise_units:.1f} times the shot noise of the clones.",
        passed=bool(noise_units < 3),
    )
    caption = (
        "The cross-check. On the right, the error bars are the clones' shot noise, and the points "
        "should scatter about zero by that much. A SOM trained differently absorbs different "
        "structure, so the dashed curve agrees only within the full errors."
    )
    return Section(
        "Cross-check", [finding], [], [Picture("crosscheck", caption, plots.cross_check(table))]
    )
