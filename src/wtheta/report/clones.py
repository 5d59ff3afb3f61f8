"""What a cut on the master catalogue of clones gives."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from wtheta.plots.clones import Points, strips
from wtheta.report.section import Picture, Section
from wtheta.sky.maps import Footprint
from wtheta.sky.pixels import sky_angles

LENGTH = 33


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


def clones_section(strip: Strip, split: str | None, *tables: Mapping[str, np.ndarray]) -> Section:
    """From the `ra`, `z` and `split` of the galaxies and then the clones in a strip."""

    def points(table: Mapping[str, np.ndarray], side: bool) -> Points:
        rows = (table["split"] == side) & np.isfinite(table["z"])
        return (table["ra"][rows] - strip.ra) % 360, table["z"][rows]

    sides = {"the rest": False, split: True} if split else {"all": True}
    groups = {
        name.replace("$", ""): (points(tables[0], s), points(tables[1], s))
        for name, s in sides.items()
    }
    caption = (
        f"Density by RA and redshift at {strip.dec}° < Dec < {strip.dec + 1}° (Johnston "
        "et al. 2021, "
        "Fig. 10). Clones cut like the galaxies follow their n(z), and the faint columns where "
        "conditions were poor, but not their clumps."
    )
    return Section(
        "Clones", pictures=[Picture("strip", caption, strips(groups, strip.areas, strip.ra))]
    )
