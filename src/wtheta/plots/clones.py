"""Galaxies and their clones in a strip of sky (J21 Fig. 10)."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from wtheta.plots import style

Points = tuple[np.ndarray, np.ndarray]
"""Degrees of RA from the start of the strip, and redshift."""


def strips(groups: Mapping[str, tuple[Points, Points]], areas: np.ndarray, start: float) -> Figure:
    """For each group's (galaxies, clones), the density in 1° columns of the given `areas`."""
    figure, axes = style.panels(3 * len(groups), height=2.4, sharey=True)
    columns = np.arange(len(areas) + 1)
    low, high = np.percentile(np.concatenate([g[0][1] for g in groups.values()]), [0.5, 99.5])
    redshifts = np.linspace(low, high, 16)
    for row, (name, (galaxies, clones)) in enumerate(groups.items()):
        counts = [np.histogram2d(*points, [columns, redshifts])[0] for points in (galaxies, clones)]
        uniform = np.outer(areas, counts[1].sum(axis=0))
        titles = "uniform randoms", "galaxies", "clones"
        for ax, count, title in zip(axes[3 * row :], (uniform, *counts), titles, strict=False):
            density = count / np.where(areas > areas.max() / 4, areas, np.nan)[:, None]
            image = ax.pcolormesh(
                start + columns, redshifts, (density / np.nanmean(density) - 1).T, vmin=-1, vmax=1.5
            )
            ax.set(title=f"{title}: {name}", xlabel="RA [deg]")
            ax.xaxis.set_major_formatter(lambda ra, _: f"{ra % 360:g}")
        axes[3 * row].set_ylabel("redshift")
    figure.colorbar(image, ax=axes, label=r"$\delta$")
    return figure
