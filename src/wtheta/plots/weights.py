"""Figures of survey properties, and of galaxy density against them."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from wtheta.plots import style
from wtheta.validation.trends import BINS, CROSS_EDGES, Trends

VERSIONS = (("without weights", style.RED, "^"), ("with weights", style.BLUE, "o"))


def basis(trends: Trends) -> Figure:
    """The weight of each tracer in each component (J21 Fig. 16, V20 Fig. 10)."""
    count = len(trends.basis)
    figure, (ax,) = style.panels(1, height=1.5 + 0.2 * count)
    figure.colorbar(
        ax.imshow(trends.basis, "RdBu_r", vmin=-1, vmax=1, aspect="auto"), label="coefficient"
    )
    ax.set_xticks(range(count), map(str, range(1, count + 1)))
    ax.set_yticks(range(count), trends.names[:count])
    ax.set_xlabel("component")
    return figure


def related_properties(trends: Trends) -> Figure:
    """The three most correlated pairs of tracers that share no member (V20 Fig. 9)."""
    count = len(trends.basis)
    values = trends.values[:, :count]
    with np.errstate(invalid="ignore", divide="ignore"):
        strength = np.triu(np.nan_to_num(np.abs(np.corrcoef(values.T).reshape(count, count))), 1)
    figure, axes = style.panels(max(1, min(3, count // 2)))
    for ax in axes:
        i, j = np.unravel_index(strength.argmax(), strength.shape)
        strength[[i, j]] = strength[:, [i, j]] = -1
        groups = np.array_split(np.argsort(values[:, i]), 10)
        x, y, spread = np.transpose(
            [(values[g, i].mean(), values[g, j].mean(), values[g, j].std()) for g in groups]
        )
        ax.errorbar(x, y, spread, fmt="o-", lw=0.8)
        ax.set(xlabel=trends.names[i], ylabel=trends.names[j])
        ax.locator_params(axis="x", nbins=4)
    return figure


def null_tests(trends: Trends, tests: Mapping[str, Sequence[tuple[np.ndarray, ...]]]) -> Figure:
    """Each sample's density against its four worst components (V20 Fig. 11)."""
    figure, axes = style.panels(4 * len(tests), columns=4, height=1.9)
    first, centres = len(trends.basis), trends.centres
    for row, (name, versions) in enumerate(tests.items()):
        worst = first + np.argsort(-versions[0][2][first:])
        for ax, k in zip(axes[4 * row : 4 * row + 4], worst, strict=False):
            for (density, error, _), (label, colour, marker) in zip(
                versions, VERSIONS, strict=True
            ):
                ax.fill_between(
                    centres[k],
                    density[k] - error[k],
                    density[k] + error[k],
                    color=colour,
                    alpha=0.25,
                    lw=0,
                )
                ax.plot(centres[k], density[k], marker, color=colour, label=label)
            ax.axhline(1, color=style.GREY, lw=0.5)
            reduced = " → ".join(f"{chi2[k] / (BINS - 1):.1f}" for _, _, chi2 in versions)
            ax.set(xlabel=trends.names[k], title=rf"$\chi^2_\mathrm{{null}}$/dof {reduced}")
        axes[4 * row].set_ylabel(name)
    style.shared_legend(figure, axes[0])
    return figure


def cross_correlations(results: Mapping[str, Sequence[tuple[np.ndarray, np.ndarray]]]) -> Figure:
    """Each sample's correlation with every component, in units of its error."""
    figure, axes = style.panels(len(results), height=2.3, sharey=True)
    theta = np.sqrt(CROSS_EDGES[1:] * CROSS_EDGES[:-1])
    for ax, (name, versions) in zip(axes, results.items(), strict=True):
        for k, ((value, error), (label, colour, marker)) in enumerate(
            zip(versions, VERSIONS, strict=True)
        ):
            x = np.broadcast_to(theta * 1.08**k, value.shape)
            ax.plot(x.ravel(), (value / error).ravel(), marker, color=colour, label=label)
        ax.axhspan(-2, 2, color="#eeeeee")
        ax.set(title=name, ylabel=r"$\langle\delta\,S_\perp\rangle\,/\,\sigma$")
    style.angle_axis(axes)
    style.shared_legend(figure, axes[0])
    return figure
