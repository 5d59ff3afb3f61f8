"""Settings of the red-sequence analysis."""

from itertools import pairwise

from pydantic import Field, PositiveFloat, field_validator

from wtheta.config.analysis import Analysis
from wtheta.config.base import Name, Section
from wtheta.config.inputs import Positions
from wtheta.config.tiles import Photometry
from wtheta.kids.presets import BANDS, RED_SAMPLES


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
    bands: list[Name] | None = Field(None, min_length=2)
    """Of the template. By default all, but for KiDS u to Z."""
    z_range: tuple[PositiveFloat, PositiveFloat] = (0.05, 0.9)
    """Of the template."""
    alpha: float = -1
    """The faint-end slope of the prior on luminosity."""
    pivot: str | None = None
    """A table of `z` and `m_pivot` in the reference band. By default redMaPPer's, for SDSS r."""
    samples: dict[Name, RedSample] = {name: RedSample(**s) for name, s in RED_SAMPLES.items()}
    """Samples of constant comoving density, by name. By default the paper's dense and luminous."""
    morphology: Morphology | None = None
    """A catalogue to compare the calibration field's red galaxies with."""
    keep: list[str] | None = None
    """Columns of the tiles to carry into the samples. For KiDS, `ID` by default."""

    def resolve(self, photometry: Photometry) -> None:
        """Fill in what depends on the tiles' bands."""
        known = list(photometry.bands)
        is_kids = known == list(BANDS)
        self.bands = self.bands or (known[:5] if is_kids else known)
        self.keep = ["ID"] * is_kids if self.keep is None else self.keep
        if not set(self.bands) <= set(known):
            raise ValueError(f"for `lrg.bands`, choose from {', '.join(known)}.")
        if photometry.reference.lower() != "r" and not self.pivot:
            raise ValueError(
                f"the built-in pivot is in r. Give `lrg.pivot` in {photometry.reference}."
            )

    @property
    def bins(self) -> dict[str, tuple[str, float, float]]:
        """The sample and the edges of each redshift bin, by name."""
        return {
            f"{name}_{low:g}_{high:g}": (name, low, high)
            for name, sample in self.samples.items()
            for low, high in pairwise(sample.edges)
        }
