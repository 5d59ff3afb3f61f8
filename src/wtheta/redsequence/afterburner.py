"""The empirical correction of redshifts and their errors, from spectra."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from wtheta.errors import InputError
from wtheta.redsequence.splines import MAD_TO_SIGMA, median_spline, slices

COVERAGE_WIDTH = 0.05


@dataclass(frozen=True, eq=False)
class Afterburner:
    """Tables over the uncorrected redshift `z`."""

    z: np.ndarray
    offset: np.ndarray
    """The median of z_spec − z."""
    scale: np.ndarray
    """The factor on σ_z that gives scaled residuals a robust width of 1."""

    @classmethod
    def neutral(cls, grid: np.ndarray) -> Self:
        """No correction."""
        return cls(grid, np.zeros(len(grid)), np.ones(len(grid)))

    @classmethod
    def fit(cls, z: np.ndarray, sigma_z: np.ndarray, z_spec: np.ndarray, grid: np.ndarray) -> Self:
        """Fit both splines to uncorrected estimates of galaxies with spectra."""
        offset = median_spline(z, z_spec - z, grid, spacing=0.05, step=0.004)
        pull = np.abs(z_spec - z - np.interp(z, grid, offset)) / sigma_z
        ln_pull = np.log(np.maximum(MAD_TO_SIGMA * pull, 1e-3))
        return cls(grid, offset, np.exp(median_spline(z, ln_pull, grid, spacing=0.1, step=0.2)))

    def __call__(self, z: np.ndarray, sigma_z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The corrected redshifts and errors."""
        return z + np.interp(z, self.z, self.offset), sigma_z * np.interp(z, self.z, self.scale)


def require_spectra(z: np.ndarray, z_range: tuple[float, float], *, least: int, what: str) -> None:
    """Refuse a redshift range in which some slice has too few spectra to pin a spline."""
    counts, edges = np.histogram(z, slices(*z_range, COVERAGE_WIDTH))
    if (short := np.flatnonzero(counts < least)).size:
        where = ", ".join(f"{counts[i]} at {edges[i]:.2f} < z < {edges[i + 1]:.2f}" for i in short)
        raise InputError(
            f"Too few {what}: {where}, where each slice needs {least}. "
            "Add spectra at these redshifts, or set a narrower z_range."
        )
