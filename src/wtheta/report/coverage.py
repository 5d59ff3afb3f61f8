"""Fits to mocks of known bias."""

from astropy.table import Row, Table
from matplotlib.figure import Figure

from wtheta.checks.fits import check_coverage
from wtheta.inference.fit import LEVELS
from wtheta.report import style
from wtheta.report.section import Listing, Picture, Section


def coverage_section(summary: Table) -> Section:
    """From the table that `inference.coverage.coverage` returns."""
    section = Section("Bias fits on mocks", list(check_coverage(summary)))
    header = ["Version", "Sample", "Mean error", "Coverage", "χ² / dof"]
    rows = [
        [*map(str, r["version", "sample"]), _mean_error(r), f"{r['coverage']:.0%}", f"{chi2:.2f}"]
        for r, chi2 in zip(summary, summary["chi2_per_dof"], strict=True)
    ]
    section.tables.append(Listing("Grid fits to mocks of known bias.", header, rows))
    caption = (
        "Fits to mocks of known bias. The lines mark a perfect method, and the error bars are "
        "standard errors from the scatter between mocks."
    )
    section.pictures.append(Picture("coverage", caption, coverage(summary)))
    return section


def _mean_error(row: Row) -> str:
    return f"{row['mean_error']:+.2f}σ ± {row['mean_error_err']:.2f}σ"


def coverage(summary: Table) -> Figure:
    """The mean error and the coverage of each sample, for each version of the measurement."""
    figure, axes = style.panels(2, height=3.6)
    names = list(dict.fromkeys(summary["sample"].tolist()))
    for ax, column, ideal, label in (
        (axes[0], "mean_error", 0, r"mean $(b - b_{\rm true})\,/\,\sigma$"),
        (axes[1], "coverage", LEVELS[3] - LEVELS[1], "share of 68% intervals that hold the truth"),
    ):
        for k, version in enumerate(dict.fromkeys(summary["version"].tolist())):
            rows = summary[summary["version"] == version]
            x = [names.index(name) + 0.12 * k for name in rows["sample"]]
            look = style.looks([version])[version]
            ax.errorbar(x, rows[column], rows[f"{column}_err"], ls="", ms=4, label=version, **look)
        ax.axhline(ideal, color=style.GREY, lw=0.5)
        ax.set_xticks(range(len(names)), names, rotation=30, ha="right")
        ax.set(ylabel=label)
    style.shared_legend(figure, axes[0])
    return figure
