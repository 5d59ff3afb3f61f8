"""Observing conditions of a survey like DES: many dithered passes of a 2° camera in four bands."""

import healpy as hp
import numpy as np

from wtheta.simulate.lognormal import Fields
from wtheta.sky.maps import Footprint
from wtheta.sky.pixels import sky_angles

BANDS = {"g": (1.1, 24.3), "r": (0.95, 24.1), "i": (0.88, 23.5), "z": (0.83, 22.8)}
"""The typical seeing in arcsec, and the typical depth of the stack."""
PASSES = 9
SPACING = 1.9
"""Between the pointings of one pass, in degrees."""
CHIP = 0.3, 0.15
NIGHT = 7
"""The side, in degrees, of the area that one night covers in every band."""
LATITUDE = -30
"""Of the telescope."""


def draw_conditions(grid: Footprint, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """Fifty maps over a grid: 22 that the survey releases, and then the extremes of each stack."""
    ra, dec = sky_angles(grid.xyz)
    middle = sky_angles(grid.xyz.mean(axis=0, keepdims=True))[0]
    x = ((ra - middle + 180) % 360 - 180) * np.cos(np.radians(dec))
    place = (x + 1j * dec).astype(np.complex64)
    # The bands of one pass are taken on the same nights, which is what correlates their maps.
    nights = [(rng.random() + 1j * rng.random(), rng.normal(size=(3, 997))) for _ in range(PASSES)]
    maps, extremes = {}, {}
    for band, (typical_seeing, typical_depth) in BANDS.items():
        passes = [_expose(place, *night, rng) for night in nights]
        taken, seeing, sky, airmass, clear = np.stack(passes, axis=1)
        taken[0] = 1
        seeing *= typical_seeing
        weight = taken * clear**2 / (seeing**2 * sky)
        depth = 1.25 * np.log10(weight.sum(axis=0))
        maps[f"depth_{band}"] = typical_depth + depth - np.median(depth)
        maps[f"exposures_{band}"] = taken.sum(axis=0)
        extremes[f"clear_{band}"] = np.average(clear, 0, weight)
        for name, values in (("seeing", seeing), ("sky", sky), ("airmass", airmass)):
            maps[f"{name}_{band}"] = np.average(values, 0, weight)
            extremes[f"{name}_min_{band}"] = values.min(axis=0, where=taken > 0, initial=np.inf)
            extremes[f"{name}_max_{band}"] = values.max(axis=0, where=taken > 0, initial=0)
    maps["ebv"], maps["stars"] = _foregrounds(grid, rng)
    return {name: values.astype(np.float32) for name, values in maps.items()} | extremes


def _expose(
    place: np.ndarray, corner: complex, weather: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """One pass: whether each place was exposed, and its seeing, sky, airmass and transparency."""
    pointing = _nearest_pointing(place, SPACING * (rng.random() + 2j * rng.random()))
    offset = place - pointing
    _, first, exposure = np.unique(
        _cell(pointing, 0.5, 0.5), return_index=True, return_inverse=True
    )
    centre = pointing[first]
    blur, moon, cloud = weather[:, _cell(centre + NIGHT * corner, NIGHT, NIGHT) % len(weather.T)]
    own = rng.normal(size=(4, len(centre)))
    zenith = np.hypot(centre.imag - LATITUDE, 18 * (own[3] + blur) / 2 + 12).clip(max=60)
    airmass = 1 / np.cos(np.radians(zenith))
    seeing = np.exp(0.14 * blur + 0.07 * own[0]) * (airmass / 1.15) ** 0.6
    sky = np.exp(0.35 * moon + 0.12 * own[1]) * airmass
    clear = np.exp(-0.06 * np.logaddexp(0, 2 * cloud + own[2]))
    accepted = rng.random(len(centre)) > 0.12 + 0.35 * (blur + cloud > 1)
    working = _cell(offset, *CHIP) % 31 != 7
    edge = np.abs(offset) ** 2
    return np.array(
        [
            accepted[exposure] * working,
            seeing[exposure] * (1 + 0.05 * edge),
            sky[exposure],
            airmass[exposure],
            clear[exposure] * (1 - 0.06 * edge),
        ],
        np.float32,
    )


def _nearest_pointing(place: np.ndarray, dither: complex) -> np.ndarray:
    """On a hexagonal lattice, which is two rectangular ones."""
    width, height = SPACING, SPACING * np.sqrt(3)
    options = []
    for origin in (dither, dither + (width + 1j * height) / 2):
        x, y = (place - origin).real / width, (place - origin).imag / height
        options.append(origin + width * x.round() + 1j * height * y.round())
    return np.where(np.abs(place - options[0]) < np.abs(place - options[1]), *options)


def _cell(place: np.ndarray, width: float, height: float) -> np.ndarray:
    """A number for each box of a grid."""
    return (place.real // width).astype(int) * 1009 + (place.imag // height).astype(int)


def _foregrounds(grid: Footprint, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """E(B−V) with cirrus on all scales, and stars per deg² with streams. Both follow the Galaxy."""
    pole = hp.Rotator(coord=["G", "C"]).mat[:, 2]
    path = 1 / np.abs(grid.xyz @ pole).clip(min=0.25)
    fields = Fields(grid)
    ell = np.arange(fields.lmax + 1) + 10.0
    cirrus, streams = (fields.gaussian(ell[None, None] ** -n, rng)[0] for n in (2.7, 3.5))
    cirrus, streams = ((field - field.mean()) / field.std() for field in (cirrus, streams))
    return 0.015 * path**1.5 * np.exp(0.45 * cirrus), 900 * path**2.5 * np.exp(0.08 * streams)
