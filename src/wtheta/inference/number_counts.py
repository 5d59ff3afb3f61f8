"""Angular spectra of galaxy counts: density, redshift-space distortions and magnification.

Each spectrum is Limber's with the full P(k, z), plus what Limber's approximation misses when
P(k, z) is taken to be separable about each sample's mean redshift (after Fang et al. 2020). The
Bessel transforms are FFTs in ln χ, on one grid that every n(z) shares.
"""

from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy import fft
from scipy.interpolate import RectBivariateSpline
from scipy.special import loggamma

from wtheta.errors import InputError
from wtheta.sky.redshifts import Redshifts
from wtheta.theory import ELL, Cosmology, ccl_cosmology

Physics = Literal["full", "limber"]
"""`limber` is V20's model: density alone, in Limber's approximation."""

NO_MAGNIFICATION = 0.4
MAX_Z = 6
POINTS, STEP = 8192, 0.0015
CHI, K = (first * np.exp(STEP * np.arange(POINTS)) for first in (0.25, 5e-5))
"""In Mpc and its inverse."""
NEAREST = 5
"""In Mpc. Any n(z) fades out below this, since the transforms are periodic."""
EXACT = ELL < 3000
"""The multipoles at which Limber's approximation is corrected. That fades out towards the last."""
HUBBLE_LENGTH = 2997.92458


class Kernels(NamedTuple):
    """Versions of one sample, by (version, χ)."""

    density: np.ndarray
    """dN/dχ."""
    lensing: np.ndarray
    """The convergence's kernel, times 5s − 2."""
    z_mean: float


class Projector:
    """Distances, growth and power on the grid, for one cosmology."""

    def __init__(self, cosmology: Cosmology):
        self.cosmology = cosmology
        z = np.expm1(np.linspace(0, np.log(1.1 + MAX_Z), 2000))
        distances = self.ccl.comoving_radial_distance(1 / (1 + z))
        self.farthest = 1.2 * distances[-1]
        self.z = np.interp(CHI, distances, z)
        self.z_edges = np.interp(
            np.r_[CHI, CHI[-1] * np.exp(STEP)] / np.exp(STEP / 2), distances, z
        )
        self.growth = self.ccl.growth_factor(1 / (1 + self.z))
        self.rate = self.ccl.growth_rate(1 / (1 + self.z))

    @property
    def ccl(self) -> Any:
        return ccl_cosmology(self.cosmology)

    def kernels(self, versions: Sequence[Redshifts], magnification: float) -> Kernels:
        """`magnification` is the slope s = d log₁₀ N / dm at the sample's limit."""
        shares = np.array([nz.shares(self.z_edges) for nz in versions])
        if shares.sum(axis=1).min() < 0.99:
            raise InputError(f"An n(z) lies beyond z = {MAX_Z}, or at z = 0. Check its table.")
        shares *= np.exp(-((NEAREST / CHI) ** 2))
        behind = (np.cumsum(x[:, ::-1], axis=1)[:, ::-1] for x in (shares, shares / CHI))
        strength = 1.5 * self.cosmology.omega_m * (self.cosmology.h / HUBBLE_LENGTH) ** 2
        lensing = strength * (1 + self.z) * CHI * (next(behind) - CHI * next(behind))
        z_mean = versions[len(versions) // 2].mean
        return Kernels(shares / (STEP * CHI), (5 * magnification - 2) * lensing, z_mean)

    def spectra(self, first: Kernels, second: Kernels, physics: Physics) -> np.ndarray:
        """C_ℓ by (first's power of b, its version, second's power of b, its version, `ELL`)."""
        spectra = _limber(first, second, self._power)
        if physics == "limber":
            spectra[0] = spectra[:, :, 0] = 0
            return spectra
        z = np.array([first.z_mean, second.z_mean])
        today = np.sqrt(np.prod(np.exp(self._log_power(z[:, None], np.log(K), grid=False)), axis=0))
        today /= np.prod(self.ccl.growth_factor(1 / (1 + z)))
        separable = np.interp((ELL[EXACT, None] + 0.5) / CHI, K, today, 0, 0) * self.growth**2
        ours = self._transformed(first)
        theirs = ours if second is first else self._transformed(second)
        # No galaxy is far enough to reach lower k. What lies there has wrapped round from high k.
        weights = today * (K * self.farthest > ELL[EXACT, None, None]) * STEP * 2 / np.pi
        exact = (ours * weights.astype(np.float32)) @ theirs.swapaxes(1, 2)
        exact = np.moveaxis(exact, 0, -1).reshape(*spectra.shape[:-1], -1)
        fading = np.exp(-((2 * ELL[EXACT] / ELL[EXACT][-1]) ** 4))
        spectra[..., EXACT] += fading * (exact - _limber(first, second, separable))
        return spectra

    def _transformed(self, kernels: Kernels) -> np.ndarray:
        """k^(3/2) Δ_ℓ(k) for the terms in 1 and then in b, by (ℓ, version, k)."""
        density, velocity, lensing = (
            fft.rfft(kernel * self.growth / np.sqrt(CHI)).astype(np.complex64)
            for kernel in (kernels.density, kernels.density * self.rate, kernels.lensing)
        )
        plain, curved, lensed = _bessels()[:, :, None]
        terms = np.hstack([lensing * lensed - velocity * curved, density * plain])
        return fft.irfft(terms.conj(), POINTS)

    @cached_property
    def _log_power(self) -> RectBivariateSpline:
        z, k = np.expm1(np.linspace(0, np.log(1.1 + MAX_Z), 50)), np.geomspace(1e-5, 1e4, 1500)
        power = [self.ccl.nonlin_matter_power(k, 1 / (1 + own)) for own in z]
        return RectBivariateSpline(z, np.log(k), np.log(power))

    @cached_property
    def _power(self) -> np.ndarray:
        """P((ℓ + ½) / χ, z) by (ℓ, χ)."""
        return np.exp(self._log_power(self.z, np.log((ELL[:, None] + 0.5) / CHI), grid=False))


projector = cache(Projector)


def _limber(first: Kernels, second: Kernels, power: np.ndarray) -> np.ndarray:
    """At as many of the first multipoles as `power` has rows."""
    used = np.flatnonzero(first.density.any(axis=0) | second.density.any(axis=0))[-1] + 1
    ours, theirs = (np.vstack([k.lensing, k.density])[:, :used] for k in (first, second))
    spectra = np.stack([ours * row @ theirs.T for row in (power * STEP / CHI)[:, :used]], axis=-1)
    spectra = spectra.reshape(2, len(first.density), 2, len(second.density), -1)
    ell = ELL[: len(power)]
    spectra[0] *= ell * (ell + 1) / (ell + 0.5) ** 2
    spectra[:, :, 0] *= ell * (ell + 1) / (ell + 0.5) ** 2
    return spectra


@cache
def _bessels() -> np.ndarray:
    """The Mellin transforms of j_ℓ(x), j_ℓ''(x) and ℓ(ℓ + 1) j_ℓ(x) / x², by (ℓ, frequency)."""
    ell, eta = ELL[EXACT, None], 2 * np.pi * fft.rfftfreq(POINTS, STEP)
    s = 1.5 + 1j * eta
    phase = 2 * loggamma((ell + s) / 2).imag + eta * np.log(2 / (CHI[0] * K[0]))
    plain = np.sqrt(np.pi / 2) * np.exp(1j * phase)
    lowered = plain / ((ell + s - 2) * (ell + 3 - s))
    return np.array([plain, (s - 1) * (s - 2) * lowered, ell * (ell + 1) * lowered], np.complex64)
