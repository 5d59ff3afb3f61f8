"""One look for every figure, in colours that colour-blind readers can tell apart."""

from collections.abc import Iterable
from itertools import cycle
from typing import Any

import matplotlib as mpl
import numpy as np
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, LogLocator, NullFormatter

# The palette of Okabe & Ito (2008).
BLUE, RED, GREEN, ORANGE, PURPLE, SKY = (
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#E69F00",
    "#CC79A7",
    "#56B4E9",
)
GREY = "#777777"
COLOURS = (BLUE, RED, GREEN, ORANGE, PURPLE, SKY)
BAND = "#e4e4e4"
MARKERS = "os^Dv<"
WIDTH = 10
CURVES: dict[str, dict[str, Any]] = {
    "calibrated": {"color": BLUE, "marker": "o"},
    "corrected": {"color": RED, "marker": "s"},
    "uncorrected": {"color": GREY, "marker": "^"},
}
"""The stages of a measurement have these names and looks in every figure."""

mpl.rcParams.update(
    {
        "axes.prop_cycle": cycler(color=COLOURS),
        "axes.titlesize": 10,
        "font.size": 9,
        "legend.frameon": False,
        "legend.fontsize": 8,
        "lines.markersize": 3,
        "lines.linewidth": 1.2,
        "pdf.fonttype": 42,
        "savefig.dpi": 130,
    }
)


def panels(
    count: int, columns: int = 3, height: float = 2.6, **options: Any
) -> tuple[Figure, list[Axes]]:
    """A grid with `count` panels, each `height` inches tall."""
    columns = min(columns, count)
    rows = -(-count // columns)
    figure = Figure((WIDTH if columns > 1 else WIDTH * 0.6, height * rows), layout="constrained")
    axes = list(np.ravel(figure.subplots(rows, columns, squeeze=False, **options)))
    for spare in axes[count:]:
        spare.remove()
    return figure, axes[:count]


def angle_axis(axes: Iterable[Axes]) -> None:
    for ax in axes:
        ax.set(xscale="log", xlabel=r"$\theta$ [arcmin]")
        low, high = ax.get_xlim()
        ax.xaxis.set_major_locator(LogLocator(subs=(1, 3) if high > 20 * low else (1, 2, 5)))
        ax.xaxis.set_major_formatter(FormatStrFormatter("%g"))
        ax.xaxis.set_minor_formatter(NullFormatter())


def numbered(k: int) -> dict[str, Any]:
    """The look of one of several samples."""
    return {"color": COLOURS[k % len(COLOURS)], "marker": MARKERS[(k + k // 6) % len(MARKERS)]}


def looks(names: Iterable[str]) -> dict[str, dict[str, Any]]:
    """Those of `CURVES`, and others for any other names."""
    spare = ({"color": c, "marker": m} for c, m in zip(cycle(COLOURS[2:]), cycle(MARKERS[3:])))
    return {name: CURVES.get(name) or next(spare) for name in names}


def plain(text: str) -> str:
    """A user's text, which matplotlib must take neither for mathematics nor for a hidden label."""
    return " " * text.startswith("_") + text.replace("$", r"\$")


def stacked(label: str) -> str:
    """The same, with any unit on a line of its own."""
    return plain(label).replace(" [", "\n[", 1)


def shared_legend(figure: Figure, ax: Axes, columns: int = 5) -> None:
    """The legend of one panel, above them all."""
    handles, labels = ax.get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside upper center", ncols=min(len(labels), columns))
