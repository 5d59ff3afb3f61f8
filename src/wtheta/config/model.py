"""The whole config, and the defaults that depend on other settings."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, ValidationInfo, model_validator

from wtheta.clustering.estimator import Pair, distinct_pairs
from wtheta.config import wide
from wtheta.config.analysis import Analysis, Fit, preset
from wtheta.config.base import Name, Nside, RunName, Section, merged
from wtheta.config.catalogues import Catalogue, filled_in
from wtheta.config.inputs import Download, Reference, SampleCut, Survey, Synthetic, Tracer
from wtheta.config.lrg import Lrg
from wtheta.config.setups import MethodSettings, built_in, rivals, split_strength
from wtheta.config.tiles import Tiles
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
    survey: Survey = Survey()
    """The galaxies, and where they could have been seen."""
    tiles: Tiles | None = None
    """Catalogues with magnitudes in several bands, for tracers and the red sequence."""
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
    catalogues: dict[Name, Catalogue] = {}
    """Further catalogues, by name. Each has its own `survey`, `tracers`, `tracer_nside` and
    `samples` (by default one, of its name). It shares `measure`, and gets `setups` and what `lrg`
    gets from the top unless it sets its own."""
    lrg: Lrg | None = None
    """The red-sequence analysis. It also takes every setting from `cross` to here, and gets
    `correction`, `clones`, `calibration`, `cosmology`, `fitting` and `mocks` (but not
    `mocks.flask`) from there unless it sets its own. Its other defaults are those of Vakili et al.
    (2020): 15 bins over 10–100′, the MICE cosmology, mocks with a bias of 1.8, and `ridge` to
    compare."""
    blinding: Blinding = Blinding()
    """How fits are blinded."""

    @property
    def analyses(self) -> dict[str, Analysis]:
        return {"bright": self, **self.catalogues} | ({"lrg": self.lrg} if self.lrg else {})

    @property
    def measured(self) -> list[str]:
        """The analyses that have both galaxies and a sky."""
        able = {"bright": self.survey.has_galaxies, "lrg": self.survey.mask}
        return [name for name in self.analyses if able.get(name, True)]

    @property
    def is_kids(self) -> bool:
        """Whether the tiles have KiDS's bands."""
        return bool(self.tiles and tuple(self.tiles.photometry.bands) == presets.BANDS)

    def data_of(self, analysis: str) -> Config | Catalogue:
        """That which has an analysis's `survey`, `tracers` and `setups`."""
        return self.catalogues.get(analysis, self)

    def group_of(self, analysis: str) -> list[str]:
        """The analyses that share one data vector."""
        return [analysis] if analysis == "lrg" else ["bright", *self.catalogues]

    def samples_of(self, analysis: str) -> list[str]:
        return list(
            self.lrg.bins if analysis == "lrg" and self.lrg else self.data_of(analysis).samples
        )

    def all_cross(self, analysis: str) -> list[Pair]:
        """The cross-correlations in an analysis's data vector."""
        return [p for name in self.group_of(analysis) for p in self.analyses[name].cross or []]

    def cross_of(self, analysis: str) -> list[Pair]:
        """Those between its own samples."""
        return [p for p in self.all_cross(analysis) if set(p) <= set(self.samples_of(analysis))]

    def pairs_of(self, analysis: str) -> list[Pair]:
        """Every correlation that it measures."""
        autos = [(name, name) for name in self.samples_of(analysis)]
        return distinct_pairs(autos + self.cross_of(analysis))

    def corrections_of(self, analysis: str) -> list[str]:
        """The set-ups that are applied to the survey, the one that gives the answer first."""
        settings = self.analyses[analysis]
        names = [settings.correction, *(settings.compare or [])]
        return list(dict.fromkeys(names)) if offered(self.data_of(analysis)) else []

    def imprint(self, contamination: str, analysis: str) -> tuple[str, float]:
        """The set-up behind a contamination, and the multiple of its δ_OR."""
        return split_strength(contamination, self.data_of(analysis).setups)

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
        settings["setups"] = merged(built_in(), settings.get("setups") or {})
        if isinstance(others := settings.get("catalogues"), dict):
            settings["catalogues"] = {n: filled_in(n, own, settings) for n, own in others.items()}
        return settings

    @model_validator(mode="after")
    def _resolve(self) -> Self:
        if not self.samples and self.survey.redshift == presets.REDSHIFT:
            for name, (low, high) in presets.BRIGHT_BINS.items():
                self.samples[name] = SampleCut(cut=f"{low} < {presets.REDSHIFT} <= {high}")
            self.cross = presets.BRIGHT_CROSS if self.cross is None else self.cross
        self.samples = self.samples or {"total": SampleCut()}
        self._resolve_catalogues()
        if self.lrg and self.tiles:
            self.lrg.resolve(self.tiles.photometry)
        if len({Path(path).name for path in self.downloads}) < len(self.downloads):
            raise ValueError("two `downloads` have the same file name. Rename one.")
        if self.lrg and not self.survey.mask and (self.survey.has_galaxies or self.tracers):
            raise ValueError("`lrg` needs a `survey.mask`, to know the survey's area.")
        self.blinding.key = self.blinding.key or f"blinding/{self.name}.key"
        if Path(self.blinding.key).resolve().is_relative_to(Path("results").resolve()):
            raise ValueError("keep `blinding.key` outside results/, which is shared and deleted.")
        for name, analysis in self.analyses.items():
            self._resolve_analysis(name, analysis)
        return self

    def _resolve_catalogues(self) -> None:
        if not self.survey.has_galaxies and (self.catalogues or self.reference or not self.lrg):
            raise ValueError("`survey.catalogue` is missing. Give that, or `survey.counts`.")
        taken: list[str] = []
        for name in self.group_of("bright"):
            data = self.data_of(name)
            _check_data(data)
            read = [t.table for t in data.tracers.values()]
            read.append(data.survey.mask.path if data.survey.mask else None)
            if data is not self and ("tiles" in read or not data.survey.has_galaxies):
                raise ValueError(
                    f"`catalogues.{name}` needs its own galaxies, and cannot use tiles."
                )
            if not self.tiles and (self.lrg or "tiles" in read):
                raise ValueError("`tiles` is missing, and `lrg`, the mask or a tracer needs it.")
            for sample in data.samples.keys() & taken:
                raise ValueError(f"two catalogues have a sample `{sample}`. Rename one.")
            taken += data.samples
        if self.reference and self.survey.counts:
            raise ValueError("`reference` needs a `survey.catalogue`, not `counts`.")

    def _resolve_analysis(self, name: str, analysis: Analysis) -> None:
        samples, validation, data = self.samples_of(name), analysis.validation, self.data_of(name)
        prefix = {"bright": "", "lrg": "lrg."}.get(name, f"catalogues.{name}.")
        self._resolve_fits(name, analysis, prefix)
        maps = analysis.mocks.flask and analysis.mocks.flask.maps
        if maps and len(samples) > 1 and "{field}" not in maps:
            raise ValueError("each sample has its own FLASK map. Put `{field}` in `maps`.")
        group = self.group_of(name)
        if name == "lrg" or not any(self.data_of(other).survey.patch for other in group):
            fitted = any(self.analyses[other].fits for other in group)
            analysis.measure.patches = analysis.measure.patches or (100 if fitted else 31)
        elif analysis.measure.patches:
            raise ValueError("give either `survey.patch` or `measure.patches`.")
        if analysis.compare is None:
            own = data.setups.get(analysis.correction, data.setups["som"])
            other = rivals(own.kind, len(offered(data)))
            analysis.compare = ["100A"] if _can_run(data, "100A") else other
        analysis.clones *= name == "lrg" or not data.survey.counts
        main = ["total" if "total" in samples else samples[0]]
        validation.samples = validation.samples or list(analysis.fits) or main
        papers = [
            b
            for b in presets.CONTAMINATIONS
            if name != "lrg" and _can_run(data, self.imprint(b, name)[0])
        ]
        validation.biases = validation.biases or papers or [analysis.correction]

        everyone = [sample for other in group for sample in self.samples_of(other)]
        _known(
            f"{prefix}cross", (s for pair in analysis.cross or [] for s in pair), everyone, "sample"
        )
        _known(f"{prefix}validation.samples", validation.samples, samples, "sample")
        _check_setups(data, f"{prefix}correction` or `compare", self.corrections_of(name))
        if offered(data):
            used = [*validation.biases, *(first for first, _ in validation.pairs)]
            used = [self.imprint(each, name)[0] for each in used] + [r for _, r in validation.pairs]
            _check_setups(data, f"{prefix}validation", used)

    def _resolve_fits(self, name: str, analysis: Analysis, prefix: str) -> None:
        red, data = analysis is self.lrg, self.data_of(name)
        _known(f"{prefix}fits", analysis.fits, self.samples_of(name), "sample")
        if red:
            analysis.fits = {s: analysis.fits.get(s, Fit()) for s in self.samples_of(name)}
        made = self.synthetic and name not in self.catalogues
        physics = analysis.fitting.physics or ("limber" if made else "full")
        analysis.fitting = analysis.fitting.model_copy(update={"physics": physics})
        for sample in () if red else analysis.fits:
            if data.survey.redshift_error is None and not data.samples[sample].nz:
                raise ValueError(
                    f"fitting `{sample}` needs its true n(z). Give its `nz`, or `survey.redshift` "
                    "and `survey.redshift_error`: a column, a number that is multiplied by 1 + z, "
                    "or 0 for spectra."
                )
        others = [s for other in self.group_of("bright") for s in self.samples_of(other)]
        if red and analysis.fits.keys() & others:
            raise ValueError("a sample has the name of a red bin. Rename it.")


def offered(data: Config | Catalogue) -> list[str]:
    """The tracers that a correction may use."""
    return [name for name, tracer in data.tracers.items() if not tracer.check_only]


def _check_data(data: Config | Catalogue) -> None:
    for name in (*data.tracers, *data.samples):
        if name.upper() in ("PIXEL", "UNMASKED_FRACTION"):
            raise ValueError(f"`{name}` is a column of the maps that are written. Rename it.")
    for name, setup in data.setups.items():
        if name in RESERVED:
            raise ValueError(f"`{name}` has another meaning. Give the set-up a different name.")
        setup.offer(name, offered(data))
    for name, sample in data.samples.items():
        if sample.cut if data.survey.counts else sample.counts:
            raise ValueError(
                f"the sample `{name}` takes a `cut` of a `survey.catalogue`, and its own `counts` "
                "only beside `survey.counts`."
            )
    for name, tracer in data.tracers.items():
        if tracer.column and not (tracer.table or data.survey.catalogue):
            raise ValueError(f"there is no catalogue for the tracer `{name}`. Give its `table`.")


def _can_run(data: Config | Catalogue, setup: str) -> bool:
    needed = data.setups[setup].tracers
    return bool(needed and set(needed) <= set(offered(data)))


def _check_setups(data: Config | Catalogue, key: str, names: list[str]) -> None:
    _known(key, names, data.setups, "set-up")
    for name in names:
        _known(f"setups.{name}", data.setups[name].tracers or [], data.tracers, "tracer")


def _has_catalogue(settings: dict[str, Any]) -> bool:
    return isinstance(survey := settings.get("survey"), dict) and bool(
        {"catalogue", "counts"} & set(survey)
    )


def _known(key: str, names: Iterable[str], known: Collection[str], kind: str) -> None:
    for name in names:
        if name not in known:
            raise ValueError(
                f"`{key}` names `{name}`, which is not a {kind}. {suggestion(name, known)}"
            )
