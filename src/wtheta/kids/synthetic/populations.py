"""True magnitudes of synthetic galaxies and stars, from spectra seen through filter curves.

Each draw is a table of `mag` (N, 9), the ugriZYJHKs magnitudes in an aperture; `r_total`;
`sersic`, which is NaN for stars; and `is_star`. Objects too faint for any sample are left out.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from astropy.table import Table
from scipy import special, stats
from scipy.integrate import cumulative_trapezoid
from scipy.interpolate import CubicSpline

from wtheta.distances import distance_modulus, volume_element
from wtheta.errors import InputError
from wtheta.kids.presets import BANDS, FILTERS
from wtheta.magnitudes import galaxy_templates, to_flux, to_mag

R = BANDS.index("r")
Z_MAX = 1.0
"""The redshift out to which there are galaxies."""

FAINTEST = 23.2
PAST_KNEE = 1.2
"""Galaxies stop at r = `FAINTEST`, or this many magnitudes past a passive L* galaxy."""

BAND_SCATTER = 0.015
"""In magnitudes, for each band: the variety of spectra that a few templates cannot span."""

STAR_DENSITY = 0.25
"""A typical number of stars per arcmin², down to `FAINTEST`."""

DUSTY, STARBURST, POST_STARBURST, OLD, YOUNG = range(5)
"""kcorrect's templates, in its order."""

_Z = np.linspace(0.001, Z_MAX, 221)
_LN_L = np.linspace(5, -4, 901)


@cache
def _template_fluxes() -> CubicSpline:
    """Fluxes (z, band, template) at 10 pc, for unit flux in the rest-frame r band."""
    fluxes = galaxy_templates(FILTERS).Amatrix
    return CubicSpline(_Z, fluxes(_Z) / fluxes(0)[R])


def _knee(z: np.ndarray) -> np.ndarray:
    """M*_r + the distance modulus, for galaxies that fade passively."""
    return -21.68 - 1.2 * z + distance_modulus(z)


def _red_light(z: np.ndarray, ln_l: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Old stars, redder in luminous galaxies, with a tail of recent star formation."""
    light = np.zeros((len(z), 5))
    light[:, OLD] = 1
    light[:, DUSTY] = 0.08 * np.exp(0.35 * ln_l + 0.55 * rng.standard_normal(len(z)))
    light[:, POST_STARBURST] = (0.02 + 0.08 * z) * rng.lognormal(-0.2 * ln_l, 0.6)
    light[:, YOUNG] = 0.012 * rng.lognormal(-0.2 * ln_l, 0.8)
    return light


def _blue_light(z: np.ndarray, ln_l: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Star-forming discs, whose fading and dusty members reach the red sequence."""
    light = np.empty((len(z), 5))
    light[:, OLD] = rng.gamma(2.0, 0.2 * np.exp(0.3 * ln_l - z))
    light[:, DUSTY] = rng.gamma(1.5, 0.1 * np.exp(0.3 * ln_l))
    light[:, POST_STARBURST] = rng.gamma(1.5, 0.1, len(z))
    light[:, YOUNG] = rng.gamma(2.0, 0.17, len(z))
    light[:, STARBURST] = rng.gamma(1.0, 0.01, len(z))
    # A third are on their way through the green valley.
    fading = np.where(rng.random(len(z)) < 1 / 3, 10 ** rng.uniform(-1.5, 0, len(z)), 1)
    light[:, [POST_STARBURST, YOUNG, STARBURST]] *= fading[:, None]
    return light


@dataclass(frozen=True)
class Population:
    """Galaxies with a Schechter luminosity function and random mixtures of template spectra."""

    phi_star: float
    """In (h/Mpc)³, at z = 0."""
    decline: float
    """φ* falls by this many dex per unit redshift."""
    alpha: float
    l_star: float
    """Relative to the passive L*."""
    sersic: float
    light: Callable[[np.ndarray, np.ndarray, np.random.Generator], np.ndarray]
    """Draws each template's relative share of rest-frame r light, given z and ln L."""
    typical_light: tuple[float, ...]
    """Typical shares, which turn the limit in r into one in luminosity."""

    def surface_density(self, z_min: float, z_max: float) -> float:
        """Galaxies per arcmin² in a shell of true redshift."""
        phi = self.phi_star * 10 ** (-self.decline * _Z) * self._visible(_Z)
        nearer = cumulative_trapezoid(phi * volume_element(_Z), _Z, initial=0) / 3600
        return float(np.diff(np.interp([z_min, z_max], _Z, nearer))[0])

    def draw(self, z: np.ndarray, rng: np.random.Generator) -> Table:
        """One galaxy at each redshift."""
        if not np.all((z > 0) & (z <= Z_MAX)):
            raise InputError(f"Synthetic galaxies need redshifts above 0 and at most {Z_MAX}.")
        rank = np.interp(z, _Z, self._visible(_Z)) * rng.random(len(z))
        ln_l = np.interp(rank, self._brighter(), _LN_L)
        light = self.light(z, ln_l, rng)
        light *= (np.exp(ln_l) / light.sum(axis=1))[:, None]
        total = np.empty((len(z), len(BANDS)))
        for start in range(0, len(z), 8192):
            rows = slice(start, start + 8192)
            total[rows] = to_mag(np.einsum("nbt,nt->nb", _template_fluxes()(z[rows]), light[rows]))
        total += _knee(z)[:, None] + rng.normal(0, BAND_SCATTER, total.shape)
        # Bright galaxies are large, and spill out of the aperture.
        lost = 0.15 + 0.2 * np.logaddexp(0, 21 - total[:, R]) * rng.lognormal(0, 0.2, len(z))
        sersic = np.clip(self.sersic * rng.lognormal(0, 0.4, len(z)), 0.3, 8)
        return _truth(total + lost[:, None], total[:, R], sersic)

    def _brighter(self) -> np.ndarray:
        """The number of galaxies above each `_LN_L`, in units of φ*."""
        x = np.exp(_LN_L) / self.l_star
        return cumulative_trapezoid(x ** (self.alpha + 1) * np.exp(-x), -_LN_L, initial=0)

    def _visible(self, z: np.ndarray) -> np.ndarray:
        """The number of galaxies above the limit at each redshift, in units of φ*."""
        flux = _template_fluxes()(z)[:, R]
        limit = np.minimum(_knee(z) + to_mag(flux[:, OLD]) + PAST_KNEE, FAINTEST)
        ln_l = np.log(to_flux(limit - _knee(z)) / (flux @ self.typical_light))
        return np.interp(-ln_l, -_LN_L, self._brighter())


RED = Population(4.5e-3, 0.25, -0.5, 1.0, 4.0, _red_light, (0.07, 0, 0.05, 0.87, 0.01))
BLUE = Population(3.0e-3, 0.0, -1.2, 0.7, 1.2, _blue_light, (0.19, 0.01, 0.14, 0.36, 0.3))


@cache
def _stellar_colours() -> CubicSpline:
    """Each band minus r, against temperature in K.

    A dwarf's spectrum is the Sun's, times a ratio of Planck functions, with a molecular blanket
    over the optical that deepens below 4,200 K.
    """
    from kcorrect.response import ResponseDict  # Slow to import, and few rules need it.

    curves = ResponseDict()
    for name in FILTERS:
        curves.load_response(name)
    curves[FILTERS[R]].set_solar_magnitude()
    sun = curves[FILTERS[R]].solar_sed
    inside = (sun.wave > 2500) & (sun.wave < 30000)
    wave, temperature = sun.wave[inside].astype(float), np.linspace(2700, 7000, 44)[:, None]
    hc_over_k = 1.4388e8  # Å K
    planck = special.expm1(hc_over_k / (wave * 5777)) / special.expm1(
        hc_over_k / (wave * temperature)
    )
    depth = np.maximum(4200 - temperature, 0) / 1200
    blanket = to_flux(depth * np.interp(wave, [6700, 7500, 9500], [1, 0.3, 0]))
    flux = sun.flux[0, inside] * planck * blanket
    mag = to_mag(np.column_stack([curves[name].project(wave=wave, flux=flux) for name in FILTERS]))
    return CubicSpline(temperature[:, 0], mag - mag[:, [R]])


def draw_stars(count: int, rng: np.random.Generator) -> Table:
    """Stars with 16 < r < `FAINTEST`. M dwarfs take over from halo stars at the faint end."""
    r = FAINTEST - stats.truncexpon.rvs((FAINTEST - 16) / 3, scale=3, size=count, random_state=rng)
    cool = rng.random(count) < np.interp(r, [16, FAINTEST], [0.25, 0.75])
    temperature = np.where(
        cool, rng.triangular(2900, 3400, 4400, count), rng.uniform(4200, 6500, count)
    )
    # Metallicity, gravity and companions spread the stellar locus.
    mag = r[:, None] + _stellar_colours()(temperature) + rng.normal(0, 0.04, (count, len(BANDS)))
    return _truth(mag, mag[:, R], np.full(count, np.nan))


def _truth(mag: np.ndarray, r_total: np.ndarray, sersic: np.ndarray) -> Table:
    columns = {"mag": mag, "r_total": r_total, "sersic": sersic, "is_star": np.isnan(sersic)}
    return Table(columns, copy=False)
