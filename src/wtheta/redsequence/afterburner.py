"""The empirical correction of redshifts and their errors, from spectra."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from astropy.table import Table
from scipy.linalg import block_diag

from wtheta.errors import InputError
from wtheta.redsequence.colours import as_floats
from wtheta.redsequence.splines import (
    MAD_TO_SIGMA,
    basis,
    lookup,
    median_fit,
    median_spline,
    roughness,
    slices,
)

COVERAGE_WIDTH = 0.05
OFFSET_SPACING, TILT_SPACING, SCALE_SPACING = 0.05, 0.15, 0.1
INPUTS = ("z_red", "sigma_z", "l_ratio")

INTERLOPER_SIGMA = 4.0
"""Blue galaxies can pass for red ones at a lower redshift. Those this far off widen σ_z, but do
not move z_red."""

TILTED_RANGE = (0.3, 4.0)
"""In L_pivot. Beyond it, the correction stops changing with luminosity."""


@dataclass(frozen=True, eq=False)
class Afterburner:
    """Tables over the uncorrected redshift `z`.

    The median of z_spec − z is offset + tilt × ln(L / L_pivot). Without the tilt, the correction
    would be that of the bright galaxies that have spectra, and not that of the sample.
    """

    z: np.ndarray
    offset: np.ndarray
    tilt: np.ndarray
    scale: np.ndarray
    """The factor on σ_z that gives scaled residuals a robust width of 1."""

    @classmethod
    def neutral(cls, grid: np.ndarray) -> Self:
        """No correction."""
        return cls(grid, np.zeros(len(grid)), np.zeros(len(grid)), np.ones(len(grid)))

    @classmethod
    def fit(cls, estimates: Table, z_spec: np.ndarray, grid: np.ndarray) -> Self:
        """Fit the splines to the uncorrected `z_red, sigma_z, l_ratio` of galaxies with spectra."""
        z, sigma_z, l_ratio = (as_floats(estimates[name]) for name in INPUTS)
        level, tilted = basis(z, grid, OFFSET_SPACING), basis(z, grid, TILT_SPACING)
        design = np.hstack([level, tilted * _ln_luminosity(l_ratio)[:, None]])
        prior = block_diag(
            roughness(level.shape[1], 1, 0.004),
            roughness(tilted.shape[1], 1, 0.003) + roughness(tilted.shape[1], 0, 0.02),
        )
        distance = np.abs(z_spec - z) / sigma_z
        near = distance <= max(INTERLOPER_SIGMA, np.percentile(distance, 25))
        coefficients = median_fit(design[near], (z_spec - z)[near], prior)
        offset, tilt = np.split(coefficients, [level.shape[1]])
        pull = MAD_TO_SIGMA * np.abs(z_spec - z - design @ coefficients) / sigma_z
        ln_pull = np.log(np.maximum(pull, 1e-3))
        return cls(
            grid,
            basis(grid, grid, OFFSET_SPACING) @ offset,
            basis(grid, grid, TILT_SPACING) @ tilt,
            np.exp(median_spline(z, ln_pull, grid, spacing=SCALE_SPACING, step=0.2)),
        )

    def __call__(
        self, z: np.ndarray, sigma_z: np.ndarray, l_ratio: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The corrected redshifts and errors."""
        offset, tilt, scale = lookup(z, self.z, np.array([self.offset, self.tilt, self.scale]))
        return z + offset + tilt * _ln_luminosity(l_ratio), sigma_z * scale


def _ln_luminosity(l_ratio: np.ndarray) -> np.ndarray:
    return np.log(np.clip(l_ratio, *TILTED_RANGE))


def require_spectra(z: np.ndarray, z_range: tuple[float, float], *, least: int, what: str) -> None:
    """Refuse a redshift range in which some slice has too few spectra to pin a spline."""
    counts, edges = np.histogram(z, slices(*z_range, COVERAGE_WIDTH))
    if (short := np.flatnonzero(counts < least)).size:
        where = ", ".join(f"{counts[i]} at {edges[i]:.2f} < z < {edges[i + 1]:.2f}" for i in short)
        raise InputError(
            f"Too few {what}: {where}, where each slice needs {least}. "
            "Add spectra at these redshifts, or set a narrower z_range."
        )
