"""The red-sequence template p(c | m, z): a Gaussian about a line in colour and magnitude."""

from dataclasses import dataclass

import numpy as np

from wtheta.magnitudes import to_flux
from wtheta.redsequence.colours import Photometry
from wtheta.redsequence.kernels import gaussian_terms
from wtheta.redsequence.splines import lookup


@dataclass(frozen=True, eq=False)
class Template:
    """Tables, in magnitudes, whose last axis runs over the even redshift grid `z`."""

    z: np.ndarray
    m_ref: np.ndarray
    intercept: np.ndarray
    """b(z), of shape (colours, z)."""
    slope: np.ndarray
    """a(z), of shape (colours, z)."""
    intrinsic: np.ndarray
    """The covariance of true colours, of shape (colours, colours, z)."""
    error_scale: np.ndarray
    """The factor on each band's quoted errors."""

    @property
    def zero_point(self) -> np.ndarray:
        """The ridge's colours at m = 0."""
        return self.intercept - self.slope * self.m_ref

    def colours(self, z: np.ndarray, ref_mag: np.ndarray) -> np.ndarray:
        """c = b(z) + a(z) (m − m_ref(z)), of shape (colours, N)."""
        return lookup(z, self.z, self.zero_point) + lookup(z, self.z, self.slope) * ref_mag

    def covariance(self, z: np.ndarray, photometry: Photometry) -> np.ndarray:
        """The covariance of observed colours, of shape (colours, colours, N)."""
        variances = photometry.variances(self.error_scale)
        return add_noise(lookup(z, self.z, self.intrinsic), variances)

    def chi2(self, z: np.ndarray, photometry: Photometry) -> np.ndarray:
        """χ² of each galaxy's colours and upper limits at its own redshift."""
        expected = self.colours(z, photometry.ref_mag)
        residual = np.ascontiguousarray(photometry.colours.T - expected)
        chi2, det = np.empty((2, len(z)))
        gaussian_terms(residual, self.covariance(z, photometry), chi2, det)
        rows = np.flatnonzero(photometry.limited.any(axis=1))
        chi2[rows] += _limit_chi2(expected.T[rows], photometry[rows])
        return chi2


def add_noise(covariance: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """Add, in place, the tridiagonal covariance of colours that (N, bands) variances imply."""
    for a in range(len(covariance)):
        covariance[a, a] += variances[:, a] + variances[:, a + 1]
        if a:
            covariance[a, a - 1] -= variances[:, a]
            covariance[a - 1, a] -= variances[:, a]
    return covariance


def _limit_chi2(expected: np.ndarray, photometry: Photometry) -> np.ndarray:
    """Σ max(0, S/N − 1)² over undetected bands, with the S/N that the expected colours predict."""
    shape = -np.cumsum(np.pad(expected, ((0, 0), (1, 0))), axis=1)
    best = photometry.variances().argmin(axis=1)[:, None]
    predicted = shape + np.take_along_axis(photometry.mag - shape, best, axis=1)
    signal = to_flux(np.where(photometry.limited, predicted - photometry.mag_err, 0))
    return (np.maximum(signal - 1, 0) ** 2).sum(axis=1)
