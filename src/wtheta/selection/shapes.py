"""The functions of observing conditions that the default correction is offered."""

from collections.abc import Mapping
from functools import cache
from itertools import combinations

import numpy as np
from scipy.spatial.distance import cdist

from wtheta.selection.bases import Labels, Lookup, Maps, add_looked_up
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

    depths = [
        k for k, level in enumerate(pyramid.levels) if k and level.cells.values.sum() > LEAST_CELLS
    ]
    means, kinds = [], ["slope", "slope", *["smoothed slope"] * len(depths)]
    for tracer in tracers.values():
        own = pyramid.average @ tracer.standardised()
        means += [
            own,
            pyramid.average @ tracer.scores(),
            *(pyramid.smoothed(own, k) for k in depths),
        ]

    def add(total: np.ndarray, coefficients: np.ndarray) -> None:
        rows = coefficients.reshape(len(tracers), -1)
        for tracer, (value, score) in zip(tracers.values(), rows[:, :2], strict=True):
            if value or score:
                add_looked_up(total, tracer.codes, value * tracer.standard + score * SCORES)
        if len(smooth := np.flatnonzero(rows * (np.arange(len(kinds)) > 1))):
            add_looked_up(total, pyramid.cell, coefficients[smooth] @ basis.rows[smooth])

    maps, unit = [(kind, name) for name in tracers for kind in kinds], np.eye(len(means))
    broad = {name: _breadth(pyramid, tracer) for name, tracer in tracers.items()}
    terms = [Term(kind, (n,), unit[:, [k]], broad[n]) for k, (kind, n) in enumerate(maps)]
    plain = [k for k, (kind, _) in enumerate(maps) if kind == "slope"]
    together = Term("slopes", tuple(maps[k][1] for k in plain), unit[:, plain])
    basis = Maps(pyramid, [*terms, together], means, add)
    return basis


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
    place = (log - np.float32(SCORES[0] * spread)) / np.float32((SCORES[1] - SCORES[0]) * spread)
    code = np.ceil(place).clip(0, len(SCORES) - 1).astype(np.uint8)
    # Without its straight part, it cannot stand in for the terms that it was made from.
    root, line = np.sqrt(np.bincount(code, areas, len(SCORES)))[:, None], np.vander(KNOTS, 2)
    smooth = _kernel(1.6)
    bends = smooth - line @ np.linalg.lstsq(root * _HATS @ line, root * _HATS @ smooth)[0]
    return Lookup(pyramid, [Term("response", (), np.eye(bends.shape[1]))], code, _HATS @ bends)


def products(pyramid: Pyramid, tracers: Mapping[str, Ranked]) -> Maps:
    """The scores of each two tracers, multiplied."""
    pairs, scores = list(combinations(tracers, 2)), {n: t.scores() for n, t in tracers.items()}

    def add(total: np.ndarray, coefficients: np.ndarray) -> None:
        for first in tracers:
            if others := [
                (b, c) for (a, b), c in zip(pairs, coefficients, strict=True) if c and a == first
            ]:
                partner = np.zeros_like(total)
                for second, coefficient in others:
                    add_looked_up(partner, tracers[second].codes, coefficient * SCORES)
                total += partner * tracers[first].scores()

    unit = np.eye(len(pairs))
    terms = [Term("product", pair, unit[:, [k]]) for k, pair in enumerate(pairs)]
    means = [pyramid.average @ (scores[a] * scores[b]) for a, b in pairs]
    return Maps(pyramid, [*terms, Term("products", (), unit)], means, add)


def clusters(pyramid: Pyramid, tracers: Mapping[str, Ranked], labels: np.ndarray) -> Labels:
    """A level for each cluster of conditions: alike for close ones, and freer for unusual ones."""
    labels, areas = (np.cumsum(np.bincount(labels) > 0) - 1)[labels], pyramid.grid.values
    sums = [np.bincount(labels, areas * tracer.scores()) for tracer in tracers.values()]
    centres = np.transpose(sums / np.bincount(labels, areas))
    likeness = np.exp(-cdist(centres, centres)) + 1e-6 * np.eye(len(centres))
    freedom = np.exp(0.7 * np.linalg.norm(centres, axis=1, keepdims=True))
    term = Term("clusters", tuple(tracers), freedom * np.linalg.cholesky(likeness))
    return Labels(pyramid, term, labels)


def _breadth(pyramid: Pyramid, tracer: Ranked) -> float:
    depth = sum(pixel_size(level.cells.nside) < DEGREES for level in pyramid.levels)
    smooth = pyramid.smoothed(pyramid.average @ tracer.standardised(), depth)
    return min(1, float(np.average(smooth**2, weights=pyramid.cells.values)))


@cache
def _kernel(length: float) -> np.ndarray:
    """The leading modes of smooth random functions that change over `length` in the score."""
    variances, modes = np.linalg.eigh(
        np.exp(-0.5 * (np.subtract.outer(KNOTS, KNOTS) / length) ** 2)
    )
    kept = variances > 3e-3 * variances.max()
    return modes[:, kept] * np.sqrt(variances[kept])


_HATS = np.array([np.interp(SCORES, KNOTS, row) for row in np.eye(len(KNOTS))], np.float32).T
_STEPS = np.tri(len(KNOTS), len(KNOTS) - 1, -1) - 0.5
