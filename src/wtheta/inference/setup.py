"""What a fit assumes about each sample."""

from dataclasses import dataclass

import numpy as np

from wtheta import theory
from wtheta.errors import InputError
from wtheta.inference.number_counts import NO_MAGNIFICATION
from wtheta.sky.pixels import ARCMIN
from wtheta.sky.redshifts import Redshifts

PARAMETERS = ("b", "dz", "stretch")
"""Of each sample. The stretch is the logarithm of the factor by which n(z) is widened."""
PRIOR = (0.0, 10.0)
REACH = 5
"""The Gaussian priors end this many widths from zero."""
MAX_STRETCH = 0.3


@dataclass(frozen=True)
class Setup:
    """The default scale cut is V20's."""

    name: str
    redshifts: Redshifts
    prior: tuple[float, float] = PRIOR
    """The range of the uniform prior on b."""
    dz_width: float = 0
    """The width of the Gaussian prior on δz (V20 Eq. 14). Zero fixes δz."""
    min_scale: float = 8
    """The smallest comoving separation that is fitted, in Mpc/h."""
    family: str = ""
    """Samples of one family share a passive-evolution fit."""
    stretch_width: float = 0
    magnification: float = NO_MAGNIFICATION

    def __post_init__(self) -> None:
        if not 0 <= self.prior[0] < self.prior[1] < np.inf:
            raise InputError(f"The bias prior of `{self.name}` must have 0 ≤ low < high.")
        if not 0 <= REACH * self.dz_width < self.redshifts.mean:
            raise InputError(
                f"The prior width on δz of `{self.name}` must be from 0 to "
                f"{self.redshifts.mean / REACH:.3g}, so that its redshifts stay positive."
            )
        if not 0 <= self.stretch_width <= MAX_STRETCH:
            raise InputError(f"The `stretch` of `{self.name}` must be from 0 to {MAX_STRETCH}.")
        if not self.min_scale >= 0:
            raise InputError(f"The scale cut of `{self.name}` must be 0 Mpc/h or more.")

    @property
    def widths(self) -> np.ndarray:
        """Of the priors on the `PARAMETERS`. That on b is flat."""
        return np.array([np.inf, self.dz_width, self.stretch_width])

    def grid(self, steps: np.ndarray) -> np.ndarray:
        """δz and the stretch at some multiples of their widths, by (2, point). Fixed ones are 0."""
        axes = (steps * width if width else [0] for width in self.widths[1:])
        return np.reshape(np.meshgrid(*axes), (2, -1))


def minimum_angle(scale: float, z: float, cosmology: theory.Cosmology) -> float:
    """The angle in arcmin of a comoving scale in Mpc/h at redshift z (V20 Sect. 5.3.3)."""
    distance = theory.ccl_cosmology(cosmology).comoving_radial_distance(1 / (1 + z))
    return float(scale / (distance * cosmology.h) / ARCMIN)


def true_redshifts(estimated: Redshifts, dz: float, stretch: float = 0) -> Redshifts:
    """n_true, given that the estimate is n_true(z − δz) (V20 Sect. 5.1), cut at z = 0."""
    z = estimated.z - dz + np.expm1(stretch) * (estimated.z - estimated.mean)
    positive = np.unique(z.clip(min=0))
    return Redshifts(positive, np.interp(positive, z, estimated.n))
