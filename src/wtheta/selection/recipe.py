"""The settings of organised randoms, whether their densities are fitted or counted."""

from dataclasses import dataclass
from typing import Annotated, Literal

from annotated_types import Ge, Interval

from wtheta.selection.methods import BaseRecipe
from wtheta.selection.som import Training


@dataclass(frozen=True, eq=False)
class Recipe(BaseRecipe):
    """The choices that make one set-up, as in a row of J21's Table 2."""

    clusters: Annotated[int, Interval(ge=1, le=5000)] | None = None
    """Hierarchical clusters. If `fitted`, 500 by default and 1500 at most. If `counted`, by default
    one for each deg², from 30 to 2000."""
    size: Annotated[int, Interval(ge=2, le=150)] | None = None
    """Cells along each side of the map. By default 32, or 100 if `counted`."""
    training: Training = "batch"
    """`batch`, or `online` by MiniSom as in the paper, which is far slower."""
    areas: Literal["maps", "occupied"] = "maps"
    """A cluster's sky is the pixels with its conditions (`maps`), or the cells that its galaxies
    occupy (`occupied`, the paper's recipe)."""
    cell: Annotated[float, Interval(ge=0.8, le=60)] = 2.8
    """For `occupied`: the cell size in arcmin. The nearest HEALPix size is used."""
    smoothing: Annotated[float, Ge(0)] = 0.1
    """For `occupied`: the Gaussian width, in arcmin, by which empty cells are filled."""
    densities: Literal["fitted", "counted"] = "fitted"
    """`fitted` chooses the tracers and follows them as far as the data support. `counted`, the
    paper's recipe, gives each cluster of all the tracers its own density; `occupied` implies it."""

    @property
    def counted(self) -> bool:
        return self.densities == "counted" or self.areas == "occupied"
