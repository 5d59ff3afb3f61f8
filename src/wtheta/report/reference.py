"""The survey beside a complete reference sample."""

import numpy as np

from wtheta.clustering.estimator import Measurement
from wtheta.report.clustering import Measurements, correlation_functions
from wtheta.report.section import Picture, Section
from wtheta.verdict import Check, label_of

NOTABLE = 1.5
"""In σ."""


def reference_section(
    stages: dict[str, Measurements], reference: Measurements, window: Measurements, main: str
) -> Section:
    """`window` holds cuts of the survey's `main` sample inside the reference's footprint."""
    section, (name, final) = Section("Reference sample"), next(iter(stages.items()))
    ours = {name: final, "uncorrected": stages["uncorrected"]}
    if crosses := [pair for pair in final if pair[0] != pair[1]]:
        caption = "Cross-correlations beside the reference's (Johnston et al. 2021, Fig. 12)."
        figure = correlation_functions(ours | {"reference": reference}, crosses)
        section.pictures.append(Picture("cross", caption, figure))
        section.findings += [_difference(label_of(p), final[p], reference[p]) for p in crosses]
    inside = {("the reference itself",) * 2: reference[main, main], **window}
    versions = {n: dict.fromkeys(inside, version[main, main]) for n, version in ours.items()}
    caption = (
        f"The autocorrelation of `{main}` beside those in the reference's window (Johnston et al. "
        "2021, Fig. 20)."
    )
    figure = correlation_functions(versions | {"in the reference's window": inside}, list(inside))
    section.pictures.append(Picture("window", caption, figure))
    section.findings.append(_difference(main, final[main, main], reference[main, main]))
    return section


def _difference(label: str, ours: Measurement, theirs: Measurement) -> Check:
    sigmas = ((theirs.w - ours.w) / np.hypot(ours.error, theirs.error))[ours.judged]
    text = f"For `{label}`, the reference differs by {sigmas.mean():+z.1f}σ over 7–100′."
    if abs(sigmas.mean()) > NOTABLE:
        text += (
            " That does not test the correction: the reference has its own limits, and its small "
            "window has its own structure and integral constraint, which its jackknife understates."
        )
    return Check(text)
