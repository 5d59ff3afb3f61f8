"""Correlation functions and their covariances."""

from collections.abc import Mapping

import numpy as np
from astropy.table import Table
from matplotlib.figure import Figure

from wtheta.clustering.estimator import Measurement
from wtheta.plots import style

THETA_W = r"$\theta\,w(\theta)$ [arcmin]"


def correlation_functions(curves: Mapping[str, Mapping[str, Measurement]]) -> Figure:
    """A panel for each correlation, with a curve for each way of measuring it."""
    figure, axes = style.panels(len(curves))
    for ax, (title, versions) in zip(axes, curves.items(), strict=True):
        for k, (label, m) in enumerate(versions.items()):
            theta = m.bins.centres
            shifted = theta * (m.bins.edges[1] / m.bins.min) ** (0.15 * k)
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
