"""Settings that describe the survey."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from wtheta.config.base import Section

Numbers = Annotated[list[float], BeforeValidator(lambda v: v if isinstance(v, list) else [v])]
Column = Annotated[str, Field(pattern=r"[A-DF-Za-df-z_]")]
Limit = float | Annotated[str, Field(pattern=r"^(100|\d?\d(\.\d+)?) ?%$")] | None


class MapFile(Section):
    shorthand = "path"

    path: str
    """A HEALPix or HealSparse file. A plain string stands for this."""
    ordering: Literal["ring", "nested"] | None = None
    """`ring` or `nested`, if the header does not say."""
    frame: Literal["equatorial", "galactic", "ecliptic"] | None = None
    """`equatorial`, `galactic` or `ecliptic`. By default the header's, or else equatorial."""
    hdu: str | None = None
    """The FITS extension, by name or number. By default the first with data."""
    column: str | None = None
    """The map to read from a file with several. By default a mask's only fraction, or a tracer's
    first column. For a HealSparse mask of bits, the number of one; by default any counts."""
    missing: Numbers = []
    """A value, or a list of them, that marks pixels without data. NaN, UNSEEN and the header's
    BAD_DATA and TNULL always do."""


class Positions(Section):
    hdu: str | None = None
    """Which of a file's tables: a FITS extension, by name or number, or a path in HDF5."""
    ra: str | None = None
    """The column of right ascension, if it has an unusual name."""
    dec: str | None = None
    """The column of declination, likewise."""
    unit: Literal["deg", "rad", "hour"] | None = None
    """`deg`, `rad`, or `hour` for RA alone. By default the file's unit, or else degrees."""


class Randoms(Positions):
    shorthand = "table"

    table: str
    """The file. A plain string stands for this."""
    cut: str | None = None
    """A condition of their own, besides those of the galaxies' that they have the columns for."""
    weight: str | None = None
    """Their weight. By default those factors of the galaxies' that they have the columns for."""


class Survey(Positions):
    catalogue: str | None = None
    """The galaxies: FITS, Parquet (or a folder of it), HDF5, ECSV, CSV or text. Give this or
    `counts`, unless only `lrg` is wanted."""
    counts: MapFile | None = None
    """A HEALPix map of the number of galaxies on the `mask`, in place of a catalogue."""
    mask: MapFile | None = None
    """The observed fraction of each pixel, or the word `tiles` for the mask images beside the
    tiles' catalogues. Give this or `randoms`."""
    randoms: Randoms | None = None
    """A table of random points."""
    id: str | None = None
    """The column that names each galaxy, for the table of weights, if it has an unusual name."""
    weight: str | None = None
    """The galaxies' weights: a column, or an expression of columns."""
    redshift: str | None = None
    """The column that gives a sample's n(z)."""
    redshift_error: Annotated[float, Field(ge=0, lt=0.5)] | Column | None = None
    """Its error: a column, or a number that is multiplied by 1 + z. Give 0 for spectra. A fit needs
    this or an `nz`."""
    cut: str | None = None
    """A condition that every sample must pass, such as `masked == 0`."""
    patch: str | None = None
    """A column that gives each galaxy's jackknife patch, and each random's if they have it."""
    split: str | None = None
    """A condition, such as `u - i > 2.66`, by which the report splits galaxies and clones."""

    @model_validator(mode="after")
    def _one_sky(self) -> Self:
        if (self.mask is None) == (self.randoms is None) and (self.mask or self.has_galaxies):
            raise ValueError("give either `mask` or `randoms`.")
        if self.redshift_error is not None and not self.redshift:
            raise ValueError("`redshift_error` needs the column `redshift`.")
        by_row = ("catalogue", "randoms", "id", "weight", "redshift", "cut", "patch", "split")
        for key in by_row if self.counts else ():
            if getattr(self, key):
                raise ValueError(f"`counts` is a map, which cannot have `{key}`. Leave one out.")
        return self

    @property
    def has_galaxies(self) -> bool:
        return bool(self.catalogue or self.counts)


class Tracer(Positions):
    shorthand = "map"

    map: MapFile | None = None
    """A map of the condition. A plain string stands for this. Give this or `column`."""
    column: str | None = None
    """A column, or an expression of columns, to make the map from."""
    table: str | None = None
    """The file that has the column, a pattern with `*`, or the word `tiles`. By default the
    survey's catalogue."""
    rows: Literal["mean", "nearest", "density"] = "mean"
    """How rows become a map: their `mean` in each pixel; the `nearest`, for a table of tiles; or
    their `density` per deg² in pixels of nside 512, for stars, when `column` is a condition."""
    missing: Numbers = []
    """A value, or a list of them, that means "no value". A repeated value far from all others is
    found without this."""
    keep: tuple[Limit, Limit] | None = None
    """Mask the sky where the tracer is below the first limit or above the second. Each is a value,
    a percentile of the area such as `99.5%`, or `null`."""

    check_only: bool = False
    """Only [test](../docs/checks.md) the galaxies against it, and offer it to no correction."""
    value_unit: str | None = None
    """The unit of its values, for figures. By default that which its file states."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.map is None) == (self.column is None):
            raise ValueError("give either `map` or `column`.")
        if self.table == "tiles" and (self.rows != "mean" or self.missing):
            raise ValueError(
                "a column of the `tiles` can only be averaged, and takes no `missing`."
            )
        return self


class RedshiftTable(Section):
    shorthand = "table"

    table: str
    """With columns `z` and `nz`, or as DES and KiDS give them. A plain string stands for this."""
    hdu: str | None = None
    """Which of the file's tables, if several hold an n(z)."""
    column: str | None = None
    """Which distribution, such as `BIN2`, if there are several."""
    z_at: Literal["centre", "left"] = "centre"
    """Whether a column `z` holds the `centre` or the `left` edge of each bin."""


class SampleCut(Section):
    shorthand = "cut"

    cut: str | None = None
    """A condition on any columns, such as `0.2 < z <= 0.5`. A plain string stands for this."""
    counts: MapFile | None = None
    """Its own map, if the survey is one of `counts`."""
    nz: RedshiftTable | None = None
    """Its n(z), in place of that of `survey.redshift`."""


class Download(Section):
    shorthand = "url"

    url: str | None = Field(None, pattern="^https?://")
    """Where to get the file if it is not there. A plain string stands for this."""
    sha256: str | None = None
    """Its checksum, if known."""
    size: int | None = None
    """Its size in bytes, if known."""
    manual: str | None = None
    """In place of `url`: what to tell a user who lacks the file."""


class Reference(Positions):
    catalogue: str
    """Its galaxies, with the columns that the samples' cuts use."""
    randoms: str
    """Its random points."""
    patches: int = Field(20, ge=2, le=1000)
    """Jackknife patches."""
    cut: str | None = None
    """Its limit, such as `MAG_AUTO_CALIB < 19.8`, to try on the survey's galaxies too."""


class Synthetic(Section):
    like: Literal["kids", "des"] = "kids"
    """`kids`, or `des` for dithered exposures, 22 maps and five redshift bins."""
    stripes: list[tuple[float, float, float, float]] = Field(
        [(170, 187, -2, 2), (-10, 10, -33, -29)], min_length=1
    )
    """Each stripe of 1° tiles: its smallest and largest RA, and then Dec, in degrees."""
    coverage: float = Field(0.9, gt=0, le=1)
    """The share of the stripes' tiles that were observed."""
    tiles: str | None = None
    """kids: a table of tiles and their conditions, in place of `stripes`: see docs/synthetic.md."""
    density: float = Field(0.36, gt=0, le=10)
    """kids: bright galaxies per arcmin²."""
    bias: float = Field(1.2, gt=0, le=5)
    """The linear bias of the galaxies."""
    red_bias: float = Field(1.8, gt=0, le=5)
    """kids: the same for those in the nine-band catalogues."""
    selection: Literal["smooth", "steps", "periodic", "stars"] = "smooth"
    """des: how the conditions change the density: `smooth`, `steps`, `periodic` or `stars`."""
    rms: float = Field(0.08, ge=0, le=0.4)
    """des: the rms of that selection in bin 4."""
    haloes: bool = False
    """des: whether some galaxies gather in groups and clusters."""
