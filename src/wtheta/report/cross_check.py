"""The paper's route to w(θ) beside ours."""

import numpy as np
from astropy.table import Table
from matplotlib.figure import Figure

from wtheta.checks.mocks import check_cross_check
from wtheta.report import style
from wtheta.report.clustering import THETA_W
from wtheta.report.section import Picture, Section


def cross_check_section(table: Table) -> Section:
    caption = (
        "The paper's route to an uncalibrated w(θ) beside ours, on part of the "
        "sky. The dashed curve is for a SOM that was trained differently. On the right, the error "
        "bars are the clones' shot noise."
    )
    picture = Picture("crosscheck", caption, cross_check(table))
    return Section("Cross-check", [check_cross_check(table)], [], [picture])


def cross_check(table: Table) -> Figure:
    figure, axes = style.panels(2, height=3)
    theta = np.asarray(table["theta"])
    axes[0].errorbar(
        theta,
        theta * table["paper"],
        theta * table["w_err"],
        fmt="o",
        label="MiniSom, clones, TreeCorr",
    )
    axes[0].plot(theta, theta * table["map"], label="MiniSom, map estimator")
    axes[0].plot(theta, theta * table["batch"], "--", label="batch SOM, map estimator")
    axes[0].set(ylabel=THETA_W)
    difference = (table["paper"] - table["map"]) / table["w_err"]
    axes[1].errorbar(theta, difference, table["clone_noise"] / table["w_err"], fmt="o")
    axes[1].axhline(0, color=style.GREY, lw=0.5)
    axes[1].set(ylabel=r"(TreeCorr − map estimator) / $\sigma$")
    style.angle_axis(axes)
    style.shared_legend(figure, axes[0])
    return figure
