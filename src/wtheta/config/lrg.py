"""Settings of the red-sequence analysis."""

from itertools import pairwise
from typing import Any, Literal

from pydantic import Field, PositiveFloat, field_validator, model_validator

from wtheta.config.analysis import Analysis
from wtheta.config.base import Name, Section, merged
from wtheta.config.inputs import Positions

Band = Literal["u", "g", "r", "i", "Z", "Y", "J", "H", "Ks"]

PAPER: dict[str, Any] = {
    "compare": ["ridge"],
    "measure": {"theta": (10, 100), "bins": 15},
    "cosmology": {"omega_m": 0.25, "omega_b": 0.044, "h": 0.7, "sigma8": 0.8, "n_s": 0.95},
    "mocks": {"bias": 1.8},
    "validation": {"biases": ["ridge"]},
}
"""Where Vakili et al. (2020) differ from the defaults of the bright analysis."""


class Spectra(Positions):
    shorthand = "table"

    table: str
    """Positions and redshifts. A plain string stands for this."""
    redshift: str = "Z"
    """The column of redshifts."""
    cut: str | None = None
    """A condition on quality, such as `NQ >= 3`."""
    heliocentric: bool = False
    """Whether the redshifts must be brought to the CMB frame."""
    photometry: str | None = None
    """For a calibration field outside the tiles: its own catalogue, with the tiles' columns."""


class Morphology(Positions):
    table: str
    """Positions and Sérsic indices."""
    column: str = "SERSIC_N_GIM2D"
    """The column of the index."""


class RedSample(Section):
    l_min: PositiveFloat
    """The least L / L_pivot."""
    density: PositiveFloat
    """Galaxies per (Mpc/h)³."""
    edges: list[PositiveFloat] = Field(min_length=2)
    """Of its redshift bins, which are named like `dense_0.15_0.3`."""

    @field_validator("edges")
    @classmethod
    def _increasing(cls, edges: list[float]) -> list[float]:
        if any(low >= high for low, high in pairwise(edges)):
            raise ValueError("give the edges in increasing order.")
        return edges


class Lrg(Analysis):
    spectra: dict[Name, Spectra] = Field(min_length=1)
    """Spectroscopic surveys, by name. Of repeated objects, the earlier survey's is kept."""
    held_out: float = Field(0.3, gt=0, lt=1)
    """The share of spectra that only judge the redshifts and give the n(z)."""
    bands: list[Band] = Field(["u", "g", "r", "i", "Z"], min_length=2)
    """Of the template."""
    z_range: tuple[PositiveFloat, PositiveFloat] = (0.05, 0.9)
    """Of the template."""
    alpha: float = -1
    """The faint-end slope of the prior on luminosity."""
    pivot: str | None = None
    """A table of `z` and `m_pivot` in the r band. By default redMaPPer's, for SDSS r."""
    samples: dict[Name, RedSample] = {
        "dense": RedSample(l_min=0.5, density=1e-3, edges=[0.15, 0.3, 0.45, 0.6]),
        "luminous": RedSample(l_min=1, density=2.5e-4, edges=[0.2, 0.4, 0.6, 0.8]),
    }
    """Samples of constant comoving density, by name. By default the paper's dense and luminous."""
    morphology: Morphology | None = None
    """A catalogue to compare the calibration field's red galaxies with."""
    keep: list[str] = ["ID"]
    """Columns of the tiles to carry into the samples."""

    @property
    def bins(self) -> dict[str, tuple[str, float, float]]:
        """The sample and the edges of each redshift bin, by name."""
        return {
            f"{name}_{low:g}_{high:g}": (name, low, high)
            for name, sample in self.samples.items()
            for low, high in pairwise(sample.edges)
        }

    @model_validator(mode="before")
    @classmethod
    def _paper(cls, given: Any) -> Any:
        return merged(PAPER, given)
