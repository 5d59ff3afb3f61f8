"""Settings of the catalogues of photometry in several bands."""

from typing import Any, Self

from pydantic import Field, model_validator

from wtheta.config.base import Name, Section, merged
from wtheta.config.inputs import Positions
from wtheta.kids import presets

LEAST_FILTERS = 3
NO_STARS = (
    "Stars are not removed by their colours. That takes `tiles.photometry.star`, and bands like r, "
    "z and Ks as `star_bands`."
)
NO_MASSES = (
    f"There are no stellar masses. They take a `filter` for {LEAST_FILTERS} bands of "
    "`tiles.photometry`, with the reference band."
)


class Band(Section):
    mag: str
    """Its magnitude for colours, corrected for dust: a column or an expression. 99 is a
    non-detection, and −99 or a blank is a failure."""
    error: str
    """The error of that."""
    limit: float | str | None = None
    """Its 1σ limiting magnitude, as a number or a column. Without it, 99 is a failure."""
    failed: str | None = None
    """A condition under which the magnitude is not used."""
    filter: str | None = None
    """The name of its curve in kcorrect, such as `decam_g`. Stellar masses need three."""


class Photometry(Positions):
    bands: dict[Name, Band] = Field(min_length=2)
    """By name, from blue to red."""
    total: str
    """The total magnitude in the `reference` band, corrected for dust."""
    reference: Name = "r"
    """That band. Any other than r needs its own `lrg.pivot`."""
    zero_point: str | None = None
    """A keyword of each file's primary header, or a column, that is added to `total`."""
    galaxy: str | None = None
    """The condition for an extended object, such as `SPREAD_MODEL_I > 0.003`. By default all."""
    star: str | None = None
    """The condition for a confident star. Removing stars by their colours needs it."""
    star_bands: tuple[Name, Name, Name] | None = None
    """The bands that tell stars from galaxies, by a line in (first − second, first − third). By
    default r, z and Ks or K, if there are such."""

    @model_validator(mode="after")
    def _named(self) -> Self:
        usual = {name.lower().replace("ks", "k"): name for name in self.bands}
        if not self.star_bands and set("rzk") <= usual.keys():
            self.star_bands = usual["r"], usual["z"], usual["k"]
        if self.reference == "r":
            self.reference = usual.get("r", "r")
        for name in {self.reference, *(self.star_bands or ())} - self.bands.keys():
            raise ValueError(f"`{name}` is not among the `bands`. Set `reference` or `star_bands`.")
        return self

    @property
    def has_masses(self) -> bool:
        known = [name for name, band in self.bands.items() if band.filter]
        return len(known) >= LEAST_FILTERS and self.reference in known

    @property
    def left_out(self) -> list[str]:
        """A sentence for each step that these bands cannot support."""
        return [NO_STARS] * (not (self.star and self.star_bands)) + [NO_MASSES] * (
            not self.has_masses
        )


class Tiles(Section):
    catalogues: str | None = None
    """A file, or a pattern with `*` for many. Give this or `list`."""
    list: str | None = None
    """A file of their names or addresses, or the release's wget script, which is never run."""
    folder: str = "resources/tiles"
    """With `list`: where the files are, or are downloaded to."""
    url: str | None = Field(None, pattern="^https?://")
    """With `list`: the address under which plain names are found."""
    cut: str | None = None
    """The rows to use. For KiDS, `MASK & 28668 == 0` by default."""
    photometry: Photometry
    """Their bands and columns. Without `bands` they are those of KiDS DR4, and what you give is
    laid over that."""
    batch: int = Field(100, ge=1)
    """Tiles in one job. Results do not depend on it."""

    @model_validator(mode="before")
    @classmethod
    def _kids(cls, given: Any) -> Any:
        own = given.get("photometry") or {} if isinstance(given, dict) else None
        if not isinstance(own, dict) or "bands" in own:
            return given
        return merged(presets.TILES, given | {"photometry": own})

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.catalogues is None) == (self.list is None):
            raise ValueError("give either `catalogues` or `list`.")
        return self
