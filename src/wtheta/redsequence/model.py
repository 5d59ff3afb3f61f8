"""A trained red-sequence model, and the redshifts that it gives."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from astropy.table import Table
from numpy.typing import ArrayLike

from wtheta.distances import volume_element
from wtheta.errors import InputError
from wtheta.magnitudes import to_flux
from wtheta.redsequence.afterburner import Afterburner
from wtheta.redsequence.colours import Photometry
from wtheta.redsequence.kernels import scan_redshifts
from wtheta.redsequence.luminosity import luminosity_ratio
from wtheta.redsequence.template import Template

BATCH = 4096
"""Rows handled at a time, so that temporary arrays stay in the processor's cache."""


@dataclass(frozen=True, eq=False)
class Model:
    """The template, the prior on redshift and the afterburner."""

    template: Template
    afterburner: Afterburner
    m_pivot: np.ndarray
    """The pivot magnitude on the template's grid."""
    alpha: float
    """The faint-end slope of the prior's Schechter function."""
    knee: float
    """That function's L*, in units of L_pivot."""

    @property
    def z_range(self) -> tuple[float, float]:
        return float(self.template.z[0]), float(self.template.z[-1])

    def pivot(self, z: np.ndarray | float) -> np.ndarray:
        """m_pivot(z), within the model's range."""
        return np.asarray(np.interp(z, self.template.z, self.m_pivot))

    def estimate(self, mag: ArrayLike, mag_err: ArrayLike, ref_mag: ArrayLike) -> Table:
        """`z_red, sigma_z, chi2, l_ratio` and `at_edge`, with one row for each input row.

        Rows that are not usable (see `Photometry`) hold NaN. Redshifts never leave `z_range`:
        `at_edge` marks those that stopped at an end of it, and so are only bounds.
        """
        photometry = Photometry.of(mag, mag_err, ref_mag)
        if photometry.mag.shape[1] != len(self.template.error_scale):
            raise InputError(
                f"The model was trained on {len(self.template.error_scale)} bands but got "
                f"{photometry.mag.shape[1]}. Pass the same bands, with NaN for any that you lack."
            )
        values = np.full((4, len(photometry)), np.nan)
        at_edge = np.zeros(len(photometry), bool)
        for start in range(0, len(photometry), BATCH):
            rows = start + np.flatnonzero(photometry[start : start + BATCH].usable)
            batch = photometry[rows]
            peak, width = self._scan(batch)
            z, sigma_z = self.afterburner(
                peak, width, luminosity_ratio(batch.ref_mag, self.pivot(peak))
            )
            at_edge[rows] = self._at_edge(peak) | self._at_edge(z)
            z = np.clip(z, *self.z_range)
            values[:, rows] = z, sigma_z, *self.evaluate(z, batch)
        names = ("z_red", "sigma_z", "chi2", "l_ratio", "at_edge")
        return Table([*values, at_edge], names=names, copy=False)

    def evaluate(self, z: np.ndarray, photometry: Photometry) -> tuple[np.ndarray, np.ndarray]:
        """χ² and L / L_pivot of usable galaxies at given redshifts."""
        chi2 = np.empty(len(z))
        for start in range(0, len(z), BATCH):
            rows = slice(start, start + BATCH)
            chi2[rows] = self.template.chi2(z[rows], photometry[rows])
        return chi2, luminosity_ratio(photometry.ref_mag, self.pivot(z))

    def _scan(self, photometry: Photometry) -> tuple[np.ndarray, np.ndarray]:
        """The peak and half the 16–84% range of p(z | m, c) ∝ p(c | m, z) x^(α+1) e^(−x) dV/dz.

        Here x = L / L*(z). Its factor of the galaxy's own flux does not depend on z.
        """
        template, grid = self.template, self.template.z
        knee_flux = self.knee * to_flux(self.m_pivot)
        peak, width = scan_redshifts(
            photometry.colours,
            photometry.variances(template.error_scale),
            photometry.ref_mag,
            to_flux(photometry.ref_mag),
            template.zero_point,
            template.slope,
            template.intrinsic,
            np.log(volume_element(grid)) - (self.alpha + 1) * np.log(knee_flux),
            knee_flux,
        )
        return np.interp(peak, np.arange(len(grid)), grid), width * (grid[1] - grid[0])

    def _at_edge(self, z: np.ndarray) -> np.ndarray:
        low, high = self.z_range
        return (z <= low) | (z >= high)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Everything in the model, as float arrays by name."""
        own = {"m_pivot": self.m_pivot, "alpha": self.alpha, "knee": self.knee}
        parts = vars(self.template) | vars(self.afterburner) | own
        return {name: np.array(value, dtype=float) for name, value in parts.items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, ArrayLike]) -> Self:
        """The inverse of `to_arrays`, for arrays of any byte order."""

        def read(name: str) -> np.ndarray:
            if name not in arrays:
                raise InputError(f"The stored red-sequence model lacks {name!r}. Train it again.")
            return np.array(arrays[name], dtype=float, order="C")

        def build(part: Any) -> Any:
            return part(*(read(field.name) for field in fields(part)))

        scalars = read("alpha").item(), read("knee").item()
        return cls(build(Template), build(Afterburner), read("m_pivot"), *scalars)
