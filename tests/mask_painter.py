"""Mask images of a synthetic KiDS, with the release's bits."""

import gzip
from collections.abc import Iterator
from math import ceil
from pathlib import Path

import numpy as np
from astropy.io import fits
from astropy.wcs import WCS
from numba import njit

from wtheta.kids.mask_images import MASK_NSIDE
from wtheta.sky.images import ImageGrid, _chord, _lines
from wtheta.sky.maps import Footprint

Bounds = tuple[float, float, float, float]
"""RA min, RA max, Dec min and Dec max in degrees. RA min is the larger across RA = 0."""

FULL_SIZE = 21000
FIELD = FULL_SIZE * 0.214 / 3600
"""The width of a KiDS mask image in degrees."""

HOLE_BITS = 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 13
HARMLESS_BITS = 0, 1, 12
OUTSIDE_BIT = 14
HARMLESS_SHARE = 0.05
"""The share of HEALPix pixels that are given a harmless bit."""


def tile_grid(centre: tuple[float, float], bounds: Bounds, size: int) -> ImageGrid:
    """A tangent plane, as wide as a KiDS image or as the tile needs; east is to the left."""
    wcs = WCS(naxis=2)
    wcs.wcs.ctype = "RA---TAN", "DEC--TAN"
    wcs.wcs.crval = centre
    wcs.wcs.crpix = np.full(2, (size + 1) / 2)
    scale = np.array([-FIELD, FIELD]) / size
    wcs.wcs.cdelt = scale
    reach = np.abs(box(ImageGrid(wcs, size, size), bounds) / (size / 2) - 1).max()
    wcs.wcs.cdelt = scale * max(1, reach)
    return ImageGrid(wcs, size, size)


def draw_mask(
    grid: ImageGrid, footprint: Footprint, bounds: Bounds, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """The bands of an int16 image that leaves the part of a footprint inside a tile's bounds.

    The masked share of each HEALPix pixel is a hole in its middle.
    """
    nside = max(footprint.nside, MASK_NSIDE)
    pixels, quads = grid.healpix(nside)
    masked = 1 - np.append(footprint.values, 0)[footprint.index(pixels, nside)]
    holes = shrunk(quads[masked > 0], masked[masked > 0])
    haloes = quads[rng.random(len(quads)) < HARMLESS_SHARE]
    cut = box(grid, bounds)
    shapes = np.concatenate([holes, haloes, cut])
    bits = [
        rng.choice(HOLE_BITS, len(holes)),
        rng.choice(HARMLESS_BITS, len(haloes)),
        np.full(len(cut), OUTSIDE_BIT),
    ]
    values = (1 << np.concatenate(bits)).astype(np.int16)
    for rows in grid.bands():
        band = np.zeros((len(rows), grid.columns), np.int16)
        paint(band, rows.start, shapes, values)
        yield band ^ (1 << OUTSIDE_BIT)  # The inside of the cut was painted.


def write_mask_image(
    path: Path | str,
    footprint: Footprint,
    centre: tuple[float, float],
    bounds: Bounds,
    rng: np.random.Generator,
    *,
    size: int = FULL_SIZE,
) -> None:
    """A tile's part of a footprint as a KiDS mask of `size` × `size` pixels; gzip if named so."""
    grid = tile_grid(centre, bounds, size)
    header = fits.Header({"SIMPLE": True, "BITPIX": 16, "NAXIS": 2, "NAXIS1": size, "NAXIS2": size})
    header.extend(grid.wcs.to_header())
    path = Path(path)
    with gzip.GzipFile(path, "wb", 1, mtime=0) if path.suffix == ".gz" else path.open("wb") as out:
        out.write(header.tostring().encode())
        for band in draw_mask(grid, footprint, bounds, rng):
            out.write(band.astype(">i2").data)
        out.write(bytes(-2 * size**2 % 2880))


def box(grid: ImageGrid, bounds: Bounds, strips: int = 64) -> np.ndarray:
    """Quadrilaterals that fill RA min, RA max, Dec min, Dec max; narrow, as parallels bend."""
    ra_min, ra_max, dec_min, dec_max = bounds
    edges = ra_min + np.linspace(0, (ra_max - ra_min) % 360, strips + 1)
    ra = np.stack([edges[:-1], edges[1:], edges[1:], edges[:-1]], axis=-1)
    return grid.project(ra, np.broadcast_to([dec_min, dec_min, dec_max, dec_max], ra.shape))


def shrunk(quads: np.ndarray, share: np.ndarray) -> np.ndarray:
    """Each quadrilateral scaled about its centre to a share of its area."""
    centre = quads.mean(axis=1, keepdims=True)
    return centre + (quads - centre) * np.sqrt(share)[:, None, None]


@njit(nogil=True)
def paint(band: np.ndarray, first_row: int, quads: np.ndarray, bits: np.ndarray) -> None:
    """Set each quadrilateral's bits in the pixels of a band whose centres it holds."""
    for k in range(len(quads)):
        low, high = _lines(quads[k])
        for row in range(max(low, first_row), min(high, first_row + len(band))):
            left, right = _chord(quads[k], row)
            span = band[row - first_row, max(ceil(left - 0.5), 0) : max(ceil(right - 0.5), 0)]
            value = bits[k]
            for column in range(len(span)):
                span[column] |= value
