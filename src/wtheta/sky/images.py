"""Between images with a WCS and HEALPix footprints.

Each HEALPix pixel is projected on the image as a quadrilateral, which is then scanned row by row.
Only corners pass through the WCS, and no grid is sampled on another, so there is no moiré.

Positions on an image are in its pixels, with pixel (row, column) covering x from column to
column + 1 and y from row to row + 1. Quadrilaterals are arrays of shape (N, 4, 2) of x and y.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import ceil

import healpy as hp
import numpy as np
from astropy.coordinates import SkyCoord
from astropy.wcs import WCS
from numba import njit

from wtheta.sky.maps import Footprint, SkyMap
from wtheta.sky.pixels import sky_angles, unit_vectors

SCAN_LINES = 200
"""The fewest lines that cross a HEALPix pixel. A coarse image has several to a row."""
BAND_PIXELS = 2**19
"""Images are handled in bands of whole rows, of about this many pixels."""


@dataclass(frozen=True, eq=False)
class ImageGrid:
    """Where the pixels of an image lie on the sky."""

    wcs: WCS
    rows: int
    columns: int

    def bands(self) -> Iterator[range]:
        """The rows, in consecutive groups that fit a processor's cache."""
        step = ceil(BAND_PIXELS / self.columns)
        return (range(row, min(row + step, self.rows)) for row in range(0, self.rows, step))

    def disc(self) -> tuple[np.ndarray, float]:
        """The unit vector of the centre, and the angle in radians to the farthest corner."""
        x = self.columns * np.array([0.5, 0, 0, 1, 1]) - 0.5
        y = self.rows * np.array([0.5, 0, 1, 0, 1]) - 0.5
        points = self.wcs.pixel_to_world(x, y).icrs
        radius = points[0].separation(points[1:]).rad.max()
        return unit_vectors(points[0].ra.deg, points[0].dec.deg), float(radius)

    def project(self, ra: np.ndarray, dec: np.ndarray) -> np.ndarray:
        """x and y, along a new last axis, of angles in degrees."""
        return np.stack(self.wcs.world_to_pixel(SkyCoord(ra, dec, unit="deg")), axis=-1) + 0.5

    def healpix(self, nside: int) -> tuple[np.ndarray, np.ndarray]:
        """The HEALPix pixels on and around the image, and their quadrilaterals."""
        pixels = np.sort(hp.query_disc(nside, *self.disc(), inclusive=True, nest=True))
        corners = hp.boundaries(nside, pixels, nest=True).swapaxes(-1, -2).reshape(-1, 3)
        return pixels, self.project(*sky_angles(corners)).reshape(-1, 4, 2)


def image_footprint(grid: ImageGrid, unmasked: Iterable[np.ndarray], nside: int) -> Footprint:
    """The unmasked fraction of each HEALPix pixel, from a boolean image for each `grid.bands()`.

    The sky beyond the image counts as masked.
    """
    pixels, quads = grid.healpix(nside)
    per_row = ceil(SCAN_LINES / np.ptp(quads[..., 1], axis=1).min())
    quads = quads * [1, per_row]
    kept = np.zeros(len(pixels))
    for rows, band in zip(grid.bands(), unmasked, strict=True):
        _add_unmasked(kept, quads, band.view(np.uint8), rows.start, per_row)
    fraction = np.minimum(kept / _scanned_areas(quads), 1).astype(np.float32)
    return Footprint(nside, pixels[fraction > 0], fraction[fraction > 0])


def merge_footprints(parts: Iterable[Footprint], nside: int) -> Footprint:
    """The sum of the fractions of footprints, capped at 1.

    Parts are folded in as they come, so memory follows the size of the result.
    """
    total = SkyMap(nside, np.empty(0, np.int64), np.empty(0))
    waiting: list[SkyMap] = []
    size = 0
    for part in parts:
        waiting.append(part.resampled(nside))
        size += len(waiting[-1].pixels)
        if size > len(total.pixels):
            total, waiting, size = _added([total, *waiting]), [], 0
    total = _added([total, *waiting])
    return Footprint(nside, total.pixels, np.minimum(total.values, 1).astype(np.float32))


def _added(maps: list[SkyMap]) -> SkyMap:
    nside = maps[0].nside
    pixels = np.concatenate([part.pixels for part in maps])
    order = np.argsort(pixels, kind="stable")
    values = np.concatenate([part.values for part in maps])
    return SkyMap(nside, pixels[order], values[order]).summed(nside)


@njit(cache=True, nogil=True)
def _add_unmasked(
    kept: np.ndarray, quads: np.ndarray, band: np.ndarray, first_row: int, per_row: int
) -> None:
    """Add the unmasked length of each chord in a band. Here y counts scan lines, not rows."""
    start, stop = first_row * per_row, (first_row + len(band)) * per_row
    for k in range(len(quads)):
        low, high = _lines(quads[k])
        for line in range(max(low, start), min(high, stop)):
            left, right = _chord(quads[k], line)
            kept[k] += _integral(band[line // per_row - first_row], left, right)


@njit(cache=True, nogil=True)
def _scanned_areas(quads: np.ndarray) -> np.ndarray:
    """Areas as sums of chords, so that a pixel with nothing masked has a fraction of exactly 1."""
    areas = np.zeros(len(quads))
    for k in range(len(quads)):
        low, high = _lines(quads[k])
        for line in range(low, high):
            left, right = _chord(quads[k], line)
            areas[k] += right - left
    return areas


@njit(cache=True, nogil=True)
def _lines(quad: np.ndarray) -> tuple[int, int]:
    """The range of scan lines, at y = line + ½, that cross a quadrilateral."""
    y = quad[0, 1], quad[1, 1], quad[2, 1], quad[3, 1]
    return ceil(min(y) - 0.5), ceil(max(y) - 0.5)


@njit(cache=True, nogil=True)
def _chord(quad: np.ndarray, line: int) -> tuple[float, float]:
    """The x at which one of its `_lines` enters and leaves a convex quadrilateral."""
    y = line + 0.5
    left, right = np.inf, -np.inf
    for k in range(4):
        x0, y0, x1, y1 = quad[k - 1, 0], quad[k - 1, 1], quad[k, 0], quad[k, 1]
        if (y0 <= y) != (y1 <= y):
            x = x0 + (x1 - x0) * (y - y0) / (y1 - y0)
            left, right = min(left, x), max(right, x)
    return left, right


@njit(cache=True, nogil=True)
def _integral(row: np.ndarray, left: float, right: float) -> float:
    """The integral of a row between two positions. It is zero beyond its ends."""
    left, right = max(left, 0.0), min(right, float(len(row)))
    if left >= right:
        return 0.0
    first, stop = int(left), ceil(right)
    return row[first:stop].sum() - row[first] * (left - first) - row[stop - 1] * (stop - right)
