"""The selection of the red samples, and their redshifts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from astropy.table import Table
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy import stats
from scipy.ndimage import gaussian_filter

from wtheta.kids import published
from wtheta.redsequence.bands import Bands
from wtheta.redsequence.chain import stacked
from wtheta.redsequence.colours import is_magnitude
from wtheta.redsequence.distributions import RedshiftBin, scaled_residuals
from wtheta.redsequence.purity import depth_check
from wtheta.redsequence.spectra import match
from wtheta.report import style
from wtheta.report.section import Columns, Listing, Picture, Section, listing
from wtheta.sky.redshifts import Redshifts
from wtheta.verdict import Check

POINTS = 5000
COLOUR_PLANE = [(-0.2, 3.2), (-0.5, 5.5)]
TRUTH = {
    "true_scatter": "Scatter in z / (1 + z)",
    "true_bias": "Mean offset in z",
    "nz_mean": "Mean z, estimated",
    "true_mean": "Mean z, true",
    "sigma_dz": "Prior on δz",
    "true_purity": "Purity",
}
Z_RED = r"$z_\mathrm{red}$"


@dataclass(frozen=True, eq=False)
class RedResults:
    """What the red-sequence rules wrote. The first three are by sample."""

    members: Mapping[str, Table]
    spectra: Mapping[str, Table]
    masses: Mapping[str, Table]
    surveys: Table
    slices: Table
    summary: Table
    biases: Table
    bins: Sequence[RedshiftBin]
    nz: Sequence[Redshifts]
    stars: np.ndarray
    line: Sequence[float]
    survey: Bands
    bands: Sequence[str]
    """Of the template."""
    fields: Sequence[str]
    """The spectroscopic surveys that are calibration fields."""
    morphology: Table | None
    kids: bool
    """Whether the survey is KiDS or modelled on it, so that the paper's values belong beside it."""


def red_sequence_section(results: RedResults) -> Section:
    summary, off = results.summary, np.abs(results.slices["density"] / results.slices["target"] - 1)
    counts = ", ".join(f"{np.sum(~t['stellar']):,} {name}" for name, t in results.members.items())
    finding = Check(
        f"Red-sequence galaxies: {counts}. Held-out spectra give a scatter of "
        f"{summary['scatter'].min():.3f} to {summary['scatter'].max():.3f} in (1 + z), and the "
        f"comoving density is within {off.max():.0%} of its target."
    )
    return Section(
        "Red-sequence samples", [finding], list(_tables(results)), list(_pictures(results))
    )


def _beside_paper(
    caption: str, ours: Table, paper: Table | None, keys: list[str], columns: Columns
) -> Listing:
    """Our values, each followed by any that the `paper` has, in brackets."""
    columns = {key: (key.capitalize(), "") for key in keys} | dict(columns)
    caption += " The paper's values, for the real KiDS, are in brackets." * (paper is not None)
    result = listing(caption, ours, columns)
    theirs = {tuple(str(row[k]) for k in keys): row for row in paper or ()}
    rows = [
        [
            f"{cell} ({other[name]:{spec}})" if other and spec and name in other.colnames else cell
            for cell, (name, (_, spec)) in zip(row, columns.items(), strict=True)
        ]
        for row in result.rows
        for other in [theirs.get(tuple(row[: len(keys)]))]
    ]
    return result._replace(rows=rows)


def _tables(r: RedResults) -> Iterator[Listing]:
    def beside(
        caption: str, ours: Table, paper: Table, keys: list[str], columns: Columns
    ) -> Listing:
        return _beside_paper(caption, ours, paper if r.kids else None, keys, columns)

    columns = {"objects": ("Matches", ","), "unique": ("Unique", ",")} | {
        f"{x}_{p}": (f"{name}, {p}%", spec)
        for x, name, spec in (("z", "z", ".2f"), ("m", "Magnitude", ".1f"))
        for p in (16, 50, 84)
    }
    caption = "Spectra that match a bright enough object (Vakili et al. 2020, Table 1)."
    yield beside(caption, r.surveys, published.SPECTRA, ["survey"], columns)
    columns = {
        "objects": ("Galaxies", ","),
        "z_mean": ("Mean z", ".3f"),
        "scatter": ("Scatter in z / (1 + z)", ".3f"),
    } | {
        f"m_{kind}_{level}": (f"Magnitude of {name}, {share}", ".2f")
        for kind, name in (("phot", "all"), ("spec", "spectra"))
        for level, share in (("84", "84%"), ("9985", "99.85%"))
    }
    yield beside("Redshift bins (Table 2).", r.summary, published.BINS, ["bin"], columns)
    columns = {"count": ("Spectra", ","), "bias": ("Offset", ".4f"), "bias_err": ("±", ".4f")}
    caption = "The mean offset of photometric from spectroscopic redshifts, by survey (Table 3)."
    yield beside(caption, r.biases, published.BIASES, ["bin", "survey"], columns)
    columns = {
        "nu": ("Student's ν", ".1f"),
        "mu": ("Centre", ".3f"),
        "s": ("Width", ".3f"),
        "gauss_s": ("Gaussian width", ".3f"),
        "sigma_dz": ("Prior on δz", ".4f"),
    }
    caption = "Fits to the redshifts' residuals over their errors (Table 4)."
    yield beside(caption, r.summary, published.BINS, ["bin"], columns)
    if "true_mean" in r.summary.colnames:
        columns = {"bin": ("Bin", "")} | {name: (text, ".4f") for name, text in TRUTH.items()}
        yield listing("Redshifts against the truth of the synthetic survey.", r.summary, columns)
    medians = Table(
        [
            {"sample": n, **{c: np.nanmedian(t[c][~r.members[n]["stellar"]]) for c in t.colnames}}
            for n, t in r.masses.items()
        ]
    )
    if r.masses:
        magnitude = f"Absolute {r.survey.reference} magnitude"
        columns = {"log_mass": ("log₁₀ of stellar mass / M☉", ".2f"), "abs_mag": (magnitude, ".1f")}
        yield beside("Medians, by kcorrect.", medians, published.MASSES, ["sample"], columns)
    depths = {
        name: depth_check(t["gaap"], t["limit"], r.survey.names) for name, t in r.members.items()
    }
    rows = [[name, *(f"{row['shallow']:.0%}" for row in table)] for name, table in depths.items()]
    yield Listing(
        "The share below a signal-to-noise of 3. Above 5%, a band's depth bounds the sample.",
        ["Sample", *r.survey.names],
        rows,
    )


def _pictures(r: RedResults) -> Iterator[Picture]:
    def picture(name: str, number: str, text: str, figure: Figure) -> Picture:
        return Picture(name, f"{text} (Vakili et al. 2020, {number}).", figure)

    last = list(r.members)[-1]
    field = {name: t[np.isin(t["survey"], r.fields)] for name, t in r.spectra.items()}
    bands = [band for band in r.survey.names if band in r.bands]
    text = f"Colours of the {last} sample. Stars mark galaxies of any calibration field"
    yield picture(
        "colours", "Fig. 1", text, colours_and_redshift(r.members[last], field[last], bands)
    )
    if r.morphology:
        red, shapes = stacked(r.spectra.values()), r.morphology
        rows = match(red["ra"].data, red["dec"].data, shapes["ra"].data, shapes["dec"].data)[1]
        text = f"Sérsic indices of {len(rows)} selected galaxies"
        yield picture(
            "sersic", "Fig. 2", text, sersic_indices(shapes["sersic"][rows], shapes["sersic"])
        )
    text = "Selected objects, and contours of confident stars. The line divides them"
    if r.survey.star_bands:
        figure = stars_and_galaxies(r.members, r.stars, r.line, r.survey)
        yield picture("stars", "Figs. 3 and 4", text, figure)
    text = (
        "The share on the galaxies' side of that line; the density over its target; "
        "and the cut that sets it"
    )
    yield picture("slices", "Fig. 4", text, redshift_slices(r.slices))
    judges = {name: t[t["held_out"]] for name, t in r.spectra.items()}
    text = "Redshifts of spectra that no fit has seen"
    yield picture("redshifts", "Fig. 5", text, redshift_comparison(judges))
    residuals = [scaled_residuals(b.of(judges[b.sample])) for b in r.bins]
    text = "Their scaled residuals, and two fits to them"
    yield picture("residuals", "Fig. 6", text, residual_histograms(residuals, r.summary))
    text = "Each bin's n(z), over the range of z_red that defines it"
    yield picture("nz", "Fig. 7", text, redshift_distributions(r.bins, r.nz))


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
    members: Mapping[str, Table], stars: np.ndarray, line: Sequence[float], bands: Bands
) -> Figure:
    """Fig. 3, with the boundary of Fig. 4."""
    figure, axes = style.panels(len(members), height=3.8, sharey=True)
    top = max(table["z_red"].max() for table in members.values())
    for ax, (name, table) in zip(axes, members.items(), strict=True):
        shown = table[:: max(1, len(table) // POINTS)]
        x, y = bands.star_colours(shown).T
        dots = ax.scatter(x, y, s=2, c=shown["z_red"], vmin=0.1, vmax=top, rasterized=True)
        stellar = bands.star_colours(table[table["stellar"]][:POINTS]).T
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
            xlabel="{} − {}".format(*bands.star_bands[:2]),
            ylabel="{} − {}".format(*bands.star_bands[::2]),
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


def redshift_slices(table: Table) -> Figure:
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


def residual_histograms(residuals: Sequence[np.ndarray], fits: Table) -> Figure:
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
            ylabel="probability density",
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
