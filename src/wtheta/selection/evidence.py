"""Choosing terms of a linear model by their marginal likelihood, and shrinking those that stay.

Each term is a group of columns whose coefficients share one prior variance. This is the sparse
Bayesian learning of Tipping & Faul (2003), with groups, and a price for entering the model.
Everything here sees only the Fisher matrix XᵀC⁻¹X and the score XᵀC⁻¹y.
"""

from collections.abc import Sequence

import numpy as np

SIGNALS = np.r_[0, np.geomspace(1e-2, 1e7, 73)]
"""The signal-to-noise ratios, in power, that are tried for a term's best-measured mode."""
TOLERANCE = 0.1
MAX_STEPS = 300


class Evidence:
    """What the data still say of each column, given the terms that were admitted so far."""

    def __init__(self, fisher: np.ndarray, score: np.ndarray, ranks: Sequence[int]):
        """The terms take the columns in turn, `ranks` of them each."""
        self.fisher, self.score, self.ranks = fisher.copy(), score.copy(), np.array(ranks)
        self.starts = np.cumsum(ranks) - ranks
        self.variances = np.zeros(len(ranks))

    def admit(self, term: int, variance: float) -> None:
        """Give a term another prior variance. Zero takes it out."""
        own = slice(self.starts[term], self.starts[term] + self.ranks[term])
        change, self.variances[term] = variance - self.variances[term], variance
        links = self.fisher[own]
        response = change * np.linalg.solve(np.eye(len(links)) + change * links[:, own], links)
        self.score -= self.score[own] @ response
        self.fisher -= links.T @ response

    def gains(self, terms: np.ndarray) -> np.ndarray:
        """Each term's gain in 2 ln L now, its greatest gain, and the variance that gives that."""
        result = np.empty((3, len(terms)))
        for rank in np.unique(self.ranks[terms]):
            alike = self.ranks[terms] == rank
            own = self.starts[terms[alike], None] + np.arange(rank)
            blocks = self.fisher[own[:, :, None], own[:, None, :]]
            result[:, alike] = _gains(blocks, self.score[own], self.variances[terms[alike], None])
        return result

    def freedom(self, term: int) -> float:
        """The number of parameters that a term effectively fits."""
        own = self.fisher.diagonal()[self.starts[term] :][: self.ranks[term]]
        return float(self.variances[term] * own.sum())

    def significance(self, term: int, columns: np.ndarray) -> float:
        """The χ² from zero of the posterior for some of an admitted term's coefficients."""
        own, variance = self.starts[term] + columns, self.variances[term]
        spread = np.eye(len(own)) - variance * self.fisher[np.ix_(own, own)]
        return float(variance * self.score[own] @ np.linalg.solve(spread, self.score[own]))

    def choose(self, prices: np.ndarray) -> None:
        """Add, drop and rescale terms, the best move first, until each pays its price."""
        terms = np.arange(len(prices))
        for _ in range(MAX_STEPS):
            present, best, variances = self.gains(terms)
            profit = np.maximum(best - prices, 0) - (present - prices) * (self.variances > 0)
            term = int(profit.argmax())
            if profit[term] < TOLERANCE:
                break
            self.admit(term, variances[term] * (best[term] > prices[term]))


def lone_gains(fishers: np.ndarray, scores: np.ndarray, ranks: Sequence[int]) -> np.ndarray:
    """The greatest gain of each term alone, by (model, term). The models share their `ranks`."""
    sizes, result = np.array(ranks), np.empty((len(scores), len(ranks)))
    for rank in set(ranks):
        own = (np.cumsum(sizes) - sizes)[sizes == rank, None] + np.arange(rank)
        blocks = fishers[:, own[:, :, None], own[:, None, :]].reshape(-1, rank, rank)
        gains = _gains(blocks, scores[:, own].reshape(-1, rank), np.zeros((len(blocks), 1)))
        result[:, sizes == rank] = gains[1].reshape(len(scores), -1)
    return result


def _gains(fishers: np.ndarray, scores: np.ndarray, present: np.ndarray) -> np.ndarray:
    """Those of `Evidence.gains`, for terms of one rank that have some `present` variances."""
    weights, modes = np.linalg.eigh(fishers)
    # This undoes the term's own admission.
    restored = 1 / (1 - present * weights).clip(min=1e-12)
    power = (np.einsum("ti,tim->tm", scores, modes) * restored) ** 2
    weights = weights.clip(min=0) * restored
    power[weights < 1e-6] = 0
    tried = np.hstack([present, SIGNALS / weights.max(axis=1, keepdims=True).clip(min=1e-6)])
    raised = 1 + tried[:, None] * weights[..., None]
    gain = tried * (power[..., None] / raised).sum(axis=1) - np.log(raised).sum(axis=1)
    best = np.arange(len(scores)), gain.argmax(axis=1)
    return np.array([gain[:, 0], gain[best], tried[best]])


def shrinkage(fisher: np.ndarray) -> np.ndarray:
    """The matrix that turns the score into coefficients, when their prior variances are all one.

    Each mode is shrunk by 1 − 1/√(1 + signal/noise), which leaves it the power that the noise
    should have. The noise is the clustering: least squares and Wiener's filter leave too little.
    """
    signal, modes = np.linalg.eigh(fisher)
    root = np.sqrt(1 + signal.clip(min=0))
    return (modes / (root * (1 + root))) @ modes.T
