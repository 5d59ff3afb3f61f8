"""The tiles of a synthetic KiDS: where they lie, what was masked, and each night's conditions.

Means and scatters from tile to tile follow KiDS DR4 (Kuijken et al. 2019).
"""

from collections.abc import Sequence

import healpy as hp
import numpy as np
from astropy.table import Table
from scipy.ndimage import gaussian_filter
from scipy.spatial import KDTree

from wtheta.sky.maps import Footprint, SkyMap
from wtheta.sky.pixels import ARCMIN, centres, distinct, sky_angles, unit_vectors

MASK_NSIDE = 4096
BOUNDS = ("ra_min", "ra_max", "dec_min", "dec_max")
CONDITIONS = ("seeing_r", "psf_ell_r", "maglim5_2as_r", "gaia_stardens", "ebv_planck")
"""With `BOUNDS` and `unmasked_deg2`, the columns of a table of tiles."""

HOLE_RADII = 1.0, 8.0
"""The range of star-hole radii in arcmin, between which their number falls as r⁻³."""


def draw_tiles(
    stripes: Sequence[Sequence[float]], coverage: float, rng: np.random.Generator
) -> Table:
    """1° tiles over a share `coverage` of each stripe, given as its four `BOUNDS` in degrees."""
    boxes = np.concatenate([_stripe(stripe, coverage, rng) for stripe in stripes])
    tiles = Table(boxes, names=BOUNDS)
    seeing, sky, ellipticity, area = rng.standard_normal((4, len(tiles)))
    tiles["seeing_r"] = 0.69 * np.exp(0.17 * seeing)
    tiles["psf_ell_r"] = 0.049 + 0.006 * (0.95 * ellipticity - 0.3 * seeing)
    tiles["maglim5_2as_r"] = 25.0 + 0.15 * (0.95 * sky - 0.3 * seeing)
    tiles["unmasked_deg2"] = 1 - np.minimum(0.18 * np.exp(0.35 * area), 0.7)
    latitude = np.abs(hp.Rotator(coord=["C", "G"])(*tile_centres(tiles), lonlat=True)[1])
    path = 1 / np.sin(np.radians(latitude.clip(min=15)))
    tiles["gaia_stardens"] = 380 * path**2
    tiles["ebv_planck"] = 0.018 * path**2
    return tiles


def tile_centres(tiles: Table) -> tuple[np.ndarray, np.ndarray]:
    """RA and Dec in degrees."""
    ra = (tiles["ra_min"] + _width(tiles) / 2) % 360
    return np.asarray(ra), np.asarray(tiles["dec_min"] + tiles["dec_max"]) / 2


def place_in_tiles(tiles: Table, xyz: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The nearest tile to each position, and x and y in it, from −1 to 1."""
    middle = tile_centres(tiles)
    tile = KDTree(unit_vectors(*middle)).query(xyz)[1]
    ra, dec = sky_angles(xyz)
    x = ((ra - middle[0][tile] + 180) % 360 - 180) / (_width(tiles)[tile] / 2)
    y = (dec - middle[1][tile]) / np.asarray(tiles["dec_max"] - tiles["dec_min"])[tile] * 2
    return tile, x, y


def draw_footprint(tiles: Table, rng: np.random.Generator) -> Footprint:
    """The tiles, less round holes that leave each about its `unmasked_deg2`."""
    ra, dec = tile_centres(tiles)
    parts = []
    for tile, middle, width in zip(tiles, unit_vectors(ra, dec), _width(tiles), strict=True):
        height = tile["dec_max"] - tile["dec_min"]
        reach = np.radians(np.hypot(width, height) / 2)
        pixels = hp.query_disc(MASK_NSIDE, middle, reach, nest=True)
        xyz = centres(MASK_NSIDE, pixels)
        lon, lat = sky_angles(xyz)
        inside = (lon - tile["ra_min"]) % 360 < width
        inside &= (lat >= tile["dec_min"]) & (lat < tile["dec_max"])
        parts.append(pixels[inside][_unmasked(xyz[inside], tile["unmasked_deg2"], rng)])
    pixels = distinct(np.concatenate(parts))
    return Footprint(MASK_NSIDE, pixels, np.ones(len(pixels), np.float32))


def smooth_over_tiles(tiles: Table, values: np.ndarray, grid: SkyMap) -> np.ndarray:
    """A value known at each tile's centre, interpolated smoothly to the pixels of a map."""
    tree = KDTree(unit_vectors(*tile_centres(tiles)))
    distance, near = tree.query(grid.xyz, k=[*range(1, min(9, len(tiles)) + 1)])
    weights = np.exp(-((distance / np.radians(0.8)) ** 2))
    return np.average(np.asarray(values)[near], weights=weights, axis=1)


def _width(tiles: Table) -> np.ndarray:
    return np.asarray(tiles["ra_max"] - tiles["ra_min"]) % 360


def _stripe(bounds: Sequence[float], coverage: float, rng: np.random.Generator) -> np.ndarray:
    """The bounds of a stripe's tiles. Gaps come in blocks, as unobserved tiles do."""
    ra_min, ra_max, dec_min, dec_max = bounds
    span = (ra_max - ra_min) % 360
    wanted = gaussian_filter(rng.standard_normal((round(dec_max - dec_min) or 1, 360)), (1.5, 4))
    boxes, priority = [], []
    for row, dec in enumerate(dec_min + np.arange(len(wanted))):
        count = max(1, round(span * np.cos(np.radians(dec + 0.5))))
        edges = np.linspace(0, span, count + 1)
        boxes += [(*(ra_min + edges[k : k + 2]) % 360, dec, dec + 1) for k in range(count)]
        priority += list(wanted[row, edges[:-1].astype(int)])
    return np.array(boxes)[priority >= np.quantile(priority, 1 - coverage)]


def _unmasked(xyz: np.ndarray, area: float, rng: np.random.Generator) -> np.ndarray:
    """Punch holes among a tile's pixels until `area` deg² is left."""
    keep = np.ones(len(xyz), bool)
    wanted = area / hp.nside2pixarea(MASK_NSIDE, degrees=True)
    while keep.sum() > wanted:
        radius = rng.uniform(HOLE_RADII[1] ** -2, HOLE_RADII[0] ** -2) ** -0.5
        keep &= xyz @ xyz[rng.choice(np.flatnonzero(keep))] < np.cos(radius * ARCMIN)
    return keep
