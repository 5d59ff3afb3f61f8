"""Ways to estimate the selection, and those that are built in."""

from functools import partial
from typing import Any, Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from wtheta.config.base import Name, Nside, Section

_ONLY = {
    "som": {"densities", "clusters", "size", "training", "areas", "cell", "smoothing"},
    "ridge": {"nside", "penalty"},
}


class Setup(Section):
    method: Literal["som", "ridge"] = "som"
    """`som`, for organised randoms (Johnston et al. 2021), or `ridge` (Vakili et al. 2020)."""
    tracers: list[Name] | None = Field(None, min_length=1)
    """The tracers to offer. By default all; for `ridge` on KiDS, the paper's."""
    apply: Literal["randoms", "weights"] | None = None
    """Use the selection as organised `randoms` (the default for `som`), or its inverse as galaxy
    `weights` (for `ridge`)."""
    densities: Literal["fitted", "counted"] = "fitted"
    """som: `fitted` chooses the tracers and follows them as far as the data support. `counted`, the
    paper's recipe, gives each cluster of all the tracers its own density; `occupied` implies it."""
    clusters: int | None = Field(None, ge=1, le=5000)
    """som: hierarchical clusters. If `fitted`, 500 by default and 1500 at most. If `counted`, by
    default one for each deg², from 30 to 2000."""
    size: int | None = Field(None, ge=2, le=150)
    """som: cells along each side of the map. By default 32, or 100 if `counted`."""
    training: Literal["batch", "online"] = "batch"
    """som: `batch`, or `online` by MiniSom as in the paper, which is far slower."""
    areas: Literal["maps", "occupied"] = "maps"
    """som: a cluster's sky is the pixels with its conditions (`maps`), or the cells that its
    galaxies occupy (`occupied`, the paper's recipe)."""
    cell: float = Field(2.8, ge=0.8, le=60)
    """som, `occupied`: the cell size in arcmin. The nearest HEALPix size is used."""
    smoothing: float = Field(0.1, ge=0)
    """som, `occupied`: the Gaussian width, in arcmin, by which empty cells are filled."""
    nside: Nside = 256
    """ridge: the resolution of the regression."""
    penalty: PositiveFloat | None = None
    """ridge: λ. By default it is cross-validated on blocks of sky."""

    @model_validator(mode="after")
    def _own_settings(self) -> Self:
        other = "ridge" if self.method == "som" else "som"
        for key in sorted(_ONLY[other]):
            if getattr(self, key) != type(self).model_fields[key].default:
                raise ValueError(f"`{key}` is for `method: {other}`. Set that, or leave it out.")
        return self

    @property
    def fitted(self) -> bool:
        """Whether it is the default's kind of correction."""
        return (self.method, self.densities, self.areas) == ("som", "fitted", "maps")

    def recipe(self) -> dict[str, Any]:
        """The settings that matter to its method."""
        other = _ONLY["ridge" if self.method == "som" else "som"]
        apply = self.apply or ("randoms" if self.method == "som" else "weights")
        return self.model_dump(exclude=other) | {"apply": apply}


SET_A = ["MU_THRESHOLD", "psf_ell", "psf_fwhm"]
SET_B = [*SET_A, "MAG_LIM_r"]
SET_C = [*SET_B, "gaia_nstar", "EXTINCTION_r"]
_ARTIFICIAL = ["A1", "A2", "A3", "B1", "B2", "B3", "C1", "C2"]
_j21 = partial(Setup, densities="counted", areas="occupied")

BUILT_IN = {
    "som": Setup(),
    "ridge": Setup(method="ridge"),
    # Table 2 of Johnston et al. (2021).
    **{
        f"{clusters}{letter}": _j21(tracers=tracers, clusters=clusters)
        for letter, tracers in zip("ABC", (SET_A, SET_B, SET_C), strict=True)
        for clusters in (100, 800)
    },
    "800Ares2": _j21(tracers=SET_A, clusters=800, cell=2, smoothing=0),
    "T1mock": _j21(tracers=_ARTIFICIAL, clusters=100, cell=5, smoothing=0),
}
