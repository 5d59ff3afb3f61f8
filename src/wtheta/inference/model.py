"""The model of one sample's w(θ): b² times a table over the redshift shift δz."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.interpolate import BSpline, make_interp_spline

from wtheta import theory
from wtheta.clustering.bins import Bins
from wtheta.errors import InputError
from wtheta.sky.counts import Pixelisation
from wtheta.sky.maps import Footprint
from wtheta.sky.pixels import ARCMIN
from wtheta.sky.redshifts import Redshifts
from wtheta.theory import Cosmology

DZ_REACH = 5
"""The Gaussian prior on δz ends this many widths from zero."""
DZ_NODES = 7


@dataclass(frozen=True)
class Setup:
    """What is assumed about a sample. The defaults for b and the scale cut are V20's."""

    name: str
    redshifts: Redshifts
    prior: tuple[float, float] = (1, 3)
    """The range of the uniform prior on b."""
    dz_width: float = 0
    """The width of the Gaussian prior on δz (V20 Eq. 14). Zero fixes δz."""
    min_scale: float = 8
    """The smallest comoving separation that is fitted, in Mpc/h."""
    family: str = ""
    """Samples of one family share a passive-evolution fit."""

    def __post_init__(self) -> None:
        if not 0 <= self.prior[0] < self.prior[1] < np.inf:
            raise InputError(f"The bias prior of `{self.name}` must have 0 ≤ low < high.")
        if not 0 <= DZ_REACH * self.dz_width < self.redshifts.mean:
            raise InputError(
                f"The prior width on δz of `{self.name}` must be from 0 to "
                f"{self.redshifts.mean / DZ_REACH:.3g}, so that its redshifts stay positive."
            )
        if not self.min_scale >= 0:
            raise InputError(f"The scale cut of `{self.name}` must be 0 Mpc/h or more.")

    def shifts(self, count: int) -> np.ndarray:
        """Evenly spaced δz across the prior; only zero if δz is fixed."""
        reach = DZ_REACH * self.dz_width
        return np.linspace(-reach, reach, count if reach else 1)


@dataclass(frozen=True, eq=False)
class Model:
    """The expected measurement in the bins that pass the scale cut."""

    setup: Setup
    bins: Bins
    """All the measured bins, before the cut."""
    theta_min: float
    """The scale cut in arcmin."""
    table: np.ndarray
    """w(θ) less the integral constraint for b = 1, of shape (δz nodes, all bins)."""
    constraint: float
    """The integral constraint for b = 1 and δz = 0."""

    @property
    def kept(self) -> np.ndarray:
        return self.bins.between(self.theta_min, np.inf)

    @cached_property
    def _spline(self) -> BSpline:
        nodes = self.setup.shifts(len(self.table))
        return make_interp_spline(nodes, self.table[:, self.kept], k=min(3, len(nodes) - 1))

    def __call__(self, b: np.ndarray | float, dz: np.ndarray | float = 0) -> np.ndarray:
        """V20 Eq. 8. The parameters broadcast, and the bins are a new last axis."""
        return np.square(b)[..., None] * self._spline(dz)


def minimum_angle(scale: float, z: float, cosmology: Cosmology) -> float:
    """The angle in arcmin of a comoving scale in Mpc/h at redshift z (V20 Sect. 5.3.3)."""
    distance = theory.ccl_cosmology(cosmology).comoving_radial_distance(1 / (1 + z))
    return float(scale / (distance * cosmology.h) / ARCMIN)


def true_redshifts(estimated: Redshifts, dz: float) -> Redshifts:
    """n_true, given that the estimate is n_true(z − δz) (V20 Sect. 5.1), cut at z = 0."""
    z = estimated.z - dz
    positive = np.unique(z.clip(min=0))
    return Redshifts(positive, np.interp(positive, z, estimated.n))


def build_model(
    setup: Setup,
    bins: Bins,
    footprint: Footprint,
    cosmology: Cosmology,
    pixelisation: Pixelisation | None = None,
) -> Model:
    """Tabulate the model, smoothed like any map of counts that was measured.

    Calls in one process share a single run of CAMB for each cosmology.
    """
    theta_min = minimum_angle(setup.min_scale, setup.redshifts.mean, cosmology)
    if bins.between(theta_min, np.inf).sum() < 2:
        raise InputError(
            f"Fewer than two bins of `{setup.name}` lie above its scale cut of {theta_min:.1f}′ "
            f"({setup.min_scale:g} Mpc/h). Measure to wider angles, or lower the cut."
        )
    shifted = [true_redshifts(setup.redshifts, dz) for dz in setup.shifts(DZ_NODES)]
    spectra = np.array([theory.matter_spectra(cosmology, [nz])[0, 0] for nz in shifted])
    spectra *= pixelisation.window(theory.ELL) if pixelisation else 1
    constraints = theory.integral_constraint(spectra, footprint)
    table = theory.binned_w(spectra, bins.edges) - constraints[:, None]
    return Model(setup, bins, theta_min, table, float(constraints[len(constraints) // 2]))
