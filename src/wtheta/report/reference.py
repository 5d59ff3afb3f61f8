"""The survey beside a complete reference sample."""

from wtheta.clustering.estimator import label_of
from wtheta.report.clustering import Measurements, correlation_functions
from wtheta.report.section import Picture, Section


def reference_section(
    final: Measurements,
    uniform: Measurements,
    reference: Measurements,
    window: Measurements,
    main: str,
) -> Section:
    """`window` holds cuts of the survey's `main` sample inside the reference's footprint."""
    section = Section("Reference sample")
    versions = {"corrected": final, "uniform": uniform, "reference": reference}
    crossed = {label_of(p): {n: v[p] for n, v in versions.items()} for p in final if p[0] != p[1]}
    if crossed:
        caption = (
            "Cross-correlations beside the reference's (Johnston et al. 2021, Fig. 12). It is "
            "complete, so the corrected points should agree with it, within its larger errors."
        )
        section.pictures.append(Picture("cross", caption, correlation_functions(crossed)))
    others = {"the reference itself": reference[main, main]} | {
        a: m for (a, _), m in window.items()
    }
    curves = {
        title: {
            "corrected": final[main, main],
            "uniform": uniform[main, main],
            "in the reference's window": m,
        }
        for title, m in others.items()
    }
    caption = (
        f"The autocorrelation of `{main}` beside those in the reference's window (Johnston et al. "
        "2021, Fig. 20). They differ by the cosmic variance of that window and by the samples' "
        "limits, so they cannot validate the correction."
    )
    section.pictures.append(Picture("window", caption, correlation_functions(curves)))
    return section
