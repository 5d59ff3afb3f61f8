"""What calibration and validation ask of any way to estimate a Selection."""

from typing import Literal, Protocol

import numpy as np

from wtheta.sky.maps import Selection
from wtheta.sky.sample import Sample


class Estimator(Protocol):
    def select(
        self, sample: Sample, *, parent: Sample | None = None, randoms: Sample | None = None
    ) -> Selection:
        """The Selection of a sample cut from `parent`. A user's `randoms` measure areas."""


class Method(Estimator, Protocol):
    @property
    def nside(self) -> int:
        """The resolution of the selections that it makes."""

    @property
    def apply(self) -> Literal["randoms", "weights"]:
        """Whether the selection shapes the randoms, or its inverse weights the galaxies."""

    @property
    def adaptive(self) -> bool:
        """Whether it fits more freely the stronger the systematic is, and so absorbs more."""

    def carrier(self, rng: np.random.Generator) -> Estimator:
        """That whose estimate of the data's selection is imprinted on calibration mocks."""


def is_faithful(method: Method) -> bool:
    """Whether a method says, by `faithful = True`, that its selections are right as they stand.

    It is then calibrated on mocks with just that selection, and not over a range of strengths.
    """
    return getattr(method, "faithful", False)
