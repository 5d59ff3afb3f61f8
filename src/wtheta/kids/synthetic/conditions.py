"""Observing conditions of the synthetic survey, and the galaxies that they cost."""

from dataclasses import dataclass

import numpy as np
from astropy.table import Table

from wtheta.simulate.lognormal import Fields
from wtheta.simulate.tiles import place_in_tiles, smooth_over_tiles
from wtheta.sky.maps import Footprint, SkyMap

NSIDE = 2048
FOREGROUND_NSIDE = 512
CHIPS = 8, 4
"""OmegaCAM's grid of detectors. Dithering leaves the gaps between them an exposure short."""

LIMITS = {
    "u": (25.25, 0.11),
    "g": (26.3, 0.15),
    "r": (26.0, 0.15),
    "i": (24.7, 0.28),
    "Z": (25.2, 0.2),
    "Y": (24.4, 0.2),
    "J": (24.5, 0.2),
    "H": (23.9, 0.2),
    "Ks": (23.8, 0.2),
}
"""The 1σ limiting magnitude of each band: its mean, and its scatter from tile to tile."""
THRESHOLD = 25.1
"""The typical detection threshold, in mag/arcsec²."""
INFRARED = ("Z", "Y", "J", "H", "Ks")


@dataclass(frozen=True, eq=False)
class Conditions:
    """The true conditions in each pixel of `grid`, whose values are the pixels' tile numbers."""

    grid: SkyMap
    maps: dict[str, np.ndarray]

    def at(self, points: np.ndarray) -> dict[str, np.ndarray]:
        index = self.grid.index(points)
        return {name: values[index] for name, values in self.maps.items()}


def draw_conditions(tiles: Table, footprint: Footprint, rng: np.random.Generator) -> Conditions:
    """Conditions that vary by tile, within each tile and over the sky."""
    grid = footprint.resampled(NSIDE)
    tile, x, y = place_in_tiles(tiles, grid.xyz)
    radius2 = (x**2 + y**2) / 2

    def nightly(scatter: float) -> np.ndarray:
        return rng.normal(0, scatter, len(tiles))[tile]

    def listed(column: str) -> np.ndarray:
        return np.asarray(tiles[column])[tile]

    def optics(scatter: float) -> np.ndarray:
        """A low-order pattern over the focal plane that changes from night to night."""
        return np.sum([nightly(scatter) * term for term in (x, y, 2 * x * y, x**2 - y**2)], axis=0)

    blur = 0.12 * (radius2 - 1 / 3) + optics(0.02)
    e1 = 0.012 * (x**2 - y**2) + optics(0.005) + listed("psf_ell_r") / 2 * 0.8
    e2 = 0.024 * x * y + optics(0.005)
    camera = _camera_depth(x, y, rng) - 0.15 * (radius2 - 1 / 3)
    depth = listed("maglim5_2as_r") - 25.0 + camera - 0.5 * blur
    stars, dust = _foregrounds(tiles, footprint, grid, rng)
    maps = {
        "psf_fwhm": listed("seeing_r") * np.exp(blur),
        "psf_e1": e1,
        "psf_e2": e2,
        "MU_THRESHOLD": THRESHOLD + depth + 0.4 * np.log(listed("seeing_r") / 0.7) + nightly(0.05),
        "BackGr": -0.002 * stars / 510 + nightly(0.0005) + optics(0.0003),
        "EXTINCTION_r": 2.285 * dust,
        "stars": stars,
    }
    maps["Level"] = (
        0.033 * 10 ** (-0.4 * (maps["MU_THRESHOLD"] - THRESHOLD)) * np.exp(nightly(0.05))
    )
    infrared = nightly(1) + optics(0.3)
    for band, (mean, scatter) in LIMITS.items():
        if band in INFRARED:
            offset = scatter * (0.8 * infrared + nightly(0.6))
        else:
            offset = depth if band == "r" else nightly(scatter) + camera
        maps[f"MAG_LIM_{band}"] = mean + offset
    single = {name: values.astype(np.float32) for name, values in maps.items()}
    return Conditions(SkyMap(NSIDE, grid.pixels, tile), single)


def loss(conditions: dict[str, np.ndarray]) -> np.ndarray:
    """−ln of the completeness of a typical bright galaxy: the systematic to be corrected."""
    seeing = (conditions["psf_fwhm"] - 0.7) / 0.12
    shallow = (THRESHOLD - conditions["MU_THRESHOLD"]) / 0.16
    elongation = np.hypot(conditions["psf_e1"], conditions["psf_e2"]) / 0.025
    return (
        0.045 * np.logaddexp(0, seeing)
        + 0.040 * np.logaddexp(0, shallow)
        + 0.012 * elongation**2 * np.logaddexp(0, seeing + 1) / 1.5
        + 0.015 * conditions["stars"] / 510
        + 0.20 * conditions["EXTINCTION_r"]
    )


def sensitivity(z: np.ndarray, magnitude: np.ndarray) -> np.ndarray:
    """The multiple of `loss` that a galaxy suffers: more if it is distant, so small, or faint."""
    return (0.45 + 2.5 * z) * 10 ** (0.15 * (magnitude - 19.3))


def _camera_depth(x: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Magnitudes of depth gained on each chip, and lost in the gaps between them."""
    across, up = (
        (x.clip(-0.999, 0.999) + 1) / 2 * CHIPS[0],
        (y.clip(-0.999, 0.999) + 1) / 2 * CHIPS[1],
    )
    gain = rng.normal(0, 0.03, CHIPS)[across.astype(int), up.astype(int)]
    gaps = (np.abs(across - across.round()) < 0.14) * 1 + (np.abs(up - up.round()) < 0.17)
    return gain - 0.12 * (gaps - gaps.mean())


def _foregrounds(
    tiles: Table, footprint: Footprint, grid: SkyMap, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Stars per deg², and E(B−V) with cirrus on all scales."""
    coarse = footprint.resampled(FOREGROUND_NSIDE)
    fields = Fields(coarse)
    spectrum = (np.arange(fields.lmax + 1) + 20.0) ** -2.6
    cirrus = fields.gaussian(spectrum[None, None], rng)[0]
    stars = smooth_over_tiles(tiles, tiles["gaia_stardens"], coarse)
    dust = smooth_over_tiles(tiles, tiles["ebv_planck"], coarse)
    dust *= np.exp(0.3 * (cirrus - cirrus.mean()) / cirrus.std())
    index = coarse.index(grid.pixels, grid.nside)
    return stars[index], dust[index]
