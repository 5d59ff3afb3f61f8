"""The functions of observing conditions that the default correction is offered."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import combinations

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from wtheta.selection.bases import Lookup, Maps
from wtheta.selection.pyramid import Pyramid
from wtheta.selection.ranks import SCORES, Ranked
from wtheta.selection.terms import Term
from wtheta.sky.pixels import pixel_size

KNOTS = np.r_[-3.5, -2.9, np.linspace(-2.4, 2.4, 25), 2.9, 3.5]
"""The scores between which a curve is straight."""
LEAST_CELLS = 15
"""A tracer is smoothed at most until this many cells would fill the footprint."""
DEGREES = 150
"""In arcmin: the scale above which variance counts as broad."""


def slopes(pyramid: Pyramid, tracers: Mapping[str, Ranked]) -> Maps:
    """Straight lines in each tracer's value and in its score, alone and all at once.

    A map that is noisy or coarse is wrong on just the small scales that weigh most in the fit, so
    it is also offered without them.
    """

    def smoothed(tracer: Ranked, depth: int) -> np.ndarray:
        return pyramid.smoothed(pyramid.average @ tracer.standardised(), depth)[pyramid.cell]

    depths = [
        k for k, level in enumerate(pyramid.levels) if k and level.cells.values.sum() > LEAST_CELLS
    ]
    maps: list[tuple[str, str, Callable[[], np.ndarray]]] = []
    for name, tracer in tracers.items():
        maps += [("slope", name, tracer.standardised), ("slope", name, tracer.scores)]
        maps += [("smoothed slope", name, partial(smoothed, tracer, depth)) for depth in depths]
    unit = np.eye(len(maps))
    broad = {name: _breadth(pyramid, tracer) for name, tracer in tracers.items()}
    terms = [Term(kind, (n,), unit[:, [k]], broad[n]) for k, (kind, n, _) in enumerate(maps)]
    plain = [k for k, (kind, _, _) in enumerate(maps) if kind == "slope"]
    together = Term("slopes", tuple(maps[k][1] for k in plain), unit[:, plain])
    return Maps(pyramid, [*terms, together], [make for _, _, make in maps])


def curves(pyramid: Pyramid, name: str, tracer: Ranked) -> Lookup:
    """Any function of one tracer."""
    shapes = [("curve", _kernel(1.6)), ("waves", _kernel(0.45)), ("rough curve", _STEPS)]
    shapes += [("step", step[:, None]) for step in _STEPS.T[2:-2]]
    breadth = _breadth(pyramid, tracer)
    terms = [Term(kind, (name,), factor, breadth) for kind, factor in shapes]
    return Lookup(pyramid, terms, tracer.codes, _HATS)


def response(pyramid: Pyramid, log: np.ndarray) -> Lookup:
    """A bend of the ln(selection) found so far, for effects that add or saturate."""
    areas = pyramid.grid.values
    spread = np.sqrt(np.average(log**2, weights=areas))
    code = np.searchsorted(SCORES[:-1], log / spread).astype(np.uint8)
    # Without its straight part, it cannot stand in for the terms that it was made from.
    root, line = np.sqrt(np.bincount(code, areas, len(SCORES)))[:, None], np.vander(KNOTS, 2)
    smooth = _kernel(1.6)
    bends = smooth - line @ np.linalg.lstsq(root * _HATS @ line, root * _HATS @ smooth)[0]
    return Lookup(pyramid, [Term("response", (), bends)], code, _HATS)


def products(pyramid: Pyramid, tracers: Mapping[str, Ranked]) -> Maps:
    """The scores of each two tracers, multiplied."""

    def product(first: str, second: str) -> np.ndarray:
        return tracers[first].scores() * tracers[second].scores()

    pairs = list(combinations(tracers, 2))
    unit = np.eye(len(pairs))
    terms = [Term("product", pair, unit[:, [k]]) for k, pair in enumerate(pairs)]
    makers = [partial(product, *pair) for pair in pairs]
    return Maps(pyramid, [*terms, Term("products", (), unit)], makers)


def clusters(pyramid: Pyramid, tracers: Mapping[str, Ranked], labels: np.ndarray) -> Lookup:
    """A level for each cluster of conditions: alike for close ones, and freer for unusual ones."""
    labels, areas = np.unique(labels, return_inverse=True)[1], pyramid.grid.values
    sums = [np.bincount(labels, areas * tracer.scores()) for tracer in tracers.values()]
    centres = np.transpose(sums / np.bincount(labels, areas))
    likeness = np.exp(-cdist(centres, centres)) + 1e-6 * np.eye(len(centres))
    freedom = np.exp(0.7 * np.linalg.norm(centres, axis=1, keepdims=True))
    term = Term("clusters", tuple(tracers), freedom * np.linalg.cholesky(likeness))
    table = sparse.eye_array(len(centres), dtype=np.float32, format="csr")
    return Lookup(pyramid, [term], labels, table)


def _breadth(pyramid: Pyramid, tracer: Ranked) -> float:
    depth = sum(pixel_size(level.cells.nside) < DEGREES for level in pyramid.levels)
    smooth = pyramid.smoothed(pyramid.average @ tracer.standardised(), depth)
    return min(1, float(np.average(smooth**2, weights=pyramid.cells.values)))


def _kernel(length: float) -> np.ndarray:
    """The leading modes of smooth random functions that change over `length` in the score."""
    variances, modes = np.linalg.eigh(
        np.exp(-0.5 * (np.subtract.outer(KNOTS, KNOTS) / length) ** 2)
    )
    kept = variances > 3e-3 * variances.max()
    return modes[:, kept] * np.sqrt(variances[kept])


_HATS = np.array([np.interp(SCORES, KNOTS, row) for row in np.eye(len(KNOTS))], np.float32).T
_STEPS = np.tri(len(KNOTS), len(KNOTS) - 1, -1) - 0.5
