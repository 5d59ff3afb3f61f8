"""The slower studies of `validate_full`."""

import numpy as np
from astropy.table import Table
from matplotlib.figure import Figure

from wtheta.checks.mocks import check_studies
from wtheta.report import style
from wtheta.report.section import Picture, Section, listing, titled
from wtheta.report.validation import recovery_listing
from wtheta.validation.recovery import DEFAULT


def studies_section(analysis: str, table: Table, errors: Table) -> Section:
    table = table[table["calibrated"] | (table["recovery"] == DEFAULT)]
    tables = [
        recovery_listing(table, study="Study", correlation="Correlation"),
        listing(
            "Quoted errors over the scatter between mocks.",
            errors,
            {
                "correlation": ("Correlation", ""),
                "judged_bins": ("Over 7–100′", ".2f"),
                "all_bins": ("At all angles", ".2f"),
            },
        ),
    ]
    picture = Picture(
        "residuals",
        "The table above. The target after calibration is 0.3σ.",
        residuals(table),
    )
    return Section(
        titled("Further studies", analysis), list(check_studies(table, errors)), tables, [picture]
    )


def residuals(table: Table) -> Figure:
    """Each row's deviation before and after its recovery."""
    figure = Figure((style.WIDTH, 1 + 0.2 * len(table)), layout="constrained")
    ax, y = figure.subplots(), -np.arange(len(table))
    ax.plot(table["biased_sigma"], y, "^", color=style.GREY, label="uncorrected")
    ax.plot(table["uncalibrated_sigma"], y, "s", color=style.RED, label="corrected")
    ax.errorbar(
        table["recovered_sigma"],
        y,
        xerr=table["recovered_sigma_err"],
        fmt="o",
        color=style.BLUE,
        label="calibrated",
    )
    ax.set_xscale("symlog", linthresh=0.5)
    ax.set_xticks([0, 0.1, 0.3, 1, 3, 10], ["0", "0.1", "0.3", "1", "3", "10"])
    ax.set_yticks(
        y,
        [f"{r['study']}, {r['correlation']}: {r['bias']} → {r['recovery']}" for r in table],
        fontsize=7,
    )
    ax.set(xlabel=r"mean deviation [$\sigma$]", xlim=(0, None))
    ax.grid(axis="x", lw=0.3)
    style.shared_legend(figure, ax)
    return figure
