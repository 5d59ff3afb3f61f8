"""Angular spectra of matter in the Limber approximation, and their bin-averaged w(θ)."""

import atexit
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
import scipy
from ducc0.sht import adjoint_synthesis
from scipy.special import legendre_p_all

from wtheta.sky.maps import Footprint, SkyMap
from wtheta.sky.pixels import ARCMIN, multipoles, nside_for, rings_of
from wtheta.sky.redshifts import Redshifts

LMAX = 100_000
ELL = np.unique(np.geomspace(1, LMAX, 250).round())
"""The multipoles at which every spectrum in the package is tabulated."""


@dataclass(frozen=True)
class Cosmology:
    """Flat, with a constant equation of state. The defaults are J21's."""

    omega_m: float = 0.2905
    omega_b: float = 0.0473
    h: float = 0.6898
    sigma8: float | None = 0.826
    n_s: float = 0.969
    m_nu: float = 0
    """The sum of three equal neutrino masses, in eV. They are part of `omega_m`."""
    w0: float = -1
    a_s: float | None = None
    """In place of `sigma8`."""

    @property
    def omega_c(self) -> float:
        return self.omega_m - self.omega_b - self.m_nu / 93.14 / self.h**2


J21 = Cosmology()
MICE = Cosmology(omega_m=0.25, omega_b=0.044, h=0.7, sigma8=0.8, n_s=0.95)
"""The cosmology of V20's fits."""


@cache
def ccl_cosmology(cosmology: Cosmology) -> Any:
    """The pyccl model: CAMB's linear spectrum, with the halofit of Takahashi et al. (2012)."""
    import pyccl

    model = pyccl.Cosmology(
        Omega_c=cosmology.omega_c,
        Omega_b=cosmology.omega_b,
        h=cosmology.h,
        sigma8=None if cosmology.a_s else cosmology.sigma8,
        A_s=cosmology.a_s,
        n_s=cosmology.n_s,
        m_nu=cosmology.m_nu,
        mass_split="equal",
        w0=cosmology.w0,
        matter_power_spectrum="halofit",
    )
    # The default step of the Limber integral, 0.025 in ln k, skips the sharp edges of an n(z).
    model.cosmo.spline_params.DLOGK_INTEGRATION = 0.004
    atexit.register(ccl_cosmology.cache_clear)  # CCL's destructors fail if left until shutdown
    return model


def matter_spectra(cosmology: Cosmology, redshifts: Sequence[Redshifts]) -> np.ndarray:
    """C_ℓ for unit bias at `ELL`, of shape (samples, samples, ℓ): V20 Eq. 8's inner integral."""
    import pyccl

    model = ccl_cosmology(cosmology)
    tracers = []
    for nz in redshifts:
        # Resampled finely, so that CCL's splines do not ring at the steps of a histogram.
        z = np.linspace(nz.z[0], nz.z[-1], 2000)
        dndz, bias = (z, np.interp(z, nz.z, nz.n)), (z, np.ones_like(z))
        tracers.append(pyccl.NumberCountsTracer(model, dndz=dndz, bias=bias, has_rsd=False))
    spectra = np.zeros((len(tracers), len(tracers), len(ELL)))
    for i, j in combinations_with_replacement(range(len(tracers)), 2):
        lows, highs = zip(redshifts[i].support, redshifts[j].support, strict=True)
        if max(lows) > min(highs):
            continue  # Limber's integral is zero, and CCL's fails.
        spectra[i, j] = spectra[j, i] = pyccl.angular_cl(
            model, tracers[i], tracers[j], ELL, limber_integration_method="spline"
        )
    return spectra


def at_every_ell(spectra: np.ndarray, lmax: int) -> np.ndarray:
    """Spectra tabulated at `ELL`, interpolated to ℓ = 0 … lmax and tapered smoothly to zero."""
    ell = np.arange(lmax + 1)
    dense = (
        scipy.interpolate.CubicSpline(np.log(ELL), spectra * ELL, axis=-1)(np.log(ell[1:]))
        / ell[1:]
    )
    return np.insert(dense, 0, 0, axis=-1) * taper(lmax)


def taper(lmax: int) -> np.ndarray:
    """A window over ℓ = 0 … lmax that ends a spectrum without making w(θ) ring."""
    return np.exp(-((np.arange(lmax + 1) / (0.65 * lmax)) ** 3))


def binned_w(spectra: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """w(θ) averaged over the area of each bin, for spectra at `ELL` and edges in arcmin."""
    return spectra @ bin_kernels(np.c_[edges[:-1], edges[1:]])


def bin_kernels(limits: np.ndarray) -> np.ndarray:
    """By (`ELL`, bin): what turns a spectrum into w, between each row's two angles in arcmin.

    This is the Legendre sum, whose flat-sky limit is V20 Eq. 8 (misprinted as J21 Eq. 5.2).
    """
    x, index = np.unique(np.cos(limits * ARCMIN), return_inverse=True)
    legendre = legendre_p_all(LMAX + 1, x)[0]
    integrals = _summed_over_ell(np.insert(legendre[2:] - legendre[:-2], 0, 0, axis=0))
    low, high = index.reshape(-1, 2).T
    return (integrals[:, high] - integrals[:, low]) / (x[high] - x[low]) / (4 * np.pi)


def _summed_over_ell(weights: np.ndarray) -> np.ndarray:
    """By (`ELL`, column): what gives `at_every_ell(spectrum) @ weights` from any spectrum."""
    ell, nodes = np.arange(1, len(weights)), np.log(ELL)
    spline = scipy.interpolate.make_interp_spline(nodes, np.diag(ELL))
    basis = scipy.interpolate.BSpline.design_matrix(np.log(ell), spline.t, 3, extrapolate=True)
    return spline.c.T @ (basis.T @ (weights[1:] * (taper(ell[-1])[1:] / ell)[:, None]))


def constraint_window(footprint: Footprint) -> Footprint:
    """A footprint with only as much detail as its integral constraint needs."""
    return footprint.resampled(min(2048, max(128, nside_for(np.sqrt(footprint.area)))))


def harmonics(sky: SkyMap) -> np.ndarray:
    """Σ value × Y*_ℓm over the pixels of a map, up to ℓ = 2 nside."""
    rings, places = rings_of(sky.nside, sky.pixels)
    values = np.zeros((1, int(rings["nphi"].sum())))
    values[0, places] = sky.values
    return adjoint_synthesis(map=values, lmax=2 * sky.nside, spin=0, **rings)[0]


def summed_power(first: np.ndarray, second: np.ndarray, lmax: int) -> np.ndarray:
    """Σ_m a_ℓm b*_ℓm for each ℓ."""
    power = (first * second.conj()).real
    power[lmax + 1 :] *= 2  # for the negative m
    return np.bincount(multipoles(lmax), power)


def integral_constraint(spectra: np.ndarray, footprint: Footprint) -> np.ndarray:
    """The variance of the mean density in a footprint, by which a measured w(θ) is too low."""
    return spectra @ constraint_kernel(footprint, footprint)


def constraint_kernel(first: Footprint, second: Footprint) -> np.ndarray:
    """What turns a spectrum into the covariance of the mean densities of two footprints."""
    nside = min(constraint_window(footprint).nside for footprint in (first, second))
    windows = {footprint: footprint.resampled(nside) for footprint in (first, second)}
    alm = {footprint: harmonics(own) / own.values.sum() for footprint, own in windows.items()}
    return _summed_over_ell(summed_power(alm[first], alm[second], 2 * nside)[:, None])[:, 0]


def measured_w(spectra: np.ndarray, edges: np.ndarray, footprint: Footprint) -> np.ndarray:
    """What Landy–Szalay finds on average in a footprint."""
    return binned_w(spectra, edges) - integral_constraint(spectra, footprint)[..., None]
