"""Figures of the red-sequence selection, numbered as in V20."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
from astropy.table import Table
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy import stats
from scipy.ndimage import gaussian_filter

from wtheta.plots import style
from wtheta.redsequence.chain import star_colours
from wtheta.redsequence.colours import is_magnitude
from wtheta.redsequence.distributions import RedshiftBin
from wtheta.sky.redshifts import Redshifts

POINTS = 5000
COLOUR_PLANE = [(-0.2, 3.2), (-0.5, 5.5)]
Z_RED = r"$z_\mathrm{red}$"


def colours_and_redshift(members: Table, field: Table, bands: Sequence[str]) -> Figure:
    """Fig. 1."""
    figure, axes = style.panels(len(bands) - 1, columns=4)
    ours, theirs = (
        -np.diff(np.where(is_magnitude(t["mag"]), t["mag"], np.nan)) for t in (members, field)
    )
    for k, (ax, names) in enumerate(zip(axes, pairwise(bands), strict=True)):
        limits = np.nanpercentile(ours[:, k], [1, 99]) + np.array([-0.15, 0.15])
        extent = [(members["z_red"].min(), members["z_red"].max()), limits]
        ax.hist2d(
            members["z_red"],
            np.nan_to_num(ours[:, k], nan=99),
            bins=60,
            range=extent,
            cmin=1,
            rasterized=True,
        )
        ax.plot(field["z_red"], theirs[:, k], "*", color=style.RED, ms=2.5, mew=0)
        ax.set(xlabel=Z_RED, ylabel="${} - {}$".format(*names))
    return figure


def sersic_indices(red: np.ndarray, everything: np.ndarray) -> Figure:
    """Fig. 2."""
    figure, (ax,) = style.panels(1)
    for values, label, line in ((red, "red sequence", "-"), (everything, "all galaxies", "--")):
        ax.hist(values, bins=24, range=(0, 8), density=True, histtype="step", label=label, ls=line)
    ax.set(xlabel="Sérsic index", ylabel="probability density")
    ax.legend()
    return figure


def stars_and_galaxies(
    members: Mapping[str, Table], stars: np.ndarray, line: Sequence[float]
) -> Figure:
    """Fig. 3, with the boundary of Fig. 4."""
    figure, axes = style.panels(len(members), height=3.8, sharey=True)
    top = max(table["z_red"].max() for table in members.values())
    for ax, (name, table) in zip(axes, members.items(), strict=True):
        shown = table[:: max(1, len(table) // POINTS)]
        x, y = star_colours(shown).T
        dots = ax.scatter(x, y, s=2, c=shown["z_red"], vmin=0.1, vmax=top, rasterized=True)
        stellar = star_colours(table[table["stellar"]][:POINTS]).T
        ax.plot(
            *stellar,
            "o",
            mfc="none",
            mew=0.5,
            color=style.RED,
            label="removed as stars",
            rasterized=True,
        )
        _contours(ax, stars)
        ax.axline((0, line[0]), slope=line[1], color=style.PURPLE, ls="--", label="SVM boundary")
        ax.set(
            xlim=COLOUR_PLANE[0],
            ylim=COLOUR_PLANE[1],
            xlabel="$r - Z$",
            ylabel="$r - K_s$",
            title=name,
        )
    figure.colorbar(dots, ax=axes, label=Z_RED)
    axes[0].legend(loc="upper left")
    return figure


def _contours(ax: Axes, colours: np.ndarray) -> None:
    """Around 68% and 95% of the points."""
    first, second = np.nan_to_num(colours, nan=99).T
    counts, x, y = np.histogram2d(first, second, bins=100, range=COLOUR_PLANE)
    density = gaussian_filter(counts, 1)
    ranked = np.sort(density.ravel())
    levels = ranked[np.searchsorted(np.cumsum(ranked) / ranked.sum(), [0.05, 0.32])]
    ax.contour(
        (x[1:] + x[:-1]) / 2,
        (y[1:] + y[:-1]) / 2,
        density.T,
        levels,
        colors=style.BLUE,
        linewidths=0.8,
    )


def slices(table: Table) -> Figure:
    """Purity (Fig. 4), comoving density and χ²_max against redshift."""
    figure, axes = style.panels(3)
    for name, marker in zip(dict.fromkeys(table["sample"]), style.MARKERS, strict=False):
        rows = table[table["sample"] == name]
        z, fmt = (rows["z_min"] + rows["z_max"]) / 2, f"{marker}-"
        axes[0].plot(z, rows["purity"], fmt, label=name)
        axes[1].errorbar(
            z, rows["density"] / rows["target"], rows["density_err"] / rows["target"], fmt=fmt
        )
        axes[2].plot(z, rows["chi2_max"], fmt)
    axes[1].axhspan(0.9, 1.1, color="#eeeeee")
    for ax, label in zip(
        axes, ("purity", "comoving density / target", r"$\chi^2_\mathrm{max}$"), strict=True
    ):
        ax.set(xlabel=Z_RED, ylabel=label)
    style.shared_legend(figure, axes[0])
    return figure


def redshift_comparison(spectra: Mapping[str, Table]) -> Figure:
    """Fig. 5."""
    figure, axes = style.panels(len(spectra), height=4)
    for ax, (name, table) in zip(axes, spectra.items(), strict=True):
        image = ax.hist2d(
            table["z_spec"],
            table["z_red"],
            bins=100,
            range=[(0, 1)] * 2,
            norm="log",
            rasterized=True,
        )[3]
        ax.axline((0, 0), slope=1, color=style.GREY, lw=0.5)
        ax.set(xlabel=r"$z_\mathrm{spec}$", ylabel=Z_RED, title=name, aspect="equal")
        figure.colorbar(image, label="galaxies", shrink=0.8)
    return figure


def scaled_residuals(residuals: Sequence[np.ndarray], fits: Table) -> Figure:
    """Fig. 6, for every bin."""
    figure, axes = style.panels(len(fits), height=2.3, sharey=True)
    x = np.linspace(-6, 6, 200)
    for ax, values, fit in zip(axes, residuals, fits, strict=True):
        ax.hist(
            values,
            bins=40,
            range=(-6, 6),
            density=True,
            color=style.ORANGE,
            alpha=0.6,
            label="held-out spectra",
        )
        ax.plot(
            x, stats.t.pdf(x, fit["nu"], fit["mu"], fit["s"]), color=style.BLUE, label="Student t"
        )
        ax.plot(
            x,
            stats.norm.pdf(x, fit["gauss_mu"], fit["gauss_s"]),
            "--",
            color=style.RED,
            label="Gaussian",
        )
        ax.set(
            yscale="log",
            ylim=(1e-4, 1),
            title=fit["bin"],
            xlabel=r"$(z_\mathrm{spec} - z_\mathrm{red})/\sigma_z$",
        )
    style.shared_legend(figure, axes[0])
    return figure


def redshift_distributions(
    bins: Sequence[RedshiftBin], distributions: Sequence[Redshifts]
) -> Figure:
    """Fig. 7, with a panel for each sample."""
    names = list(dict.fromkeys(b.sample for b in bins))
    figure, axes = style.panels(len(names))
    for z_bin, nz in zip(bins, distributions, strict=True):
        ax = axes[names.index(z_bin.sample)]
        (line,) = ax.plot(nz.z, nz.n)
        ax.axvspan(z_bin.z_min, z_bin.z_max, color=line.get_color(), alpha=0.12, lw=0)
        ax.set(xlabel="$z$", ylabel="$n(z)$", title=z_bin.sample, xlim=(0, 1))
    return figure
