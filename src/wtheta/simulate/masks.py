"""Mask images of a synthetic KiDS, with the release's bits."""

from collections.abc import Iterator

import numpy as np
from astropy.wcs import WCS

from wtheta.simulate.tiles import MASK_NSIDE
from wtheta.sky.images import ImageGrid, paint, shrunk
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
    reach = np.abs(ImageGrid(wcs, size, size).box(bounds) / (size / 2) - 1).max()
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
    cut = grid.box(bounds)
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
