"""The null tests on the data."""

from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np
from astropy.table import Row, Table, vstack
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wtheta.checks.null_tests import check_null_tests
from wtheta.report import style
from wtheta.report.section import Listing, Picture, Section, listing, titled

SHOWN = 4
"""Maps for each sample: those that did not pass, and then those that matter most."""
VERSIONS = {"before": "uncorrected", "after": "corrected"}
BAND = "The band is the ±1σ scatter of mocks without systematics."
USES = {"tracer": "offered", "checked": "only checked", "position": "position"}


def null_tests_section(analysis: str, table: Table, samples: Sequence[str]) -> Section:
    """From the table of `null_tests`, which may be empty."""
    section = Section(titled("Null tests", analysis), list(check_null_tests(table, samples)))
    if not len(table):
        return section
    maps, apart = table[table["kind"] != "sample"], table[table["kind"] == "sample"]
    section.tables.append(_listing(vstack([_leading(maps, name) for name in samples])))
    section.pictures += _pictures(maps)
    if len(apart):
        caption = (
            "Cross-correlations between samples at different redshifts. A systematic that "
            "they share would show here, even if no map follows it. " + BAND
        )
        once = apart[[samples.index(r["sample"]) < samples.index(r["map"]) for r in apart]]
        section.pictures.append(Picture("apart", caption, separated(once)))
    return section


def _leading(maps: Table, sample: str) -> Table:
    own = maps[maps["sample"] == sample]
    failed = (own["verdict"] == "fail") | np.isin(own["scale_verdict"], ("fail", "inconclusive"))
    return own[np.argsort(~failed, kind="stable")[:SHOWN]]


def _listing(rows: Table) -> Listing:
    rows = Table(rows)
    rows["use"] = [USES[kind] for kind in rows["kind"]]
    rows["implied"] = [_change(row, "implied", ".1f") for row in rows]
    rows["chi2"] = [f"{_change(row, 'chi2', '.0f')} / {row['dof']:.0f}" for row in rows]
    columns = {
        "sample": ("Sample", ""),
        "map": ("Map", ""),
        "use": ("Use", ""),
        "implied": ("Adds to w [σ]", ""),
        "chi2": ("χ² of the trend / dof", ""),
        "p_trend_after": ("p of the trend", ".1g"),
        "p_cross_after": ("p of the cross-correlation", ".1g"),
        "verdict": ("Verdict", ""),
        "scale_verdict": ("Same slope on all scales", ""),
    }
    caption = (
        f"For each sample, up to {SHOWN} maps: any that failed, and then those that matter most. "
        "Arrows lead from before the correction to after it, and p is after it. Of so many tests, "
        "some have a small p by chance, which the verdict allows for. A sample that the correction "
        "left alone has no arrows here, and one curve below."
    )
    return listing(caption, rows, columns)


def _change(row: Row, name: str, spec: str) -> str:
    return " → ".join(format(row[f"{name}_{version}"], spec) for version in _versions(row))


def _versions(row: Row) -> list[str]:
    """Only the first, if nothing was corrected."""
    same = np.array_equal(row["cross_before"], row["cross_after"], equal_nan=True)
    return list(VERSIONS)[: 2 - same]


def _pictures(maps: Table) -> Iterator[Picture]:
    caption = (
        "Which maps matter: what each one's correlation with the galaxies would add to w(θ), over "
        "7–100′. Maps that are alike share one effect, so these do not add up."
    )
    yield Picture("ranking", caption, ranking(maps))
    caption = f"Density against the maps in the table, in tenths of the area. {BAND}"
    yield Picture("trends", caption, trends(maps))
    caption = f"The galaxies' cross-correlation with the same maps, scaled to unit variance. {BAND}"
    yield Picture("cross_correlations", caption, cross_correlations(maps))
    if len(tested := maps[maps["scale_verdict"] != "-"]):
        caption = (
            "Each map's slope on the smallest scales less that on large ones, over the error. "
            "Observing conditions give zero; a map that holds real structure does not."
        )
        yield Picture("scales", caption, scales(tested))


def _finished(last: Axes, ylabel: str = "") -> Figure:
    """The figure of a panel, with the fullest legend that any has."""
    figure = cast(Figure, last.figure)
    style.shared_legend(figure, max(figure.axes, key=lambda ax: len(ax.lines)))
    if ylabel:
        figure.supylabel(ylabel, fontsize=9)
    return figure


def _samples(table: Table) -> list[str]:
    return list(dict.fromkeys(table["sample"].tolist()))


def _by_map(table: Table) -> Iterator[tuple[Axes, Table, np.ndarray]]:
    """Each sample's axes and rows, and the height of each row."""
    samples = _samples(table)
    ranked = table[np.argsort(-table["implied_before"], kind="stable")]
    names = list(dict.fromkeys(ranked["map"].tolist()))
    _, axes = style.panels(
        len(samples), columns=6, height=1.2 + 0.16 * len(names), sharex=True, sharey=True
    )
    for ax, sample in zip(axes, samples, strict=True):
        rows = table[table["sample"] == sample]
        ax.set_yticks(-np.arange(len(names)), map(style.plain, names))
        ax.set(title=style.plain(sample), ylim=(0.5 - len(names), 0.5))
        ax.grid(axis="y", lw=0.3)
        yield ax, rows, -np.array(list(map(names.index, rows["map"])))


def ranking(maps: Table) -> Figure:
    for ax, rows, y in _by_map(maps):
        for version in _versions(rows[0]):
            label = VERSIONS[version]
            ax.plot(rows[f"implied_{version}"], y, ls="", ms=4, label=label, **style.CURVES[label])
        ax.set_xlabel(r"adds to $w$ [$\sigma$]")
    return _finished(ax)


def scales(maps: Table) -> Figure:
    for ax, rows, y in _by_map(maps):
        ax.axvspan(-2, 2, color=style.BAND, label=r"$\pm 2\sigma$")
        change = (rows["slope_small"] - rows["slope_large"]) / rows["slope_change_err"]
        ax.plot(change, y, "o", ms=4, color="black")
        ax.set_xlabel(r"change of slope [$\sigma$]")
    return _finished(ax)


def _by_sample(maps: Table) -> Iterator[tuple[Axes, Row]]:
    """A row of panels for each sample, with its leading maps."""
    rows = [row for name in _samples(maps) for row in _leading(maps, name)]
    _, axes = style.panels(len(rows), columns=len(rows) // len(_samples(maps)), height=2.1)
    return zip(axes, rows, strict=True)


def _curves(ax: Axes, x: np.ndarray, row: Row, name: str, level: float) -> None:
    """A row's `name` before and after, over the band of the mocks."""
    known = np.isfinite(x)
    x, error = x[known], row[f"{name}_err"][known]
    ax.fill_between(
        x, level - error, level + error, color=style.BAND, label=r"mocks, $\pm 1\sigma$"
    )
    for version in _versions(row):
        label = VERSIONS[version]
        ax.plot(x, row[f"{name}_{version}"][known], lw=0.6, label=label, **style.CURVES[label])


def trends(table: Table) -> Figure:
    for ax, row in _by_sample(table[table["kind"] != "sample"]):
        _curves(ax, row["values"], row, "density", 1)
        title = f"{style.plain(row['sample'])}: $\\chi^2$ {_change(row, 'chi2', '.0f')}"
        ax.set(title=title, xlabel=style.plain(row["label"]))
        ax.locator_params(axis="x", nbins=3)
    return _finished(ax, "relative density")


def cross_correlations(maps: Table) -> Figure:
    return _crosses(list(_by_sample(maps)))


def separated(rows: Table) -> Figure:
    return _crosses(list(zip(style.panels(len(rows), height=2.2)[1], rows, strict=True)))


def _crosses(panels: Sequence[tuple[Axes, Row]]) -> Figure:
    for ax, row in panels:
        _curves(ax, row["theta"], row, "cross", 0)
        ax.set_title(style.plain(f"{row['sample']} × {row['map']}"), fontsize=8)
        style.angle_axis([ax])
    return _finished(ax, r"$w(\theta)$")
