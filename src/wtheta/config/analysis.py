"""Settings that say what to do with the survey."""

from typing import Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from wtheta.config.base import Name, Section


class Setup(Section):
    tracers: list[Name] | None = Field(None, min_length=1)
    """The tracers to use. By default all."""
    clusters: int | None = Field(None, ge=1, le=5000)
    """Hierarchical clusters on the SOM. By default one for each deg², from 30 to 2000."""
    size: int = Field(100, ge=2, le=150)
    """Cells along each side of the SOM."""
    training: Literal["batch", "online"] = "batch"
    """`batch`, or `online` by MiniSom as in the paper, which is far slower."""
    areas: Literal["maps", "occupied"] = "maps"
    """A cluster's sky: the pixels with its conditions (`maps`), or the cells that its galaxies
    occupy (`occupied`, the paper's recipe)."""
    cell: float = Field(2.8, ge=0.8, le=60)
    """For `occupied`: the cell size in arcmin. The nearest HEALPix size is used."""
    smoothing: float = Field(0.1, ge=0)
    """For `occupied`: the Gaussian width, in arcmin, by which empty cells are filled."""


_A = ["MU_THRESHOLD", "psf_ell", "psf_fwhm"]
_B = [*_A, "MAG_LIM_r"]
_C = [*_B, "gaia_nstar", "EXTINCTION_r"]
_ARTIFICIAL = ["A1", "A2", "A3", "B1", "B2", "B3", "C1", "C2"]

PAPER_SETUPS = {
    "T1mock": Setup(tracers=_ARTIFICIAL, clusters=100, areas="occupied", cell=5, smoothing=0),
    "800Ares2": Setup(tracers=_A, clusters=800, areas="occupied", cell=2, smoothing=0),
    **{
        f"{clusters}{letter}": Setup(tracers=tracers, clusters=clusters, areas="occupied")
        for letter, tracers in zip("ABC", (_A, _B, _C), strict=True)
        for clusters in (100, 800)
    },
}
"""Table 2 of Johnston et al. (2021)."""


class Measure(Section):
    theta: tuple[PositiveFloat, PositiveFloat] = (3, 300)
    """The smallest and largest angle, in arcmin."""
    bins: int = Field(30, ge=1, le=500)
    """Logarithmic bins between them."""
    patches: int = Field(31, ge=2, le=1000)
    """Jackknife patches."""
    jackknife: Literal["match", "delete_one"] = "match"
    """How pairs between patches count: `match` (Mohammad & Percival 2022), or the papers' plain
    `delete_one`."""
    accuracy: PositiveFloat = 0.1
    """With a mask: the numerical error allowed in any bin, as a share of its jackknife error."""
    counter: Literal["exact", "treecorr"] = "exact"
    """With random points: our `exact` counter, or `treecorr`. Both count every pair exactly."""

    @model_validator(mode="after")
    def _increasing(self) -> Self:
        if self.theta[0] >= self.theta[1]:
            raise ValueError("give the smaller angle of `theta` first.")
        return self
