"""Mocks of the survey in config/wide.yaml, for the benchmarks of the correction.

Every job is kept under results/benchmarks, so a run that is stopped goes on where it was. Delete
that folder after changing the package.
"""

import os
import sys
from collections.abc import Iterable
from functools import cached_property, lru_cache, partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import yaml
from joblib import Memory
from threadpoolctl import threadpool_limits

from wtheta.clustering.bins import Bins
from wtheta.clustering.map_engine import GridEstimator
from wtheta.config.wide import TRACERS
from wtheta.seeds import stream
from wtheta.selection.organised import OrganisedRandoms
from wtheta.selection.recipe import Recipe
from wtheta.simulate.lenses import BINS
from wtheta.simulate.lognormal import Fields, Parent
from wtheta.simulate.systematics import Systematic, systematic
from wtheta.simulate.wide import WideSurvey
from wtheta.sky.maps import SkyMap
from wtheta.sky.patches import Patches, make_patches
from wtheta.sky.sample import Sample
from wtheta.sky.tracers import Tracers
from wtheta.theory import Cosmology, matter_spectra

CONFIG = yaml.safe_load((Path(__file__).parents[1] / "config/wide.yaml").read_text())
LENS, ANGLES, MOCKS = BINS["4"], Bins(3, 300, 30), 30
SMALL = ((50, 64, -40, -29.5),)
"""The stripe of a survey of 100 deg²."""

kept = Memory("results/benchmarks", verbose=0).cache


class Case(NamedTuple):
    shape: str
    rms: float
    haloes: bool = False
    small: bool = False
    tracers: int = len(TRACERS)

    def __str__(self) -> str:
        name = f"{self.shape}, {self.rms:.0%}" if self.rms else "none"
        notes = {"haloes": self.haloes, "100 deg²": self.small, "50 tracers": self.tracers == 50}
        return ", ".join([name, *(note for note, applies in notes.items() if applies)])


CLEAN, TYPICAL = Case("smooth", 0), Case("smooth", 0.08)
USUAL = [CLEAN, *(Case(s, rms) for s in ("smooth", "steps") for rms in (0.04, 0.08, 0.15, 0.25))]
UNUSUAL = [Case("periodic", 0.1), Case("stars", 0.1)]


class Sky:
    """The survey without its galaxies."""

    def __init__(self, small: bool):
        wanted = CONFIG["synthetic"]
        stripes = SMALL if small else wanted["stripes"]
        self.survey = WideSurvey.draw(stripes, wanted["coverage"], CONFIG["seed"])
        self.footprint = self.survey.footprint
        self.tracers = Tracers(self.survey.grid, self.survey.maps).coarsened(1024)
        self.spectra = wanted["bias"] ** 2 * matter_spectra(Cosmology(), [LENS.redshifts])
        self.fields = Fields(self.survey.grid)
        self.estimator = GridEstimator(self.footprint, ANGLES, 6)

    @cached_property
    def patches(self) -> Patches:
        return make_patches(self.footprint, 31)


class Mock(NamedTuple):
    galaxies: Sample
    parent: Parent
    field: SkyMap


@lru_cache(maxsize=2)
def sky(small: bool) -> Sky:
    return Sky(small)


@lru_cache(maxsize=1)
def default(small: bool, count: int) -> OrganisedRandoms:
    """The default correction, offered the first `count` maps."""
    own = sky(small)
    return OrganisedRandoms(Recipe(list(own.tracers.maps)[:count]), own.footprint, own.tracers, 1)


@lru_cache(maxsize=16)
def effect(case: Case) -> Systematic:
    survey = sky(case.small).survey
    return systematic(case.shape, case.rms, survey.grid, survey.maps)


def mock(case: Case, index: int, use: str = "judging") -> Mock:
    own, rng = sky(case.small), stream(CONFIG["seed"], "benchmark", use, str(case), index)
    (field,) = own.fields.lognormal(own.spectra, rng)
    parent = own.survey.parent(field, LENS.density, rng, haloes=case.haloes)
    return Mock(own.survey.observed(parent, effect(case), LENS.density, rng), parent, field)


def each(job: Any, arguments: Iterable[tuple]) -> list[Any]:
    """On as many cores as the variable CORES says, or two."""
    arguments = list(arguments)
    if waiting := [a for a in arguments if not job.check_call_in_cache(*a)]:
        sky(False)  # Drawn once, for the workers to inherit.
        cores = int(os.environ.get("CORES", "2"))
        with get_context("fork").Pool(cores, threadpool_limits, (1,)) as pool:
            pool.starmap(
                partial(_call, job.func.__module__, job.func.__name__), waiting, chunksize=1
            )
    return [job(*a) for a in arguments]


def _call(module: str, name: str, *arguments: object) -> None:
    """A kept function cannot be sent to a worker, but its name can."""
    getattr(sys.modules[module], name)(*arguments)


def signed(difference: np.ndarray, sigma: np.ndarray) -> np.ndarray:
    """The mean over 7–100′, in σ."""
    return (difference / sigma)[..., ANGLES.judged].mean(axis=-1)


def with_error(values: np.ndarray, added: float = 0) -> str:
    """The mean of independent values, and its error."""
    return f"{values.mean():+z.2f} ± {np.hypot(values.std(ddof=1) / len(values) ** 0.5, added):.2f}"
