"""What a cut on the master catalogue of clones gives."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from astropy.table import Table
from matplotlib.figure import Figure

from wtheta.io.rows import measured
from wtheta.io.tables import take
from wtheta.report import style
from wtheta.report.section import Picture, Section, titled
from wtheta.sky.maps import Footprint
from wtheta.sky.pixels import sky_angles

LENGTH = 33
Points = tuple[np.ndarray, np.ndarray]
"""Degrees of RA from the start of the strip, and redshift."""


@dataclass(frozen=True, eq=False)
class Strip:
    """The best covered stretch of sky that is 1° high and `LENGTH` degrees of RA long."""

    ra: int
    dec: int
    areas: np.ndarray

    @classmethod
    def of(cls, footprint: Footprint) -> Self:
        grid = footprint.resampled(min(max(footprint.nside, 512), 2048))
        area = np.histogram2d(
            *sky_angles(grid.xyz), (np.arange(361), np.arange(-90, 91)), weights=grid.values
        )[0]
        totals = sum(np.roll(area, -k, axis=0) for k in range(LENGTH)) * (area > 0)
        ra, dec = np.unravel_index(np.argmax(totals), area.shape)
        return cls(int(ra), int(dec) - 90, np.trim_zeros(np.roll(area[:, dec], -ra)[:LENGTH], "b"))

    def holds(self, ra: np.ndarray, dec: np.ndarray) -> np.ndarray:
        return (dec >= self.dec) & (dec < self.dec + 1) & ((ra - self.ra) % 360 < len(self.areas))


def clones_section(
    analysis: str,
    footprint: Footprint,
    source: Table,
    *tables: Table,
    sample: str,
    redshift: str,
    split: str | None,
) -> Section:
    """From the tables of some galaxies and their clones, whose `input_row` is in `source`."""
    strip, z = Strip.of(footprint), measured(source, redshift)
    passes = measured(source, split) > 0 if split else np.ones(len(z), bool)

    def points(table: Table, side: bool) -> Points:
        rows = np.flatnonzero(strip.holds(table["RA"].data, table["DEC"].data))
        if "sample" in table.colnames and table["sample"].dtype.kind in "SU":
            rows = rows[take(table, "sample", rows) == sample]
        parent = take(table, "input_row", rows)
        kept = (passes[parent] == side) & np.isfinite(z[parent])
        return (take(table, "RA", rows[kept]) - strip.ra) % 360, z[parent[kept]]

    sides = {"the rest": False, split: True} if split else {"all": True}
    groups = {
        name.replace("$", ""): (points(tables[0], s), points(tables[1], s))
        for name, s in sides.items()
    }
    caption = (
        f"Density by RA and redshift at {strip.dec}° < Dec < {strip.dec + 1}° (Johnston "
        "et al. 2021, "
        "Fig. 10). Clones have their parents' redshifts, and positions that follow only the "
        "observing conditions."
    )
    return Section(
        titled("Clones", analysis),
        pictures=[Picture("strip", caption, strips(groups, strip.areas, strip.ra))],
    )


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
    figure.colorbar(image, ax=axes, label="density contrast")
    return figure
