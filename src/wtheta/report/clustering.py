"""The measurement of w(θ), and its cross-check."""

from collections.abc import Iterator, Mapping

import numpy as np
from astropy.table import Table

from wtheta.clustering.estimator import Measurement, is_singular, joint_covariance
from wtheta.clustering.withheld import REASON
from wtheta.plots import wtheta as plots
from wtheta.report.section import Finding, Picture, Section, listing

Measurements = Mapping[tuple[str, str], Measurement]


TITLES = {"bright": "Clustering", "lrg": "Clustering of the red samples"}
OVERFIT = 3
"""A set-up whose w(θ) lies this many σ below the calibrated one has removed real clustering."""


def clustering_section(
    analysis: str, answer: Measurements, versions: Mapping[str, Measurements], verdict: Table
) -> Section:
    """`versions` holds the uncalibrated measurements by set-up, ending with `uniform`."""
    section = Section(TITLES[analysis], list(_findings(answer, versions, verdict)))
    shown = ({"calibrated": answer} if len(verdict) else {}) | dict(versions)
    if len(verdict):
        formats = dict.fromkeys(
            ("systematic", "calibration", "calibration_noise", "shape_dependence"), ".2f"
        )
        caption = (
            "In σ, averaged over 7–100′: the systematic; what calibration added back; its noise; "
            "and how much it would change if it ignored the shape of w. `absorbed` is the share "
            "of real clustering that the correction removes from mocks."
        )
        columns = {"first": "", "second": "", **formats, "absorbed": ".0%", "problem": ""}
        section.tables.append(listing(caption, verdict, columns))
    source = (
        "Vakili et al. 2020, Fig. 12"
        if analysis == "lrg"
        else "Johnston et al. 2021, Figs. 11 and 12"
    )
    for name, kind, auto in (("auto", "Auto", True), ("cross", "Cross-", False)):
        curves = {
            label_of((a, b)): {label: version[a, b] for label, version in shown.items()}
            for a, b in answer
            if (a == b) == auto
        }
        if curves:
            caption = (
                f"{kind}correlations with jackknife errors ({source}). The `uniform` curve "
                "is not corrected, and only the first is calibrated."
            )
            section.pictures.append(Picture(name, caption, plots.correlation_functions(curves)))
    resamplings = np.hstack([m.resamplings for m in answer.values()])
    patches, entries = resamplings.shape
    caption = f"The joint jackknife covariance of all {entries} entries, from {patches} patches."
    if is_singular(entries, patches):
        caption += " It is singular: use its diagonal, or invert fewer entries than patches."
    matrix = plots.correlation_matrices({"": joint_covariance(list(answer.values()))})
    section.pictures.append(Picture("covariance", caption, matrix))
    return section


def label_of(pair: tuple[str, str]) -> str:
    return pair[0] if pair[0] == pair[1] else f"{pair[0]} × {pair[1]}"


def _findings(
    answer: Measurements, versions: Mapping[str, Measurements], verdict: Table
) -> Iterator[Finding]:
    if limit := max(
        m.bins.edges[m.reported.argmax()] * (not m.reported[0]) for m in answer.values()
    ):
        yield Finding(f"Some angles below {limit:.3g}′ are withheld. {REASON}")
    if len(versions) == 1:
        yield Finding("There are no tracers, so w(θ) is not corrected for observing conditions.")
    elif not len(verdict):
        yield Finding("The correction is not calibrated, so its own error is not known.", False)
    else:
        labels = [label_of((row["first"], row["second"])) for row in verdict]
        worst, added = int(np.argmax(np.abs(verdict["systematic"]))), verdict["calibration"]
        problems = [
            f"{label} ({p})"
            for label, p in zip(labels, verdict["problem"], strict=True)
            if p != "none"
        ]
        trust = f"Do not trust {', '.join(problems)}." if problems else "The result can be trusted."
        yield Finding(
            f"Observing conditions moved w(θ) by {np.mean(verdict['systematic']):+z.1f}σ "
            "on average, "
            f"and most in {labels[worst]}, by {verdict['systematic'][worst]:+z.1f}σ. The "
            f"`{next(iter(versions))}` correction removed that, and "
            f"calibration moved w by {added.min():+z.1f}σ to {added.max():+z.1f}σ. {trust}",
            passed=not problems,
        )
        for name, version in list(versions.items())[1:-1]:
            deficit = max(m.mean_sigma(m.w - version[p].w) for p, m in answer.items())
            if deficit > OVERFIT:
                yield Finding(
                    f"The set-up {name} over-fits: its w(θ) is {deficit:.0f}σ too low.", False
                )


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
