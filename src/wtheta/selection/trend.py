"""Fitting ln(selection) to a sample by generalised least squares, with its clustering as noise."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import block_diag

from wtheta.selection.bases import Basis
from wtheta.selection.evidence import Evidence, lone_gains, shrinkage
from wtheta.selection.pyramid import Pyramid, Weights
from wtheta.selection.terms import Term
from wtheta.sky.maps import Footprint, Selection
from wtheta.sky.sample import Sample

STEPS = 2
SETTLED = 0.01
"""Gauss–Newton steps after each choice of terms, and the χ² of one that is not worth taking."""
SPARSE = 0.2
"""Below this selection, residuals are not scaled up further, so their shot noise stays bounded."""
STANDS_OUT = 8
"""The χ² above which one of the slopes that share a variance is known to matter."""
LIMIT = 4
"""On |ln selection|, so that weights stay finite."""


class Used(NamedTuple):
    basis: Basis
    term: Term
    variance: float
    gain: float
    """In 2 ln L, over the fit without it."""
    freedom: float
    credits: dict[str, float]
    """The evidence that it gives for each tracer."""

    @classmethod
    def of(cls, basis: Basis, term: Term, evidence: Evidence, place: int) -> Self:
        gain = evidence.gains(np.array([place]))[0, 0]
        credits = dict.fromkeys(term.tracers, gain)
        if term.kind == "slopes":
            names = np.array(term.tracers)
            each = {n: evidence.significance(place, np.flatnonzero(names == n)) for n in credits}
            credits = {name: chi2 for name, chi2 in each.items() if chi2 > STANDS_OUT}
        return cls(basis, term, evidence.variances[place], gain, evidence.freedom(place), credits)


class Trend:
    """One sample's fit, which grows as it is offered bases."""

    def __init__(self, pyramid: Pyramid, sample: Sample, grid: Footprint):
        """`grid` has the pyramid's pixels, with the areas in which the sample could be seen."""
        self.pyramid, self.grid = pyramid, grid
        self.counts = sample.counts(pyramid.cells).astype(np.float32)
        self._totals = pyramid.totals(grid.values.astype(np.float32))
        self._uniform = (pyramid.cells.values / pyramid.cells.values.sum()).astype(np.float32)
        self._shares = (grid.values / grid.values.sum(dtype=float)).astype(np.float32)
        self.pool: list[Basis] = []
        self.used: list[Used] = []
        self.coefficients: dict[Basis, np.ndarray] = {}
        self._chosen_at: Weights | None = None
        self._update()

    @property
    def selection(self) -> Selection:
        return Selection.normalised(self.grid, np.exp(self.log, dtype=float))

    @property
    def tracers(self) -> list[str]:
        """Those that matter, the most significant first."""
        gains: Counter[str] = Counter()
        for used in self.used:
            gains.update(used.credits)
        return [name for name, _ in gains.most_common()]

    def promises(self, bases: Sequence[Basis]) -> list[float]:
        """For bases that are alike: the largest share of its price that any term would gain."""
        if new := [basis for basis in bases if basis not in self._gains]:
            fishers = (b.factor.T @ b.fisher(b, self.variances) @ b.factor for b in new)
            scores = [self._project(basis) @ basis.factor for basis in new]
            ranks = [term.factor.shape[1] for term in new[0].terms]
            gains = lone_gains(np.array(list(fishers)), np.array(scores), ranks)
            self._gains |= dict(zip(new, gains, strict=True))
        known = self.tracers
        return [max(self._gains[b] / [term.price(known) for term in b.terms]) for b in bases]

    def offer(self, bases: Sequence[Basis]) -> None:
        """Choose again among all terms, old and new."""
        if not bases and self._chosen_at is self.weights:
            return
        self.pool += [basis for basis in bases if basis not in self.pool]
        self._chosen_at = self.weights
        options = [(basis, term) for basis in self.pool for term in basis.terms]
        fisher, factor = self._fisher(self.pool), block_diag(*(b.factor for b in self.pool))
        evidence = Evidence(
            factor.T @ fisher @ factor,
            self._score(self.pool, fisher) @ factor,
            [term.factor.shape[1] for _, term in options],
        )
        places, known = {id(term): k for k, (_, term) in enumerate(options)}, self.tracers
        for used in self.used:
            evidence.admit(places[id(used.term)], used.variance)
        evidence.choose(np.array([term.price(known) for _, term in options]))
        chosen = np.flatnonzero(evidence.variances).tolist()
        self.used = [Used.of(*options[k], evidence, k) for k in chosen]
        self._solve()

    def offer_last(self, basis: Basis) -> None:
        """Add the one large term of a basis if it pays, without choosing the others again."""
        (term,) = basis.terms
        bases = [*self.coefficients, basis]
        fisher, held = self._fisher(bases), self._prior(list(self.coefficients))
        factor = block_diag(held, term.factor)
        ranks = [held.shape[1], term.factor.shape[1]]
        evidence = Evidence(factor.T @ fisher @ factor, self._score(bases, fisher) @ factor, ranks)
        evidence.admit(0, 1)
        _, gain, variance = evidence.gains(np.array([1]))[:, 0]
        if gain > term.price(()):
            evidence.admit(1, variance)
            self.used.append(Used(basis, term, variance, gain, evidence.freedom(1), {}))
            self._solve()

    def multiple_of(self, pattern: np.ndarray) -> float:
        """The multiple of a map in which the last term would find as much as it found here."""
        bases = list(self.coefficients)
        prior = self._prior(bases)
        fisher = prior.T @ self._fisher(bases) @ prior
        details = self.pyramid.details(self.pyramid.average @ pattern)
        weights = self.pyramid.weighted(details, self.variances)
        score = np.concatenate([basis.project(weights) for basis in bases]) @ prior
        posterior = np.linalg.inv(np.eye(len(fisher)) + fisher)[
            -self.used[-1].term.factor.shape[1] :
        ]
        return float(np.linalg.norm(posterior @ fisher) / np.linalg.norm(posterior @ score))

    def _solve(self) -> None:
        bases = list(dict.fromkeys([*self.coefficients, *(used.basis for used in self.used)]))
        if not bases:
            return
        fisher, prior = self._fisher(bases), self._prior(bases)
        estimator = prior @ shrinkage(prior.T @ fisher @ prior) @ prior.T
        ends = np.cumsum([len(basis.factor) for basis in bases])[:-1]
        for _ in range(STEPS):
            solution = estimator @ self._score(bases, fisher)
            change = solution - self._present(bases)
            if change @ fisher @ change < SETTLED and {u.basis for u in self.used} == set(
                self.coefficients
            ):
                break
            found = np.split(solution, ends)
            self.coefficients = {b: c for b, c in zip(bases, found, strict=True) if c.any()}
            self._update()

    def _update(self) -> None:
        pyramid, log = self.pyramid, np.zeros(len(self._shares), np.float32)
        for basis, coefficients in self.coefficients.items():
            basis.add_to(log, coefficients)
        self.log = (log - log @ self._shares).clip(-LIMIT, LIMIT)
        density = np.exp(self.log)
        expected, level = (
            self._totals @ density,
            pyramid.average @ density / (density @ self._shares),
        )
        excess = self.counts / self.counts.sum() - expected / expected.sum()
        details = pyramid.details(excess / (self._uniform * level.clip(min=SPARSE)))
        self.variances = pyramid.variances(details)
        self.weights = weights = pyramid.weighted(details, self.variances)
        self._project = cache(lambda basis: basis.project(weights))
        self._gains: dict[Basis, np.ndarray] = {}

    def _fisher(self, bases: Sequence[Basis]) -> np.ndarray:
        def row(i: int) -> Iterator[np.ndarray]:
            for j, other in enumerate(bases):
                yield (
                    bases[i].fisher(other, self.variances)
                    if j <= i
                    else other.fisher(bases[i], self.variances).T
                )

        return np.block([list(row(i)) for i in range(len(bases))])

    def _score(self, bases: Sequence[Basis], fisher: np.ndarray) -> np.ndarray:
        """XᵀC⁻¹y, where y is the residual with the present fit put back."""
        return np.concatenate(list(map(self._project, bases))) + fisher @ self._present(bases)

    def _present(self, bases: Sequence[Basis]) -> np.ndarray:
        return np.concatenate([self.coefficients.get(b, np.zeros(len(b.factor))) for b in bases])

    def _prior(self, bases: Sequence[Basis]) -> np.ndarray:
        """L, where L Lᵀ is the prior covariance of the coefficients of some bases."""
        return block_diag(
            *(
                np.hstack(
                    [np.empty((len(basis.factor), 0))]
                    + [u.term.factor * np.sqrt(u.variance) for u in self.used if u.basis is basis]
                )
                for basis in bases
            )
        )
