"""Exact weighted pair counts, by a dual walk over one tree for each patch."""

from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from scipy.spatial import KDTree

from wtheta.clustering.estimator import PatchCounts
from wtheta.progress import progress
from wtheta.sky.patches import Patches
from wtheta.sky.pieces import frame_of
from wtheta.sky.pixels import ARCMIN, FINEST, chord, pixel_area
from wtheta.sky.sample import Sample, pair_weight

LEAF = 32
"""The most points in a leaf. The last of a tree is padded with weightless ones."""


class Tree(NamedTuple):
    """Node k has children 2k and 2k + 1, which halve its leaves."""

    leaves: np.ndarray
    """By leaf, (x, y, z, weight) and point."""
    span: np.ndarray
    centre: np.ndarray
    radius: np.ndarray
    total: np.ndarray


class PairCounter:
    """Pairs between bin edges in arcmin (V20 Eq. 10). It keeps its trees and its counts."""

    def __init__(self, patches: Patches, edges: np.ndarray, threads: int = 1):
        self.patches, self.edges, self.threads = patches, edges, threads
        self._forest = lru_cache(maxsize=4)(self._grow)
        self._known: dict[frozenset, np.ndarray] = {}

    def shares(self, first: Sample, second: Sample, stop: int) -> np.ndarray:
        """Of all pairs, in the first `stop` bins, by (ends, within), patch and bin."""
        key = frozenset((first, second))
        known = self._known.get(key, np.empty((2, self.patches.count, 0)))
        if known.shape[-1] < stop:
            more = self.count(first, second, slice(known.shape[-1], stop + 1))
            self._known[key] = known = np.dstack([known, [more.ends, more.within]])
        return known[..., :stop] / pair_weight(first, second)

    def count(self, first: Sample, second: Sample, edges: slice = slice(None)) -> PatchCounts:
        limits, auto = chord(self.edges[edges]), first is second
        # Leaves of one size on the sky straddle the fewest edges.
        first, second = sorted((first, second), key=len)
        smaller = int(np.clip(2 ** np.round(np.log2(LEAF * len(first) / len(second))), 8, LEAF))
        ours, theirs = self._forest(first, smaller), self._forest(second, LEAF)
        counts = np.zeros((self.patches.count, self.patches.count, len(limits) - 1))

        def count_row(p: int) -> None:
            for q, tree in theirs.items():
                if not auto:
                    counts[p, q] = _walk(ours[p], tree, limits, False)
                elif q >= p:
                    counts[p, q] = counts[q, p] = _walk(ours[p], tree, limits, p == q)

        with ThreadPoolExecutor(self.threads) as pool:
            list(progress(pool.map(count_row, ours), "pairs by patch", len(ours)))
        return PatchCounts.from_matrix(counts)

    def _grow(self, sample: Sample, leaf: int) -> dict[int, Tree]:
        patch = self.patches.of(sample).astype(np.int16)
        sizes = np.bincount(patch)
        members = np.split(np.argsort(patch, kind="stable"), np.cumsum(sizes))

        def grow(p: int) -> Tree:
            rows = members[p]
            return _tree(
                sample.xyz.take(rows, axis=0), sample.weights[rows], sample.points[rows], leaf
            )

        occupied = np.flatnonzero(sizes).tolist()
        with ThreadPoolExecutor(self.threads) as pool:
            trees = progress(pool.map(grow, occupied), "trees", len(occupied))
            return dict(zip(occupied, trees, strict=True))


def count_pairs(
    first: Sample, second: Sample, patches: Patches, edges: np.ndarray, *, threads: int = 1
) -> PatchCounts:
    return PairCounter(patches, edges, threads).count(first, second)


def _tree(xyz: np.ndarray, weights: np.ndarray, points: np.ndarray, leaf: int) -> Tree:
    """Leaves are cut from a path that winds to and fro in strips, and then put in k-d order."""
    # Points are in HEALPix order, so that most runs of them fill a small area evenly.
    runs = np.diff(points[:: min(leaf, max(1, len(points) - 1))]).clip(min=1)
    side = np.sqrt(np.median(runs) * pixel_area(FINEST)) * ARCMIN if len(runs) else 1
    _, along, across = frame_of(xyz[:: 1 + len(xyz) // 200])
    strip = np.floor(xyz @ (across / side)).astype(np.int64)
    order = np.argsort(4 * strip + xyz @ along * (1 - 2 * (strip & 1)))
    order = np.pad(order, (0, -len(order) % leaf), "edge").reshape(-1, leaf)
    padding = np.arange(order.size).reshape(order.shape) >= len(xyz)
    middles = (xyz[order[:, 0]] + xyz[order[:, -1]]) / 2
    ranks = KDTree(middles, leafsize=1, compact_nodes=False).indices
    order, leaves = order[ranks], np.empty((len(ranks), 4, leaf))
    leaves[:, :3], leaves[:, 3] = (
        xyz.take(order, 0).swapaxes(1, 2),
        weights[order] * ~padding[ranks],
    )
    nodes = 2 << (len(leaves) - 1).bit_length()
    tree = Tree(leaves, np.zeros((nodes, 2), np.int64), np.zeros((nodes, 3)), *np.zeros((2, nodes)))
    _bound(tree)
    return tree


@njit(cache=True, nogil=True, fastmath=True)
def _bound(tree: Tree) -> None:
    """Fill in each node's range of leaves, bounding ball and weight."""
    leaves, span = tree.leaves, tree.span
    span[1, 1] = len(leaves)
    for node in range(1, len(span)):
        start, stop = span[node, 0], span[node, 1]
        if stop - start > 1:
            span[2 * node, 0], span[2 * node + 1, 1] = start, stop
            span[2 * node, 1] = span[2 * node + 1, 0] = (start + stop) // 2
        x = y = z = total = reach = 0.0
        for leaf in range(start, stop):
            for k in range(leaves.shape[2]):
                x, y, z = x + leaves[leaf, 0, k], y + leaves[leaf, 1, k], z + leaves[leaf, 2, k]
                total += leaves[leaf, 3, k]
        count = max(1, stop - start) * leaves.shape[2]
        x, y, z = x / count, y / count, z / count
        for leaf in range(start, stop):
            for k in range(leaves.shape[2]):
                reach = max(reach, _square(_point(leaves, leaf, k), x, y, z))
        tree.centre[node, 0], tree.centre[node, 1], tree.centre[node, 2] = x, y, z
        tree.radius[node], tree.total[node] = np.sqrt(reach), total


@njit(cache=True, nogil=True, fastmath=True)
def _walk(a: Tree, b: Tree, limits: np.ndarray, same: bool) -> np.ndarray:
    """Pairs between two trees, for bin edges given as chords."""
    # Slot k holds the pairs between edges k - 1 and k; the two end slots are thrown away.
    slots, doubtful = np.zeros(len(limits) + 1), np.zeros(a.leaves.shape[2], np.int64)
    # Each entry is two nodes, and the range of the edges that their parents straddle.
    stack = [(1, 1, 0, len(limits))]
    while stack:
        i, j, low, high = stack.pop()
        centre = a.centre[i, 0], a.centre[i, 1], a.centre[i, 2]
        distance = np.sqrt(_square(centre, b.centre[j, 0], b.centre[j, 1], b.centre[j, 2]))
        slack = a.radius[i] + b.radius[j]
        while low < high and limits[low] <= distance - slack:
            low += 1
        while low < high and limits[high - 1] > distance + slack:
            high -= 1
        orders = 2.0 if same and i != j else 1.0
        a_splits, b_splits = a.span[i, 1] - a.span[i, 0] > 1, b.span[j, 1] - b.span[j, 0] > 1
        if low == high:
            slots[low] += orders * a.total[i] * b.total[j]
        elif same and i == j and a_splits:
            stack.append((2 * i, 2 * i, low, high))
            stack.append((2 * i, 2 * i + 1, low, high))
            stack.append((2 * i + 1, 2 * i + 1, low, high))
        elif a_splits and (not b_splits or a.radius[i] >= b.radius[j]):
            stack.append((2 * i, j, low, high))
            stack.append((2 * i + 1, j, low, high))
        elif b_splits:
            stack.append((i, 2 * j, low, high))
            stack.append((i, 2 * j + 1, low, high))
        else:
            slots[high] += orders * a.total[i] * b.total[j]
            first, second = a.span[i, 0], b.span[j, 0]
            ball, radius = (b.centre[j, 0], b.centre[j, 1], b.centre[j, 2]), b.radius[j]
            for top in range(high - 1, low - 1, -3):
                last = max(top - 2, low)
                shell = max(limits[last] - radius, 0) ** 2, (limits[top] + radius) ** 2
                count, inner = _in_shell(a.leaves, first, ball, shell, doubtful)
                squares = limits[top] ** 2, limits[max(top - 1, last)] ** 2, limits[last] ** 2
                # Most leaves straddle one edge. Sums that are not used cost nothing.
                if last == top:
                    one = _within(a.leaves, first, doubtful, count, b.leaves, second, squares)[0]
                    closer = one, 0.0, 0.0
                else:
                    closer = _within(a.leaves, first, doubtful, count, b.leaves, second, squares)
                for k in range(top - last + 1):
                    pairs = orders * (closer[k] + inner * b.total[j])
                    slots[top - k] += pairs
                    slots[top - k + 1] -= pairs
                if not closer[2] + inner:
                    break
    return slots[1:-1]


@njit(fastmath=True, forceinline=True)
def _in_shell(
    leaves: np.ndarray,
    leaf: int,
    centre: tuple[float, float, float],
    squares: tuple[float, float],
    places: np.ndarray,
) -> tuple[int, float]:
    """Note the `places` of a leaf's points that are between two squared chords from a centre.

    Gives their number, and the weight of the points that are closer.
    """
    count, inner = 0, 0.0
    for k in range(np.uint64(leaves.shape[2])):
        point = _point(leaves, np.uint64(leaf), k)
        square = _square(point, centre[0], centre[1], centre[2])
        inner += point[3] if square < squares[0] else 0.0
        places[k] = (square >= squares[0]) & (square < squares[1])
    for k in range(np.uint64(leaves.shape[2])):
        doubtful, places[np.uint64(count)] = places[k], k
        count += doubtful
    return count, inner


@njit(fastmath=True, forceinline=True)
def _within(
    a: np.ndarray,
    first: int,
    places: np.ndarray,
    count: int,
    b: np.ndarray,
    second: int,
    squares: tuple[float, float, float],
) -> tuple[float, float, float]:
    """The weight of the pairs between two leaves that are within each of three squared chords.

    Of the first leaf, only the points at the first `count` of some `places` are taken.
    """
    # Four points are held in registers while the other leaf passes by. Unsigned indices spare
    # numba its check for negative ones, which would stop vectorisation.
    i, j, near, middle, far = np.uint64(first), np.uint64(second), 0.0, 0.0, 0.0
    for m in range(0, count, 4):
        p, q = _point(a, i, places[m]), _point(a, i, places[m + 1])
        r, s = _point(a, i, places[m + 2]), _point(a, i, places[m + 3])
        weights = p[3], q[3] * (m + 1 < count), r[3] * (m + 2 < count), s[3] * (m + 3 < count)
        for k in range(np.uint64(b.shape[2])):
            x, y, z, weight = b[j, 0, k], b[j, 1, k], b[j, 2, k], b[j, 3, k]
            four = (
                _square(p, x, y, z),
                _square(q, x, y, z),
                _square(r, x, y, z),
                _square(s, x, y, z),
            )
            near += weight * _below(four, weights, squares[0])
            middle += weight * _below(four, weights, squares[1])
            far += weight * _below(four, weights, squares[2])
    return near, middle, far


@njit(fastmath=True)
def _below(squares: tuple[float, ...], weights: tuple[float, ...], limit: float) -> float:
    total = weights[0] if squares[0] < limit else 0.0
    total = total + weights[1] if squares[1] < limit else total
    total = total + weights[2] if squares[2] < limit else total
    return total + weights[3] if squares[3] < limit else total


@njit(fastmath=True)
def _point(leaves: np.ndarray, leaf: Any, place: int) -> tuple[float, ...]:
    k = np.uint64(place)
    return leaves[leaf, 0, k], leaves[leaf, 1, k], leaves[leaf, 2, k], leaves[leaf, 3, k]


@njit(fastmath=True)
def _square(point: tuple[float, ...], x: float, y: float, z: float) -> float:
    return (point[0] - x) ** 2 + (point[1] - y) ** 2 + (point[2] - z) ** 2
