"""The whole config, and the defaults that depend on other settings."""

from collections.abc import Collection, Iterable
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from wtheta.config import kids
from wtheta.config.analysis import PAPER_SETUPS, Measure, Setup
from wtheta.config.base import Name, RunName, Section
from wtheta.config.inputs import Cosmology, SampleCut, Survey, Synthetic, Tracer
from wtheta.errors import suggestion

BUILT_IN = {"default": Setup(), **PAPER_SETUPS}
UNIFORM = "uniform"
"""The name of the measurement without a correction."""


class Config(Section):
    name: RunName
    """Results go to results/NAME."""
    seed: int = Field(1, ge=0)
    """Every random draw follows from this."""
    synthetic: Synthetic | None = None
    """Make a synthetic survey and analyse it. This fills in `survey` and `tracers`."""
    survey: Survey
    """The galaxies, and where they could have been seen."""
    tracers: dict[Name, Tracer] = {}
    """Observing conditions, by name. Without any, w(θ) is measured but not corrected."""
    tracer_nside: int = 1024
    """The resolution of the tracer maps."""
    samples: dict[Name, SampleCut] = {}
    """Cuts of the catalogue, by name. By default `total`; for KiDS-Bright, the paper's bins 1, 2,
    1a, 2a and total."""
    cross: list[tuple[Name, Name]] | None = None
    """Pairs of samples to cross-correlate. For the paper's bins, 1–2 and 1a–2a by default."""
    setups: dict[Name, Setup] = {}
    """Corrections, by name. Built in are `default`, and the paper's 100A, 100B, 100C, 800A, 800B,
    800C, 800Ares2 and T1mock. Settings given for those change only what they name."""
    correction: Name = "default"
    """The set-up that gives the answer."""
    compare: list[Name] | None = None
    """Set-ups to show beside it. By default the paper's 100A, if its tracers are there."""
    clones: int = Field(20, ge=1, le=200)
    """Random clones of each galaxy in the master catalogue."""
    measure: Measure = Measure()
    """How w(θ) is measured."""
    cosmology: Cosmology = Cosmology()
    """For mocks and the synthetic survey."""

    @property
    def corrections(self) -> list[str]:
        """The set-ups that are applied to the survey, the one that gives the answer first."""
        return list(dict.fromkeys([self.correction, *(self.compare or [])])) if self.tracers else []

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """Every correlation that is measured."""
        return list(dict.fromkeys([(name, name) for name in self.samples] + (self.cross or [])))

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, given: Any) -> Any:
        settings = dict(given)
        if "synthetic" in settings:
            settings["synthetic"] = settings["synthetic"] or {}
            settings = {**kids.synthetic_inputs(str(settings.get("name"))), **settings}
        setups = settings.get("setups") or {}
        if isinstance(setups, dict):
            built_in = {name: s.model_dump() for name, s in BUILT_IN.items()}
            settings["setups"] = built_in | {
                name: built_in.get(name, {}) | s if isinstance(s, dict) else s
                for name, s in setups.items()
            }
        return settings

    @field_validator("tracer_nside")
    @classmethod
    def _power_of_two(cls, nside: int) -> int:
        if nside.bit_count() != 1 or not 16 <= nside <= 4096:
            raise ValueError("give a power of two from 16 to 4096.")
        return nside

    @model_validator(mode="after")
    def _resolve(self) -> Self:
        if not self.samples and self.survey.redshift == kids.REDSHIFT:
            for name, (low, high) in kids.BRIGHT_BINS.items():
                self.samples[name] = SampleCut(cut=f"{low} < {kids.REDSHIFT} <= {high}")
            self.cross = kids.BRIGHT_CROSS if self.cross is None else self.cross
        self.samples = self.samples or {"total": SampleCut()}
        for setup in self.setups.values():
            setup.tracers = setup.tracers or list(self.tracers)
        if self.compare is None:
            self.compare = ["100A"] if self.has_tracers_for("100A") else []
        if UNIFORM in self.setups:
            raise ValueError(f"`{UNIFORM}` means no correction. Give the set-up another name.")
        _known("cross", (name for pair in self.pairs for name in pair), self.samples, "sample")
        self._check_setups("correction` or `compare", self.corrections)
        return self

    def has_tracers_for(self, setup: str) -> bool:
        needed = self.setups[setup].tracers
        return bool(needed and set(needed) <= set(self.tracers))

    def _check_setups(self, key: str, names: list[str]) -> None:
        _known(key, names, self.setups, "set-up")
        for name in names:
            _known(f"setups.{name}", self.setups[name].tracers or [], self.tracers, "tracer")


def _known(key: str, names: Iterable[str], known: Collection[str], kind: str) -> None:
    for name in names:
        if name not in known:
            raise ValueError(
                f"`{key}` names `{name}`, which is not a {kind}. {suggestion(name, known)}"
            )
