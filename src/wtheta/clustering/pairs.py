"""Exact weighted pair counts, by a dual walk over one k-d tree for each patch."""

from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numba import njit
from scipy.spatial import KDTree

from wtheta.clustering.estimator import PatchCounts
from wtheta.progress import progress
from wtheta.sky.patches import Patches
from wtheta.sky.pixels import chord
from wtheta.sky.sample import Sample, pair_weight

LEAF = 48


class Tree(NamedTuple):
    """Points in k-d order. Node k has children 2k and 2k + 1, which halve its points."""

    xyz: np.ndarray
    weights: np.ndarray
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
        ours, theirs = self._forest(first), self._forest(second)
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

    def _grow(self, sample: Sample) -> dict[int, Tree]:
        patch = self.patches.of(sample).astype(np.int16)

        def grow(p: int) -> Tree:
            rows = np.flatnonzero(patch == p)
            xyz = sample.xyz.take(rows, axis=0)
            order = KDTree(xyz, leafsize=LEAF // 2).indices
            xyz, weights = xyz[order].T.copy(), sample.weights[rows[order]]
            depth = max(0, int(np.ceil(np.log2(len(rows) / LEAF))))
            span = np.zeros((2 << depth, 2), np.int64)
            tree = Tree(xyz, weights, span, np.zeros((len(span), 3)), *np.zeros((2, len(span))))
            _bound(tree)
            return tree

        occupied = np.flatnonzero(np.bincount(patch)).tolist()
        with ThreadPoolExecutor(self.threads) as pool:
            trees = progress(pool.map(grow, occupied), "trees", len(occupied))
            return dict(zip(occupied, trees, strict=True))


def count_pairs(
    first: Sample, second: Sample, patches: Patches, edges: np.ndarray, *, threads: int = 1
) -> PatchCounts:
    return PairCounter(patches, edges, threads).count(first, second)


@njit(cache=True, nogil=True)
def _bound(tree: Tree) -> None:
    """Fill in each node's range of points, bounding ball and weight."""
    tree.span[1, 1] = len(tree.weights)
    for node in range(1, len(tree.span)):
        start, stop = tree.span[node]
        if 2 * node < len(tree.span):
            tree.span[2 * node, 0], tree.span[2 * node + 1, 1] = start, stop
            tree.span[2 * node, 1] = tree.span[2 * node + 1, 0] = (start + stop) // 2
        x = y = z = total = reach = 0.0
        for i in range(start, stop):
            x += tree.xyz[0, i]
            y += tree.xyz[1, i]
            z += tree.xyz[2, i]
            total += tree.weights[i]
        x, y, z = x / (stop - start), y / (stop - start), z / (stop - start)
        for i in range(start, stop):
            distance = (tree.xyz[0, i] - x) ** 2 + (tree.xyz[1, i] - y) ** 2
            reach = max(reach, distance + (tree.xyz[2, i] - z) ** 2)
        tree.centre[node, 0], tree.centre[node, 1], tree.centre[node, 2] = x, y, z
        tree.radius[node], tree.total[node] = np.sqrt(reach), total


@njit(cache=True, nogil=True, fastmath=True)
def _walk(a: Tree, b: Tree, limits: np.ndarray, same: bool) -> np.ndarray:
    """Pairs between two trees, for bin edges given as chords."""
    # Slot k holds the pairs between edges k - 1 and k; the two end slots are thrown away.
    slots = np.zeros(len(limits) + 1)
    squares, products = np.empty(LEAF * LEAF), np.empty(LEAF * LEAF)
    stack = [(1, 1)]
    while stack:
        i, j = stack.pop()
        distance = 0.0
        for axis in range(3):
            distance += (a.centre[i, axis] - b.centre[j, axis]) ** 2
        distance, slack = np.sqrt(distance), a.radius[i] + b.radius[j]
        low = 0
        while low < len(limits) and limits[low] <= distance - slack:
            low += 1
        high = low
        while high < len(limits) and limits[high] <= distance + slack:
            high += 1
        orders = 2.0 if same and i != j else 1.0
        a_splits, b_splits = 2 * i < len(a.span), 2 * j < len(b.span)
        if low == high:
            slots[low] += orders * a.total[i] * b.total[j]
        elif same and i == j and a_splits:
            stack.append((2 * i, 2 * i))
            stack.append((2 * i, 2 * i + 1))
            stack.append((2 * i + 1, 2 * i + 1))
        elif a_splits and (not b_splits or a.radius[i] >= b.radius[j]):
            stack.append((2 * i, j))
            stack.append((2 * i + 1, j))
        elif b_splits:
            stack.append((i, 2 * j))
            stack.append((i, 2 * j + 1))
        else:
            size = _leaf_pairs(a, i, b, j, squares, products)
            slots[high] += orders * a.total[i] * b.total[j]
            for edge in range(low, high):
                square, closer = limits[edge] ** 2, 0.0
                for k in range(size):
                    closer += products[k] * (squares[k] < square)
                slots[edge] += orders * closer
                slots[edge + 1] -= orders * closer
    return slots[1:-1]


@njit(inline="always")
def _leaf_pairs(a: Tree, i: int, b: Tree, j: int, squares: np.ndarray, products: np.ndarray) -> int:
    """List the squared chord and the weight of every pair between two leaves."""
    # Unsigned indices spare numba its check for negative ones, which would stop vectorisation.
    start, length = np.uint64(b.span[j, 0]), np.uint64(b.span[j, 1] - b.span[j, 0])
    size = np.uint64(0)
    for m in range(a.span[i, 0], a.span[i, 1]):
        x, y, z, weight = a.xyz[0, m], a.xyz[1, m], a.xyz[2, m], a.weights[m]
        for k in range(length):
            n = start + k
            squares[size + k] = (
                (x - b.xyz[0, n]) ** 2 + (y - b.xyz[1, n]) ** 2 + (z - b.xyz[2, n]) ** 2
            )
            products[size + k] = weight * b.weights[n]
        size += length
    return int(size)
