"""The settings of organised randoms."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from wtheta.selection.som import Training


@dataclass(frozen=True, eq=False)
class Recipe:
    """The choices that make one set-up, as in a row of J21's Table 2."""

    tracers: Sequence[str]
    clusters: int | None = None
    """By default 500. If they are counted, one for each deg² of the footprint, from 30 to 2000."""
    size: int | None = None
    """Cells along each side of the SOM. By default 32, or 100 if its clusters are counted."""
    training: Training = "batch"
    areas: Literal["maps", "occupied"] = "maps"
    """`occupied` is J21's way to find a cluster's area, with `cell` and `smoothing` in arcmin."""
    cell: float = 2.8
    smoothing: float = 0.1
    apply: Literal["randoms", "weights"] = "randoms"
    densities: Literal["fitted", "counted"] = "fitted"
    """`counted` is J21's way to find a cluster's density, and the only one for `occupied` areas."""

    @property
    def counted(self) -> bool:
        return self.densities == "counted" or self.areas == "occupied"
