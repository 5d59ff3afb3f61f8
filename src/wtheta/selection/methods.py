"""What every way to estimate a Selection has, and what it may change."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np
from astropy.table import Table

from wtheta.selection.clones import draw_clones, room_for_clones, stratified
from wtheta.sky.coverage import seen_by
from wtheta.sky.maps import Apply, Footprint, Selection
from wtheta.sky.pixels import find
from wtheta.sky.sample import Sample
from wtheta.sky.tracers import Tracers


@dataclass(frozen=True, eq=False)
class BaseRecipe:
    """A method's settings. The config checks and documents a subclass's fields by their types."""

    __pydantic_config__: ClassVar = {"use_attribute_docstrings": True, "allow_inf_nan": False}

    tracers: Sequence[str]
    apply: Apply = field(default="randoms", kw_only=True)


class Choice(NamedTuple):
    """A term that a method chose for a sample."""

    tracers: str
    term: str
    delta_chi2: float
    parameters: float


def tracers_in(terms: Table) -> list[str]:
    """Those that a table of choices names, in its order."""
    return [name for name in dict.fromkeys(" ".join(terms["tracers"]).split()) if name != "-"]


class SomView(NamedTuple):
    """A self-organising map, to be drawn as in J21's Fig. 4."""

    planes: Mapping[str, np.ndarray]
    """Each tracer's value in each cell."""
    clusters: np.ndarray
    contrast: np.ndarray
    """δ_OR in each cluster."""


class Estimator(Protocol):
    def select(
        self, sample: Sample, *, parent: Sample | None = None, randoms: Sample | None = None
    ) -> Selection: ...


class Method(ABC):
    """A way to estimate a Selection from tracers. A subclass need only define `select`.

    Where a member takes `randoms`, they are the user's own, and measure areas in place of the
    footprint.
    """

    recipe_type: ClassVar[type[BaseRecipe]] = BaseRecipe
    faithful: ClassVar[bool] = False
    """Whether its selections are right as they stand.

    It is then calibrated on mocks with just that selection, and not over a range of strengths.
    """
    chooses: ClassVar[bool] = False
    """Whether `explained` lists the terms that it chose."""

    def __init__(self, recipe: Any, footprint: Footprint, tracers: Tracers):
        self.recipe, self.footprint, self.tracers = recipe, footprint, tracers

    def __repr__(self) -> str:
        return f"<{type(self).__name__} on {', '.join(self.recipe.tracers)}>"

    @classmethod
    def kind(cls, recipe: Any) -> type[Method]:
        """The class that training on a recipe gives."""
        return cls

    @classmethod
    def train(
        cls,
        recipe: Any,
        footprint: Footprint,
        tracers: Tracers,
        rng: np.random.Generator,
        *,
        galaxies: Sample | None = None,
        threads: int = 1,
    ) -> Method:
        """Learn whatever serves every sample. By default there is nothing to learn."""
        return cls.restore(recipe, footprint, tracers, {})

    def state(self) -> dict[str, np.ndarray]:
        """What `train` learned, to be stored."""
        return {}

    @classmethod
    def restore(
        cls, recipe: Any, footprint: Footprint, tracers: Tracers, state: Mapping[str, np.ndarray]
    ) -> Method:
        """The trained method that has a `state`."""
        return cls(recipe, footprint, tracers)

    @abstractmethod
    def select(
        self, sample: Sample, *, parent: Sample | None = None, randoms: Sample | None = None
    ) -> Selection:
        """The Selection of a sample, which was cut from `parent` or else stands alone."""

    def explained(
        self, sample: Sample, *, parent: Sample | None = None, randoms: Sample | None = None
    ) -> tuple[Selection, list[Choice]]:
        """The same, with the terms behind it."""
        return self.select(sample, parent=parent, randoms=randoms), []

    @property
    def nside(self) -> int:
        """The resolution of the selections that it makes."""
        return self.tracers.grid.nside

    @property
    def apply(self) -> Apply:
        """Whether the selection shapes the randoms, or its inverse weights the galaxies."""
        return self.recipe.apply

    @property
    def adaptive(self) -> bool:
        """Whether it fits more freely the stronger the systematic is, and so absorbs more."""
        return False

    @property
    def pixelwise(self) -> bool:
        """Whether it looks only at counts in its pixels, so that its mocks need no points."""
        return False

    def for_mocks(self, sample: Sample, randoms: Sample | None = None) -> Method:
        """What corrects the mocks that calibrate one sample."""
        return self

    def carrier(self, rng: np.random.Generator) -> Estimator:
        """That whose estimate of the data's selection is imprinted on calibration mocks."""
        return self

    def clones(
        self,
        galaxies: Sample,
        factor: int,
        rng: np.random.Generator,
        *,
        randoms: Sample | None = None,
        samples: Sequence[tuple[Sample, Selection]] = (),
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Chunks of (parent galaxy, point), `factor` for each galaxy.

        They follow the selection of the smallest of the `samples` that holds their parent, or
        else that of all the galaxies.
        """
        grid = seen_by(randoms, self.tracers.grid.resampled(self.nside))
        sky = room_for_clones(self.footprint, self.nside, randoms)
        waiting = np.ones(len(galaxies), bool)
        for sample, selection in [*sorted(samples, key=lambda s: len(s[0])), (galaxies, None)]:
            rows = np.flatnonzero(waiting & (find(sample.points, galaxies.points) >= 0))
            if len(rows):
                waiting[rows] = False
                followed = selection or self.select(galaxies, randoms=randoms)
                strata = stratified(grid, followed, galaxies[rows], rng)
                for parent, points in draw_clones(*strata, sky, factor, rng):
                    yield rows[parent], points

    def som_view(
        self, sample: Sample, selection: Selection, used: Sequence[str], randoms: Sample | None
    ) -> SomView | None:
        """Its map, if it has one, for a sample whose selection `used` some tracers."""
        return None


def is_faithful(method: Method) -> bool:
    """Calibration takes any object with `select`, `nside`, `apply`, `adaptive` and `carrier`."""
    return getattr(method, "faithful", False)


def for_mocks(method: Method, sample: Sample, randoms: Sample | None) -> Method:
    return method.for_mocks(sample, randoms) if isinstance(method, Method) else method
