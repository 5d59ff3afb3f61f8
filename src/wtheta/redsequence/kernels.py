"""The hot loops. The last axis of each array runs over independent problems, for SIMD."""

import numpy as np
from numba import njit

compiled = njit(cache=True, nogil=True, error_model="numpy")

NEGLIGIBLE = 18.0
"""Redshifts whose ln p, before the determinant, is this far below the best are given p = 0."""


@compiled
def gaussian_terms(
    residual: np.ndarray, covariance: np.ndarray, chi2: np.ndarray, det: np.ndarray
) -> None:
    """Fill in χ² = rᵀC⁻¹r and det C by elimination, which overwrites r and C's lower triangle."""
    size, count = residual.shape
    chi2[:] = 0.0
    det[:] = 1.0
    for a in range(size):
        r, pivot = residual[a], covariance[a, a]
        for n in range(count):
            det[n] *= pivot[n]
            pivot[n] = 1.0 / pivot[n]
            chi2[n] += r[n] * r[n] * pivot[n]
        for b in range(a + 1, size):
            link, later = covariance[b, a], residual[b]
            for n in range(count):
                later[n] -= link[n] * pivot[n] * r[n]
            for c in range(a + 1, b + 1):
                other, entry = covariance[c, a], covariance[b, c]
                for n in range(count):
                    entry[n] -= link[n] * pivot[n] * other[n]


@compiled
def _quantile(cumulative: np.ndarray, share: float) -> float:
    """The fractional index at which a running sum reaches a share of its total."""
    level = share * cumulative[-1]
    above = max(int(np.searchsorted(cumulative, level)), 1)
    return above - (cumulative[above] - level) / (cumulative[above] - cumulative[above - 1])


@compiled
def _peak_and_width(
    exponent: np.ndarray, det: np.ndarray, cumulative: np.ndarray
) -> tuple[float, float]:
    """The mode and half the 16–84% range of p = exp(exponent) / √det, in grid steps."""
    last, top = len(exponent) - 1, -np.inf
    for n in range(last + 1):
        top = max(top, exponent[n])
    best, highest, total = 0, 0.0, 0.0
    cumulative[0] = 0.0
    for n in range(last + 1):
        if exponent[n] > top - NEGLIGIBLE:
            p = np.exp(exponent[n] - top) / np.sqrt(det[n])
            total += p
            if p > highest:
                best, highest = n, p
        cumulative[n + 1] = total
    peak = float(best)
    if 0 < best < last:  # The vertex of a parabola through ln p.
        left = exponent[best] - exponent[best - 1] - 0.5 * np.log(det[best] / det[best - 1])
        right = exponent[best] - exponent[best + 1] - 0.5 * np.log(det[best] / det[best + 1])
        if left + right > 0:
            peak += 0.5 * (left - right) / (left + right)
    return peak, 0.5 * (_quantile(cumulative, 0.84) - _quantile(cumulative, 0.16))


@compiled
def scan_redshifts(
    colours: np.ndarray,
    variances: np.ndarray,
    ref_mag: np.ndarray,
    flux: np.ndarray,
    zero_point: np.ndarray,
    slope: np.ndarray,
    intrinsic: np.ndarray,
    ln_prior: np.ndarray,
    knee_flux: np.ndarray,
) -> np.ndarray:
    """The peak and width, in grid steps, of each galaxy's posterior.

    ln p(z) = −χ²/2 − ½ ln det C + ln_prior(z) − flux / knee_flux(z), where the mean colours are
    zero_point + slope × ref_mag. Neighbouring colours share a band, so its variance is added to
    both and subtracted from their covariance.
    """
    size, count = slope.shape
    residual, covariance = np.empty_like(slope), np.empty_like(intrinsic)
    chi2, det, cumulative = np.empty(count), np.empty(count), np.empty(count + 1)
    inverse_knee = 1.0 / knee_flux
    result = np.empty((2, len(ref_mag)))
    for g in range(len(ref_mag)):
        mag, brightness = ref_mag[g], flux[g]
        for a in range(size):
            colour = colours[g, a]
            for n in range(count):
                residual[a, n] = colour - zero_point[a, n] - slope[a, n] * mag
            for b in range(a + 1):
                noise = 0.0
                if b == a:
                    noise = variances[g, a] + variances[g, a + 1]
                elif b == a - 1:
                    noise = -variances[g, a]
                for n in range(count):
                    covariance[a, b, n] = intrinsic[a, b, n] + noise
        gaussian_terms(residual, covariance, chi2, det)
        for n in range(count):
            chi2[n] = ln_prior[n] - 0.5 * chi2[n] - brightness * inverse_knee[n]
        result[0, g], result[1, g] = _peak_and_width(chi2, det, cumulative)
    return result
