"""Cutting a footprint into contiguous pieces of equal area."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from wtheta.sky.maps import Footprint, SkyMap
from wtheta.sky.pixels import find, neighbours

CRUMB = 0.05
MAX_UNEVENNESS = 0.2
"""Separate fields share a piece only if keeping them apart makes its area this far off."""


def pieces_of(cells: Footprint, count: int) -> np.ndarray:
    """Share the pieces among the separate fields, and bisect each field by area."""
    xyz, labels, first = cells.xyz, np.empty(len(cells.pixels), np.int64), 0
    for members, share in _allot(cells, count):
        labels[members] = first + bisect(xyz[members], cells.values[members], share)
        first += share
    return _without_crumbs(cells, labels)


def bisect(xyz: np.ndarray, weights: np.ndarray, parts: int) -> np.ndarray:
    """Label points with `parts` groups of equal weight, always cutting across the longest axis."""
    labels = np.zeros(len(xyz), np.int64)
    if parts == 1:
        return labels
    order = np.argsort(xyz @ long_axis(xyz), kind="stable")
    lower = parts // 2
    running = np.cumsum(weights[order])
    cut = np.searchsorted(running, running[-1] * lower / parts)
    low, high = np.split(order, [np.clip(cut, lower, len(xyz) - (parts - lower))])
    labels[low] = bisect(xyz[low], weights[low], lower)
    labels[high] = lower + bisect(xyz[high], weights[high], parts - lower)
    return labels


def long_axis(xyz: np.ndarray) -> np.ndarray:
    """The direction in which points spread most, with a fixed sign."""
    offsets = xyz - xyz.mean(axis=0)
    axis = np.linalg.eigh(offsets.T @ offsets)[1][:, -1]
    return axis * np.sign(axis[np.abs(axis).argmax()])


def frame_of(xyz: np.ndarray) -> np.ndarray:
    """Rows: the mean direction of some points, that of their `long_axis`, and the third."""
    frame = np.linalg.qr(np.c_[xyz.mean(axis=0), long_axis(xyz)], mode="complete")[0].T.copy()
    frame[0] *= np.sign(frame[0] @ xyz[0])
    return frame


def fields_of(cells: SkyMap, labels: np.ndarray | None = None) -> np.ndarray:
    """Number each group of touching cells, optionally only those that share a label."""
    cell, other = _touching(cells)
    weights = np.ones(len(cell)) if labels is None else labels[cell] == labels[other]
    links = coo_array((weights, (cell, other)), (len(cells.pixels),) * 2)
    links.eliminate_zeros()
    return connected_components(links, directed=False)[1]


def _touching(cells: SkyMap) -> tuple[np.ndarray, np.ndarray]:
    around = find(cells.pixels, neighbours(cells.nside, cells.pixels))
    cell, side = np.nonzero(around >= 0)
    return cell, around[cell, side]


def _without_crumbs(cells: Footprint, labels: np.ndarray) -> np.ndarray:
    """Give the scraps that a straight cut leaves on a ragged edge to a patch that they touch."""
    piece = fields_of(cells, labels)
    crumb = (
        np.bincount(piece, cells.values)[piece] < CRUMB * np.bincount(labels, cells.values)[labels]
    )
    cell, other = _touching(cells)
    moved = crumb[cell] & ~crumb[other]
    owner = np.zeros(piece.max() + 1, np.int64)
    owner[piece] = labels
    owner[piece[cell[moved]]] = labels[other[moved]]
    return owner[piece]


def _allot(cells: Footprint, count: int) -> list[tuple[np.ndarray, int]]:
    """The cells of each field and its number of patches, joining fields that are too small."""
    labels, xyz = fields_of(cells), cells.xyz
    quota = np.bincount(labels, cells.values) * count / cells.values.sum()
    moment = np.stack([np.bincount(labels, cells.values * axis) for axis in xyz.T], axis=1)
    owner = np.arange(len(quota))
    while True:
        alive = np.flatnonzero(quota)
        share = np.floor(quota[alive]).astype(int)
        share[np.argsort(share - quota[alive], kind="stable")[: count - share.sum()]] += 1
        unevenness = np.abs(share / quota[alive] - 1)
        uneven = alive[unevenness > MAX_UNEVENNESS]
        if not len(uneven):
            fields = owner[labels]
            return [
                (np.flatnonzero(fields == f), int(n)) for f, n in zip(alive, share, strict=True)
            ]
        small = uneven[quota[uneven].argmin()]
        others = alive[alive != small]
        closeness = moment[others] @ moment[small] / np.linalg.norm(moment[others], axis=1)
        host = others[closeness.argmax()]
        quota[host] += quota[small]
        moment[host] += moment[small]
        quota[small] = 0
        owner[owner == small] = host
