"""The correlation of two grids at small lags, from their Fourier transforms.

Every kernel is even in x, and even or odd in y. So one quadrant of the lags is enough, and it comes
from one quadrant of the modes. Two small matrix products then take the place of an inverse FFT.
"""

from functools import lru_cache

import numpy as np
from numba import njit
from scipy.sparse import csr_array


def correlation(
    first: np.ndarray, second: np.ndarray, columns: int, lags: tuple[int, int], *, odd: bool
) -> np.ndarray:
    """The part that is even or `odd` in y, flattened. The grids had so many `columns`."""
    power = _folded_power(first.view(np.float32), second.view(np.float32), odd)
    # The largest modes come last, so that single precision does not lose the others beside them.
    half = _waves(len(first), lags[0], odd) @ power
    return (half[:, ::-1] @ _waves(columns, lags[1], odd=False).T).ravel() / 2


def folded(kernel: csr_array, lags: tuple[int, int], *, odd: bool) -> csr_array:
    """Weights of shape (bins, all lags), as weights for such a correlation."""
    y, x = np.mgrid[-lags[0] : lags[0] + 1, -lags[1] : lags[1] + 1].reshape(2, -1)
    places = np.arange(len(y)), np.abs(y) * (lags[1] + 1) + np.abs(x)
    return kernel @ csr_array((np.sign(y) if odd else np.ones(len(y)), places))


@lru_cache(maxsize=64)
def _waves(size: int, lags: int, odd: bool) -> np.ndarray:
    """By lag and falling frequency. Most frequencies stand for their negatives too."""
    frequencies = np.arange(size // 2, -1, -1)
    phases = 2 * np.pi / size * np.outer(np.arange(lags + 1), frequencies)
    waves = -np.sin(phases) if odd else np.cos(phases)
    return (waves * np.where(2 * frequencies % size, 2, 1) / size).astype(np.float32)


@njit(cache=True, nogil=True, fastmath=True)
def _folded_power(a: np.ndarray, b: np.ndarray, odd: bool) -> np.ndarray:
    """The real part of a* b at ±k_y, added; or if `odd`, its imaginary part, subtracted.

    Real and imaginary parts alternate along each row. The result is by falling k_y and rising k_x.
    """
    power = np.empty((len(a) // 2 + 1, a.shape[1] // 2), np.float32)
    for k in range(len(power)):
        p, q, r, s, row = a[k], b[k], a[-k], b[-k], power[-1 - k]
        for n in range(len(row)):
            re, im = np.uint64(2 * n), np.uint64(2 * n + 1)
            if odd:
                row[n] = p[re] * q[im] - p[im] * q[re] - r[re] * s[im] + r[im] * s[re]
            else:
                row[n] = p[re] * q[re] + p[im] * q[im] + r[re] * s[re] + r[im] * s[im]
    return power
