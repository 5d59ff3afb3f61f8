"""Pieces of jackknife patches that are small enough to flatten."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy
from numba import njit

from wtheta.sky.patches import Patches
from wtheta.sky.pieces import bisect, frame_of, long_axis
from wtheta.sky.pixels import ARCMIN, centres, children, pixel_size


@dataclass(frozen=True, eq=False)
class Tile:
    """Some cells of one patch, with a frame whose equator runs along them."""

    patch: int
    cells: np.ndarray
    frame: np.ndarray
    """Rows: the direction of the centre, of x, and of y."""
    height: float
    """The largest |y| inside the tile."""


@dataclass(frozen=True, eq=False)
class Window:
    """A grid over a tile and its surroundings, padded so that no lag of interest wraps round."""

    frame: np.ndarray
    origin: np.ndarray
    """The (y, x) of the first grid point."""
    step: float
    shape: tuple[int, int]
    layers: tuple[np.ndarray, np.ndarray, np.ndarray]
    """The cells in view: the tile's, the rest of its patch's, and those of other patches."""
    even: bool
    """Whether the pixels in each have one shape, as they do but at the poles and the caps' rims."""

    @property
    def heights(self) -> np.ndarray:
        """The y of each row."""
        return self.origin[0] + self.step * np.arange(self.shape[0])

    def locate(self, xyz: np.ndarray) -> np.ndarray:
        """The (row, column) of unit vectors, in fractions of a grid step."""
        return _project(xyz, self.frame, self.origin, self.step)

    def cover(self, pixels: np.ndarray, nside: int, fine: int, runs: np.ndarray) -> np.ndarray:
        """The same for the centres of all the pixels of nside `fine` within some pixels.

        If they are `even`, a block of 16 is laid out once for each cell's run of pixels.
        """
        if fine == nside or not self.even:
            return self.locate(centres(fine, children(pixels, nside, fine)))
        quartets, runs = children(pixels, nside, fine // 2), runs[runs > 0]
        stops = np.cumsum(runs * (fine // 2 // nside) ** 2)
        examples = self.locate(centres(fine, children(quartets[stops - 1] >> 2, 1, 4)))
        examples = examples.reshape(-1, 16, 2)
        begins = np.diff(quartets >> 2, prepend=-1) != 0
        middles = self.locate(centres(fine // 4, quartets[begins] >> 2))
        offsets = examples - examples.mean(1, keepdims=True)
        return _laid_out(quartets, begins, stops, middles, offsets)


def make_tiles(patches: Patches, side: float) -> list[Tile]:
    """Halve each patch until its pieces are no longer than `side` arcmin."""
    xyz = patches.xyz

    def pieces(patch: int, cells: np.ndarray) -> Iterator[Tile]:
        axis = long_axis(xyz[cells])
        if np.ptp(xyz[cells] @ axis) > side * ARCMIN:
            half = bisect(xyz[cells], np.ones(len(cells)), 2)
            yield from pieces(patch, cells[half == 0])
            yield from pieces(patch, cells[half == 1])
        else:
            frame = frame_of(xyz[cells])
            height = np.abs(xyz[cells] @ frame[2]).max() + _cell_radius(patches)
            yield Tile(patch, cells, frame, height)

    return [
        t for p in np.unique(patches.values) for t in pieces(p, np.flatnonzero(patches.values == p))
    ]


def make_window(
    tile: Tile, patches: Patches, xyz: np.ndarray, cell: float, lags: tuple[int, int]
) -> Window:
    """The grid of `cell` arcmin that holds everything within `lags` of a tile."""
    step = cell * ARCMIN
    pad = _cell_radius(patches) / step + 2
    closeness = xyz @ tile.frame[0]
    farthest = np.arccos(closeness[tile.cells].min().clip(max=1)) + np.hypot(*lags) * step
    facing = np.flatnonzero(closeness > max(0.5, np.cos(1.5 * farthest + 4 * pad * step)))
    own = _project(xyz[tile.cells], tile.frame, np.zeros(2), step)
    rest = _project(xyz[facing], tile.frame, np.zeros(2), step)
    own_low, own_high = own.min(axis=0) - pad, own.max(axis=0) + pad
    inside = (rest > own_low - lags - pad) & (rest < own_high + lags + pad)
    near = inside[:, 0] & inside[:, 1]
    seen = rest[near].T.copy()
    low = np.maximum(seen.min(axis=1) - pad, own_low - lags - 2)
    high = np.minimum(seen.max(axis=1) + pad, own_high + lags + 2)
    size = np.maximum(np.maximum(high - own_low, own_high - low) + lags, high - low) + 2
    others = np.setdiff1d(facing[near], tile.cells, assume_unique=True)
    same_patch = patches.values[others] == tile.patch
    shape = (
        scipy.fft.next_fast_len(int(size[0]), real=True),
        scipy.fft.next_fast_len(int(size[1]), real=True),
    )
    layers = tile.cells, others[same_patch], others[~same_patch]
    z = np.abs(xyz[facing[near], 2])
    even = not (np.isclose(z, 2 / 3) | (z > 0.99)).any()
    return Window(tile.frame, low * step, step, shape, layers, even)


def _cell_radius(patches: Patches) -> float:
    """A bound, in radians, on the distance from a cell's centre to its corners."""
    return 1.1 * pixel_size(patches.nside) * ARCMIN


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _project(xyz: np.ndarray, frame: np.ndarray, origin: np.ndarray, step: float) -> np.ndarray:
    places = np.empty((len(xyz), 2), np.float32)
    for i in range(len(xyz)):
        x, y, z = xyz[i, 0], xyz[i, 1], xyz[i, 2]
        ahead = frame[0, 0] * x + frame[0, 1] * y + frame[0, 2] * z
        along = frame[1, 0] * x + frame[1, 1] * y + frame[1, 2] * z
        above = frame[2, 0] * x + frame[2, 1] * y + frame[2, 2] * z
        places[i, 0] = (above - origin[0]) / step
        # The series for arctan in the half angle vectorises, and is good to 1e-9 out to 30°.
        t = along / (ahead + np.sqrt(ahead**2 + along**2))
        series = 0.0
        for n in range(15, 0, -2):
            series = 1 / n - t * t * series
        places[i, 1] = (2 * t * series - origin[1]) / step
    return places


@njit(cache=True, nogil=True)
def _laid_out(
    quartets: np.ndarray,
    begins: np.ndarray,
    stops: np.ndarray,
    middles: np.ndarray,
    offsets: np.ndarray,
) -> np.ndarray:
    """The places of each quartet's pixels: its block's middle, plus its run's offsets."""
    places, block, run = np.empty((4 * len(quartets), 2), np.float32), -1, 0
    for k in range(len(quartets)):
        block += begins[k]
        run += k == stops[run]
        for n in range(4):
            for axis in range(2):
                offset = offsets[run, 4 * (quartets[k] & 3) + n, axis]
                places[4 * k + n, axis] = middles[block, axis] + offset
    return places


@njit(cache=True, nogil=True, fastmath=True)
def deposit(
    grid: np.ndarray,
    places: np.ndarray,
    weights: np.ndarray,
    wanted: np.ndarray,
    texture: np.ndarray,
) -> None:
    """Spread weights over 3×3 grid points by quadratic splines, skipping places off the grid.

    Each `wanted` entry of `weights` serves `len(places) // len(wanted)` places in a row. Any
    `texture` has a further factor for each place.
    """
    rows, columns = grid.shape
    repeats = len(places) // max(len(wanted), 1)
    half, peak = np.float32(0.5), np.float32(0.75)
    for k in range(len(wanted)):
        shared = np.float32(weights[wanted[k]] / repeats)
        for n in range(k * repeats, (k + 1) * repeats):
            y, x = places[n, 0], places[n, 1]
            weight = shared * texture[n] if len(texture) else shared
            if not (0.5 <= y < rows - 2 and 0.5 <= x < columns - 2):
                continue
            row, column = np.int32(y + half), np.int32(x + half)
            dy, dx = y - np.float32(row), x - np.float32(column)
            down = half * (half - dy) ** 2, peak - dy * dy, half * (half + dy) ** 2
            across = half * (half - dx) ** 2, peak - dx * dx, half * (half + dx) ** 2
            for i in range(3):
                for j in range(3):
                    cell = np.uint32(row + i - 1), np.uint32(column + j - 1)
                    grid[cell] += weight * down[i] * across[j]
