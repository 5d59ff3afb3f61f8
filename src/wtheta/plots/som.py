"""Pictures of a self-organising map."""

from collections.abc import Mapping

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from wtheta.plots.style import panels


def som_planes(
    planes: Mapping[str, np.ndarray], clusters: np.ndarray, contrast: np.ndarray
) -> Figure:
    """Each tracer across the map, and each cluster's density contrast (J21 Fig. 4)."""
    figure, axes = panels(len(planes) + 1, columns=4, height=2.3)
    for ax, (name, plane) in zip(axes, planes.items(), strict=False):
        figure.colorbar(ax.imshow(plane, "viridis", origin="lower"), shrink=0.8)
        ax.set_title(name)
    reach = max(np.percentile(np.abs(contrast), 95), 1e-3)
    image = axes[-1].imshow(contrast[clusters], "RdBu_r", vmin=-reach, vmax=reach, origin="lower")
    figure.colorbar(image, shrink=0.8)
    width = 4 / np.sqrt(len(contrast))
    axes[-1].add_collection(LineCollection(_borders(clusters), colors="black", linewidths=width))
    axes[-1].set_title(r"$\delta_\mathrm{OR}$")
    for ax in axes:
        ax.set(xticks=[], yticks=[])
    return figure


def _borders(clusters: np.ndarray) -> list:
    upright = np.argwhere(np.diff(clusters, axis=1))
    level = np.argwhere(np.diff(clusters, axis=0))
    return [[(x + 0.5, y - 0.5), (x + 0.5, y + 0.5)] for y, x in upright] + [
        [(x - 0.5, y + 0.5), (x + 0.5, y + 0.5)] for y, x in level
    ]
