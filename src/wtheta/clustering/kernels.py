"""The weight that each lag of a grid correlation, or each multipole, has in each angular bin.

Grids are equal-area cylindrical: x is longitude and y the sine of latitude, in a frame whose
equator runs through the tile.
"""

import numpy as np
import scipy
from scipy.sparse import csr_array, vstack
from scipy.special import legendre_p_all

from wtheta.sky.pixels import ARCMIN, chord

SUBROWS = 16
TAPER = 0.7
"""A sum over multipoles ends smoothly, around this share of the last, so that it does not ring."""

# Two quadratic-spline deposits and one cell's coverage blur a lag by sinc⁷(k/2). With
# s = sin²(k/2), the inverse is 1 + 7s/6 + 133s²/120 + …; these are the taps of those three terms.
SHARPEN = (
    np.array([0, 0, 1, 0, 0])
    + 7 / 6 * np.array([0, -1, 2, -1, 0]) / 4
    + 133 / 120 * np.array([1, -4, 6, -4, 1]) / 16
)

SELF_PAIR = np.array([1, 26, 66, 26, 1]) / 120
"""The mean correlation of one deposited point with itself, along an axis: a quintic spline."""


def reach(theta: float, cell: float, height: float) -> tuple[int, int]:
    """The largest lags in y and x that matter out to `theta`, for sources at |y| ≤ `height`."""
    longitude = np.arcsin(np.sin(theta * ARCMIN) / np.sqrt(1 - height**2)) / ARCMIN
    return int(theta / cell) + 4, int(longitude / cell) + 4


def annuli(edges: np.ndarray, cell: float, y: float, lags: tuple[int, int]) -> csr_array:
    """Weights of shape (bins, lags), exact on the sphere for pairs whose first end is at `y`."""
    areas = np.pi * np.diff(chord(edges) ** 2) / (cell * ARCMIN) ** 2
    rows, inner = [], _disc(edges[0], cell, y, lags)
    for edge, area in zip(edges[1:], areas, strict=True):
        outer = _disc(edge, cell, y, lags)
        ring = (outer - inner) * area / (outer - inner).sum()
        for axis in (0, 1):
            ring = scipy.ndimage.convolve1d(ring, SHARPEN, axis=axis, mode="constant")
        rows.append(csr_array(ring.reshape(1, -1)))
        inner = outer
    return vstack(rows, format="csr")


def self_pair(lags: tuple[int, int]) -> np.ndarray:
    """What a point of unit weight adds to each lag by pairing with itself."""
    return np.outer(*(np.pad(SELF_PAIR, lag - 2) for lag in lags)).ravel()


def _disc(theta: float, cell: float, y: float, lags: tuple[int, int]) -> np.ndarray:
    """The share of each lag's cell that lies within `theta` of a source at height `y`."""
    step = cell * ARCMIN
    source, rows = np.arcsin(y), np.arange(-lags[0], lags[0] + 1)[:, None]
    target = np.arcsin(y + (rows + (np.arange(SUBROWS) + 0.5) / SUBROWS - 0.5) * step)
    spare = np.sin(theta * ARCMIN / 2) ** 2 - np.sin((target - source) / 2) ** 2
    haversine = np.maximum(spare, 0) / (np.cos(source) * np.cos(target))
    # Each thin row ends in some column, and covers a part of that and all those before it.
    last, part = np.divmod(2 * np.arcsin(np.sqrt(haversine)) / step + 0.5, 1)
    shape = len(rows), lags[1] + 1
    cells = ((rows + lags[0]) * shape[1] + last.astype(int)).ravel()
    ends, parts = (
        np.bincount(cells, w, np.prod(shape)).reshape(shape) for w in (None, part.ravel())
    )
    half = (SUBROWS - ends.cumsum(axis=1) + parts) / SUBROWS
    return np.c_[half[:, :0:-1], 2 * half[:, 0] - 1, half[:, 1:]]


def caps(edges: np.ndarray, lmax: int) -> np.ndarray:
    """Weights of shape (bins, ℓ) that turn Σ_m a_ℓm b*_ℓm into pairs."""
    ell, legendre = np.arange(lmax + 1), legendre_p_all(lmax + 1, np.cos(edges * ARCMIN))[0]
    outside = legendre[1:] - np.vstack([np.ones(len(edges)), legendre[:-2]])
    window = np.exp(-((ell / (TAPER * lmax)) ** 4)) * 2 * np.pi / (2 * ell + 1)
    return -np.diff(outside, axis=1).T * window


def leak(kernel: np.ndarray) -> np.ndarray:
    """What a point of unit weight adds to each bin of such weights by pairing with itself."""
    return kernel @ (2 * np.arange(kernel.shape[1]) + 1) / (4 * np.pi)
