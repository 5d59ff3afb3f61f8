"""HEALPix geometry. Pixel numbers are NESTED and equatorial throughout the package."""

from functools import cache

import numpy as np
from ducc0.healpix import Healpix_Base, ang2vec
from numba import njit

ARCMIN = np.pi / (180 * 60)
"""One arcminute in radians."""

FINEST = 2**29
"""The largest nside. Its pixels are 0.4 milliarcseconds wide and stand for points."""


def pixel_area(nside: int) -> float:
    """The area of a pixel in arcmin²."""
    return np.pi / (3 * nside**2) / ARCMIN**2


def pixel_size(nside: int) -> float:
    """The square root of a pixel's area, in arcmin."""
    return float(np.sqrt(pixel_area(nside)))


def nside_for(size: float) -> int:
    """The nside whose pixels are closest, in ratio, to `size` arcmin."""
    return 2 ** max(0, round(np.log2(pixel_size(1) / size)))


def unit_vectors(ra: np.ndarray, dec: np.ndarray) -> np.ndarray:
    """Unit vectors of shape (N, 3) from angles in degrees."""
    return vectors_at(polar_angles(ra, dec))


def polar_angles(ra: np.ndarray, dec: np.ndarray) -> np.ndarray:
    """Colatitude and longitude in radians, along a last axis, from angles in degrees."""
    angles = np.empty((*np.broadcast(ra, dec).shape, 2))
    np.subtract(90, dec, out=angles[..., 0], dtype=float)
    angles[..., 1] = ra
    return np.radians(angles, out=angles)


def vectors_at(angles: np.ndarray) -> np.ndarray:
    return ang2vec(angles, _threads(angles)) if angles.size else np.empty((0, 3))


def points_at(angles: np.ndarray) -> np.ndarray:
    """As pixels of nside `FINEST`."""
    base = Healpix_Base(FINEST, "NEST")
    return base.ang2pix(angles, _threads(angles)) if angles.size else np.empty(0, np.int64)


def _threads(rows: np.ndarray) -> int:
    """For millions of points, ducc0 takes as many as OMP_NUM_THREADS or the cores allow."""
    return 0 if len(rows) > 2**22 else 1


def sky_angles(xyz: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """RA in [0, 360) and Dec, in degrees, of vectors."""
    x, y, z = xyz.T
    return np.degrees(np.arctan2(y, x)) % 360, np.degrees(np.arctan2(z, np.hypot(x, y)))


def chord(theta: np.ndarray) -> np.ndarray:
    """The distance between unit vectors that are `theta` arcmin apart."""
    return 2 * np.sin(theta * ARCMIN / 2)


def centres(nside: int, pixels: np.ndarray) -> np.ndarray:
    """Unit vectors of pixel centres."""
    base = Healpix_Base(nside, "NEST")
    return base.pix2vec(pixels, _threads(pixels)) if len(pixels) else np.empty((0, 3))


def pixels_of(nside: int, xyz: np.ndarray) -> np.ndarray:
    """The pixel that holds each vector."""
    return Healpix_Base(nside, "NEST").vec2pix(xyz) if len(xyz) else np.empty(0, np.int64)


def neighbours(nside: int, pixels: np.ndarray) -> np.ndarray:
    """The eight pixels around each pixel, with −1 where HEALPix has only seven."""
    return Healpix_Base(nside, "NEST").neighbors(pixels) if len(pixels) else np.empty((0, 8), int)


def depth(nside: int, coarse: int) -> int:
    """The bits by which a pixel's number is longer than that of its parent of nside `coarse`."""
    return 2 * (nside.bit_length() - coarse.bit_length())


def parents(pixels: np.ndarray, nside: int, coarse: int) -> np.ndarray:
    """The pixel of nside `coarse` that holds each pixel."""
    return pixels >> depth(nside, coarse)


def children(pixels: np.ndarray, nside: int, fine: int) -> np.ndarray:
    """All pixels of nside `fine` inside the given ones, in order."""
    count = (fine // nside) ** 2
    return pixels if count == 1 else (pixels[:, None] * count + np.arange(count)).ravel()


def random_points(pixels: np.ndarray, nside: int, rng: np.random.Generator) -> np.ndarray:
    """One uniformly placed point in each pixel, as a pixel of nside `FINEST`."""
    count = (FINEST // nside) ** 2
    return pixels * count + rng.integers(count, size=len(pixels))


def frozen(values: np.ndarray, kind: type) -> np.ndarray:
    """As numba sees every array of that type, so that it compiles a function only once."""
    view: np.ndarray = np.ascontiguousarray(values, kind).view()
    view.flags.writeable = False
    return view


def find(pixels: np.ndarray, wanted: np.ndarray, shift: int = 0) -> np.ndarray:
    """The place of each wanted pixel in a sorted array, or −1 if it is not there.

    `wanted` is first shifted right by `shift` bits, which gives its parents. Each search starts
    where the last one ended, which makes sorted queries several times faster.
    """
    shape, wanted = np.shape(wanted), frozen(wanted, np.int64).ravel()
    return _find(frozen(pixels, np.int64), wanted, shift).reshape(shape)


@njit(cache=True, nogil=True)
def _find(pixels: np.ndarray, wanted: np.ndarray, shift: int) -> np.ndarray:
    places = np.empty(len(wanted), np.int64)
    place, last, found = 0, -1, -1
    for k in range(len(wanted)):
        pixel = wanted[k] >> shift
        if pixel != last:
            stop = min(place + 8, len(pixels))
            while place < stop and pixels[place] < pixel:
                place += 1
            if place == stop or pixel < last:
                place, stop = 0, len(pixels)
                while place < stop:
                    middle = (place + stop) // 2
                    place, stop = (middle + 1, stop) if pixels[middle] < pixel else (place, middle)
            last, found = pixel, place if place < len(pixels) and pixels[place] == pixel else -1
        places[k] = found
    return places


@njit(cache=True, nogil=True)
def grouped(pixels: np.ndarray, values: np.ndarray, shift: int) -> tuple[np.ndarray, np.ndarray]:
    """The parents of sorted pixels, `shift` bits shorter, and the sum of the values in each."""
    count = min(1, len(pixels))
    for k in range(1, len(pixels)):
        count += pixels[k] >> shift != pixels[k - 1] >> shift
    coarse, sums, place = np.empty(count, np.int64), np.zeros(count), 0
    for k in range(len(pixels)):
        place += k > 0 and pixels[k] >> shift != pixels[k - 1] >> shift
        coarse[place] = pixels[k] >> shift
        sums[place] += values[k]
    return coarse, sums


def distinct(pixels: np.ndarray) -> np.ndarray:
    """Sorted and without repeats. `np.unique` hashes pixel numbers, and takes 100 times as long."""
    pixels = np.sort(pixels, axis=None)
    return pixels[np.diff(pixels, prepend=pixels[:1] - 1) > 0]


def ranges(starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """The concatenation of `arange(start, stop)` over pairs of bounds."""
    lengths = stops - starts
    return np.repeat(stops - np.cumsum(lengths), lengths) + np.arange(lengths.sum())


def rings_of(nside: int, pixels: np.ndarray) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """ducc0's geometry for only the rings that hold some pixels, and their places in its maps."""
    geometry = Healpix_Base(nside, "RING").sht_info()
    starts, lengths = geometry["ringstart"].astype(np.int64), geometry["nphi"].astype(np.int64)
    numbers = Healpix_Base(nside, "NEST").nest2ring(pixels)
    ring = np.searchsorted(starts, numbers, side="right") - 1
    used = np.bincount(ring, minlength=len(starts)) > 0
    packed = np.cumsum(lengths * used) - lengths
    rings = {name: values[used] for name, values in geometry.items()}
    return rings | {"ringstart": packed[used].astype(np.uint64)}, packed[ring] + numbers - starts[
        ring
    ]


@cache
def multipoles(lmax: int) -> np.ndarray:
    """The ℓ of each a_ℓm, in HEALPix order."""
    return ranges(np.arange(lmax + 1), np.full(lmax + 1, lmax + 1))


def unwrapped(ra: np.ndarray) -> np.ndarray:
    """Right ascensions that run on through 0°, and break only in their widest gap."""
    ordered = np.sort(ra)
    last = ordered[np.diff(ordered, append=ordered[0] + 360).argmax()]
    return np.where(ra > last, ra - 360, ra)
