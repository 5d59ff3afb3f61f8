"""The whole config, and the defaults that depend on other settings."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, ValidationInfo, model_validator

from wtheta.config import wide
from wtheta.config.analysis import Analysis, Fit, preset
from wtheta.config.base import Name, Nside, RunName, Section, merged
from wtheta.config.inputs import Download, Reference, SampleCut, Survey, Synthetic, Tiles, Tracer
from wtheta.config.lrg import Lrg
from wtheta.config.setups import MethodSettings, built_in, split_strength
from wtheta.errors import suggestion
from wtheta.kids import presets

UNIFORM = "uniform"
"""The name of the measurement without a correction."""
RESERVED = (UNIFORM, "default", "none", "survey")


class _Inputs(Section):
    name: RunName
    """Results go to results/NAME."""
    seed: int = Field(1, ge=0)
    """Every random draw follows from this."""
    synthetic: Synthetic | None = None
    """Make a synthetic survey and analyse it. This fills in `survey`, `tiles`, `tracers` and
    `lrg`; what you give for those is laid over it, and `lrg: null` leaves that analysis out."""
    survey: Survey
    """The galaxies, and where they could have been seen."""
    tiles: Tiles | None = None
    """Nine-band catalogues in the format of KiDS DR4, for tracers and the red sequence."""
    downloads: dict[str, Download] = {}
    """How to get any of the other input files, by its path."""
    tracers: dict[Name, Tracer] = {}
    """Observing conditions, by name. Without any, w(θ) is measured but not corrected."""
    tracer_nside: Nside = 1024
    """The resolution of the tracer maps."""
    samples: dict[Name, SampleCut] = {}
    """Cuts of the catalogue, by name. By default `total`; for KiDS-Bright, the paper's bins 1, 2,
    1a, 2a and total."""
    reference: Reference | None = None
    """A complete sample, such as GAMA, to set beside the survey's w(θ)."""
    setups: dict[Name, MethodSettings] = {}
    """Ways to estimate the selection, by name. Built in are `som`, `ridge`, and the paper's 100A,
    100B, 100C, 800A, 800B, 800C, 800Ares2 and T1mock; settings given for those are laid over
    them."""


class Blinding(Section):
    key: str | None = None
    """The secret, made on first use. By default blinding/NAME.key. The variable
    WTHETA_BLINDING_KEY takes its place if set."""
    scheme: Literal["shift", "v20"] = "shift"
    """`shift`, or the paper's `v20`, which usually refuses noisy data."""


class Config(Analysis, _Inputs):
    lrg: Lrg | None = None
    """The red-sequence analysis. It also takes every setting from `cross` to here, and gets
    `correction`, `clones`, `calibration`, `cosmology` and `mocks` (but not `mocks.flask`) from
    there unless it sets its own. Its other defaults are those of Vakili et al. (2020): 15 bins over
    10–100′, the MICE cosmology, mocks with a bias of 1.8, and `ridge` to compare."""
    blinding: Blinding = Blinding()
    """How fits are blinded."""

    @property
    def analyses(self) -> dict[str, Analysis]:
        return {"bright": self} | ({"lrg": self.lrg} if self.lrg else {})

    def samples_of(self, analysis: str) -> list[str]:
        return list(self.lrg.bins if analysis == "lrg" and self.lrg else self.samples)

    def pairs_of(self, analysis: str) -> list[tuple[str, str]]:
        """Every correlation that is measured."""
        autos = [(name, name) for name in self.samples_of(analysis)]
        return list(dict.fromkeys(autos + (self.analyses[analysis].cross or [])))

    def corrections_of(self, analysis: str) -> list[str]:
        """The set-ups that are applied to the survey, the one that gives the answer first."""
        settings = self.analyses[analysis]
        names = [settings.correction, *(settings.compare or [])]
        return list(dict.fromkeys(names)) if self.tracers else []

    def imprint(self, contamination: str) -> tuple[str, float]:
        """The set-up behind a contamination, and the multiple of its δ_OR."""
        return split_strength(contamination, self.setups)

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, given: Any, info: ValidationInfo) -> Any:
        if info.context == "resolved":
            return given
        settings = dict(given)
        # A bare `synthetic:` is null too, and asks for the survey if no other is given.
        if settings.get("synthetic") is not None or (
            "synthetic" in settings and not _has_catalogue(settings)
        ):
            settings["synthetic"] = settings["synthetic"] or {}
            like_des = (
                isinstance(settings["synthetic"], dict)
                and settings["synthetic"].get("like") == "des"
            )
            inputs = (wide if like_des else presets).synthetic_inputs(str(settings.get("name")))
            # Samples of the user's own take the place of the survey's bins.
            settings = merged(inputs | ({"samples": {}} if "samples" in settings else {}), settings)
        if isinstance(settings.get("lrg"), dict):
            settings["lrg"] = preset(presets.RED_ANALYSIS, settings, settings["lrg"])
        return settings | {"setups": merged(built_in(), settings.get("setups") or {})}

    @model_validator(mode="after")
    def _resolve(self) -> Self:
        if not self.samples and self.survey.redshift == presets.REDSHIFT:
            for name, (low, high) in presets.BRIGHT_BINS.items():
                self.samples[name] = SampleCut(cut=f"{low} < {presets.REDSHIFT} <= {high}")
            self.cross = presets.BRIGHT_CROSS if self.cross is None else self.cross
        self.samples = self.samples or {"total": SampleCut()}
        for name in (*self.tracers, *self.samples):
            if name.upper() in ("PIXEL", "UNMASKED_FRACTION"):
                raise ValueError(f"`{name}` is a column of the maps that are written. Rename it.")
        for name, setup in self.setups.items():
            if name in RESERVED:
                raise ValueError(f"`{name}` has another meaning. Give the set-up a different name.")
            setup.offer(name, self.tracers)
        read = [t.table for t in self.tracers.values()] + [
            self.survey.mask and self.survey.mask.path
        ]
        if not self.tiles and (self.lrg or "tiles" in read):
            raise ValueError("`tiles` is missing, and `lrg`, the mask or a tracer needs it.")
        if len({Path(path).name for path in self.downloads}) < len(self.downloads):
            raise ValueError("two `downloads` have the same file name. Rename one.")
        if self.lrg and not self.survey.mask:
            raise ValueError("`lrg` needs a `survey.mask`, to know the survey's area.")
        self.blinding.key = self.blinding.key or f"blinding/{self.name}.key"
        if Path(self.blinding.key).resolve().is_relative_to(Path("results").resolve()):
            raise ValueError("keep `blinding.key` outside results/, which is shared and deleted.")
        for name, analysis in self.analyses.items():
            self._resolve_analysis(name, analysis)
        return self

    def _resolve_analysis(self, name: str, analysis: Analysis) -> None:
        samples, validation = self.samples_of(name), analysis.validation
        prefix = "" if analysis is self else f"{name}."
        self._resolve_fits(name, analysis)
        maps = analysis.mocks.flask and analysis.mocks.flask.maps
        if maps and len(samples) > 1 and "{field}" not in maps:
            raise ValueError("each sample has its own FLASK map. Put `{field}` in `maps`.")
        analysis.measure.patches = analysis.measure.patches or (100 if analysis.fits else 31)
        if analysis.compare is None:
            analysis.compare = ["100A"] if self._can_run("100A") else []
        main = ["total" if "total" in samples else samples[0]]
        validation.samples = validation.samples or (main if analysis is self else samples)
        papers = [
            b
            for b in presets.CONTAMINATIONS
            if analysis is self and self._can_run(self.imprint(b)[0])
        ]
        validation.biases = validation.biases or papers or [analysis.correction]

        _known(
            f"{prefix}cross", (s for pair in self.pairs_of(name) for s in pair), samples, "sample"
        )
        _known(f"{prefix}validation.samples", validation.samples, samples, "sample")
        self._check_setups(f"{prefix}correction` or `compare", self.corrections_of(name))
        if self.tracers:
            used = [*validation.biases, *(first for first, _ in validation.pairs)]
            used = [self.imprint(each)[0] for each in used] + [r for _, r in validation.pairs]
            self._check_setups(f"{prefix}validation", used)

    def _resolve_fits(self, name: str, analysis: Analysis) -> None:
        red = analysis is self.lrg
        _known("lrg.fits" if red else "fits", analysis.fits, self.samples_of(name), "sample")
        if red:
            analysis.fits = {s: analysis.fits.get(s, Fit()) for s in self.samples_of(name)}
        for sample, fit in analysis.fits.items():
            fit.prior = fit.prior or ((1, 3) if red else (0.3, 4))
            if not (red or self.survey.redshift or self.samples[sample].nz):
                raise ValueError(
                    f"fitting `{sample}` needs its n(z). Give `survey.redshift`, or its `nz`."
                )
        if red and set(self.samples) & set(analysis.fits):
            raise ValueError("a sample has the name of a red bin. Rename it.")

    def _can_run(self, setup: str) -> bool:
        needed = self.setups[setup].tracers
        return bool(needed and set(needed) <= set(self.tracers))

    def _check_setups(self, key: str, names: list[str]) -> None:
        _known(key, names, self.setups, "set-up")
        for name in names:
            _known(f"setups.{name}", self.setups[name].tracers or [], self.tracers, "tracer")


def _has_catalogue(settings: dict[str, Any]) -> bool:
    return isinstance(survey := settings.get("survey"), dict) and "catalogue" in survey


def _known(key: str, names: Iterable[str], known: Collection[str], kind: str) -> None:
    for name in names:
        if name not in known:
            raise ValueError(
                f"`{key}` names `{name}`, which is not a {kind}. {suggestion(name, known)}"
            )
