"""Settings that every analysis has."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from wtheta import theory
from wtheta.clustering.bins import Bins
from wtheta.config.advice import checked
from wtheta.config.base import Name, Nside, Section, merged
from wtheta.covariance.joint import CovarianceKind
from wtheta.inference.number_counts import NO_MAGNIFICATION, Physics
from wtheta.inference.setup import MAX_STRETCH, PRIOR
from wtheta.theory import J21

SHARED = ("correction", "clones", "calibration", "cosmology", "mocks", "fitting")
"""The top-level settings that reach every analysis."""


class Cosmology(Section):
    omega_m: float = Field(J21.omega_m, gt=0.05, lt=1)
    """Ω_m of a flat universe, with any massive neutrinos."""
    omega_b: float = Field(J21.omega_b, gt=0, lt=0.2)
    """Ω_b."""
    h: float = Field(J21.h, gt=0.2, lt=1.5)
    """H₀ in units of 100 km/s/Mpc."""
    sigma8: float | None = Field(None, gt=0.2, lt=2)
    """σ₈. By default 0.826."""
    a_s: float | None = Field(None, gt=1e-10, lt=2e-8)
    """The primordial amplitude A_s at 0.05/Mpc, in place of `sigma8`."""
    n_s: float = Field(J21.n_s, gt=0.5, lt=1.5)
    """The primordial spectral index."""
    m_nu: float = Field(0, ge=0, le=2)
    """The sum of three equal neutrino masses, in eV."""
    w0: float = Field(-1, ge=-2, le=-0.4)
    """The dark energy's constant equation of state."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.a_s and self.sigma8:
            raise ValueError("give either `sigma8` or `a_s`.")
        self.sigma8 = None if self.a_s else self.sigma8 or J21.sigma8
        if theory.Cosmology(**self.model_dump()).omega_c <= 0:
            raise ValueError("`omega_m` includes the baryons and the neutrinos. Raise it.")
        return self


CosmologyLike = theory.Cosmology | Mapping[str, float] | None


def as_cosmology(given: CosmologyLike) -> theory.Cosmology:
    if isinstance(given, theory.Cosmology):
        return given
    return theory.Cosmology(**checked(Cosmology, given, "`cosmology`").model_dump())


class Measure(Section):
    theta: tuple[PositiveFloat, PositiveFloat] = (3, 300)
    """The smallest and largest angle, in arcmin."""
    bins: int = Field(30, ge=1, le=500)
    """The number of bins between them."""
    spacing: Literal["log", "linear"] = "log"
    """Of those bins: `log` or `linear`."""
    edges: list[PositiveFloat] | None = None
    """Every edge of the bins, in arcmin, in place of those three settings."""
    patches: Annotated[int, Field(ge=2, le=1000)] | Annotated[str, Field(pattern=r"\D")] | None = (
        None
    )
    """The number of jackknife patches, or TreeCorr's file of their centres. By default those of
    `survey.patch`, or else 31, or 100 if any sample is fitted."""
    jackknife: Literal["match", "delete_one"] = "match"
    """How pairs between patches count: `match` (Mohammad & Percival 2022), or the papers' plain
    `delete_one`."""
    covariance: CovarianceKind = "auto"
    """That of the [data vector](../docs/data-vector.md#which-covariance): `jackknife`, `gaussian`,
    `lognormal` or `hybrid`."""
    accuracy: PositiveFloat = 0.1
    """On grids: the numerical error allowed in any bin, as a share of its jackknife error."""
    counter: Literal["auto", "exact", "treecorr"] = "auto"
    """With random points: `exact` and `treecorr` count every pair. `auto` does so for small
    catalogues, and otherwise uses grids, within `accuracy`."""

    @model_validator(mode="after")
    def _increasing(self) -> Self:
        if self.theta[0] >= self.theta[1]:
            raise ValueError("give the smaller angle of `theta` first.")
        _ = self.binning
        return self

    @property
    def binning(self) -> Bins:
        if self.edges is not None:
            return Bins.from_edges(self.edges)
        return (Bins.linear if self.spacing == "linear" else Bins)(*self.theta, self.bins)


class Calibration(Section):
    mocks: int = Field(120, ge=0, le=5000)
    """The most mocks in each calibration table: at least 20, or 0 to leave the correction
    uncalibrated and run no null tests. The default correction stops once its calibration is known
    to 0.04σ."""
    covariance_mocks: int = Field(0, ge=0, le=5000)
    """Mocks for a covariance to set beside the jackknife's."""

    @model_validator(mode="after")
    def _enough(self) -> Self:
        if 0 < self.mocks < 20 or self.covariance_mocks == 1:
            raise ValueError("give 0 or at least 20 `mocks`, and 0 or several `covariance_mocks`.")
        if self.covariance_mocks and not self.mocks:
            raise ValueError("`covariance_mocks` needs a calibration, so `mocks` cannot be 0.")
        return self


class Flask(Section):
    catalogues: str | None = None
    """FLASK's catalogues, with `{mock}` for 1, 2, … and, if each sample has its own, `{field}`
    for its number. Give this or `maps`."""
    maps: str | None = None
    """FLASK's density maps, with `{mock}`, and `{field}` for the sample's number."""
    angular_coord: Literal[0, 1, 2] | None = None
    """For catalogues with `theta phi`: the ANGULAR_COORD that FLASK ran with."""

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if (self.catalogues is None) == (self.maps is None) or "{mock}" not in self.pattern:
            raise ValueError("give either `catalogues` or `maps`, with `{mock}` in the path.")
        return self

    @property
    def pattern(self) -> str:
        return self.catalogues or self.maps or ""


class Mocks(Section):
    count: int = Field(30, ge=3, le=5000)
    """Realisations that judge the corrections."""
    batch: int = Field(10, ge=1)
    """Mocks in one job. Results do not depend on it."""
    bias: float = Field(1, gt=0, le=5)
    """Their linear bias."""
    nside: Nside = 2048
    """The resolution of their density fields."""
    flask: Flask | None = None
    """Read the mocks from FLASK's files, instead of making them."""


class Validation(Section):
    samples: list[Name] | None = Field(None, min_length=1)
    """The samples whose mocks are used. By default all that are fitted; with none, `total` or else
    the first."""
    biases: list[Name] | None = Field(None, min_length=1)
    """Set-ups whose δ_OR for the survey is imprinted on the mocks, for the default to remove.
    `100Cx4` is 100C's, four times as strong. By default the paper's (`ridge` for the red
    samples), or else `correction`."""
    pairs: list[tuple[Name, Name]] = []
    """Each (contamination, recovery) to try without calibration, as in the paper's Table 3."""


class Fit(Section):
    prior: tuple[NonNegativeFloat, PositiveFloat] = PRIOR
    """The range of the flat prior on b. That of Vakili et al. (2020) is 1 to 3."""
    dz: NonNegativeFloat | None = None
    """The width of the prior on a shift of n(z). By default a red bin's own estimate, else 0."""
    stretch: float = Field(0, ge=0, le=MAX_STRETCH)
    """The width of the prior on ln of a factor by which n(z) is widened."""
    magnification: float = Field(NO_MAGNIFICATION, ge=-2, le=4)
    """The slope s = d log₁₀ N / dm of the counts at the sample's limit. 0.4 has no effect."""
    min_scale: NonNegativeFloat = 8
    """The smallest comoving separation that is fitted, in Mpc/h."""

    @model_validator(mode="after")
    def _increasing(self) -> Self:
        if self.prior[0] >= self.prior[1]:
            raise ValueError("give the lower end of `prior` first.")
        return self


class Fitting(Section):
    joint: bool = False
    """Whether the samples are fitted together, with their joint covariance."""
    cross: bool = False
    """Whether their cross-correlations are fitted too. This implies `joint`."""
    physics: Physics | None = None
    """`full`, or the `limber` of Vakili et al. (2020), without redshift-space distortions or
    magnification. By default `full`, but `limber` for a synthetic survey, which is made so."""
    covariance: CovarianceKind = "auto"
    """Any kind of `measure.covariance`, by default `hybrid`. The paper's is `jackknife`."""


class Analysis(Section):
    cross: list[tuple[Name, Name]] | None = None
    """Pairs of samples to cross-correlate, also of other `catalogues`. For KiDS-Bright's bins,
    1–2 and 1a–2a by default."""
    correction: Name = "som"
    """The set-up that gives the answer."""
    compare: list[Name] | None = None
    """Set-ups to show beside it, uncalibrated. By default 100A if its tracers are there, and
    else the other method."""
    clones: int = Field(20, ge=0, le=200)
    """Random clones of each galaxy in the master catalogue, or 0 for no such file."""
    measure: Measure = Measure()
    """How w(θ) is measured."""
    calibration: Calibration = Calibration()
    """How the correction's own error is found and removed."""
    cosmology: Cosmology = Cosmology()
    """For mocks, fits and the synthetic survey. The default is that of Johnston et al. (2021)."""
    mocks: Mocks = Mocks()
    """The mocks that validation uses."""
    validation: Validation = Validation()
    """What is tried on them."""
    fits: dict[Name, Fit] = {}
    """The samples whose bias is fitted, by name. Every red bin is fitted, named here or not."""
    fitting: Fitting = Fitting()
    """How they are fitted."""


def preset(defaults: dict[str, Any], top: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """An analysis's `own` settings, over the `SHARED` ones at the top, over its defaults."""
    shared = {key: top[key] for key in SHARED if top.get(key) is not None}
    if isinstance(shared.get("mocks"), dict):
        # FLASK's fields are the samples of one analysis.
        shared["mocks"] = {key: value for key, value in shared["mocks"].items() if key != "flask"}
    # Half of one cosmology and half of another would be neither.
    if (cosmology := shared.pop("cosmology", None)) and "cosmology" not in own:
        defaults = defaults | {"cosmology": cosmology}
    if isinstance(own.get("cosmology"), dict) and own["cosmology"].get("a_s"):
        own = merged({"cosmology": {"sigma8": None}}, own)
    return merged(merged(defaults, shared), own)
