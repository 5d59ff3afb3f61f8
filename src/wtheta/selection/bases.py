"""Sets of maps that a fit can combine, with the sums over the sky that it needs of them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numba import njit
from scipy import sparse

from wtheta.selection.pyramid import Level, Pyramid, Weights
from wtheta.selection.terms import Term


class Basis(ABC):
    """Maps, and the terms that combine them."""

    def __init__(self, pyramid: Pyramid, terms: Sequence[Term]):
        self.pyramid, self.terms = pyramid, terms
        self.factor = np.hstack([term.factor for term in terms])
        self._details: list[np.ndarray] | None = None
        self._products: WeakKeyDictionary[Basis, np.ndarray] = WeakKeyDictionary()

    @abstractmethod
    def means(self) -> np.ndarray:
        """The maps in the pyramid's cells, of shape (cells, maps)."""

    @abstractmethod
    def add_to(self, total: np.ndarray, coefficients: np.ndarray) -> None:
        """Add a combination of the maps to a value for each pixel."""

    @abstractmethod
    def project(self, weights: Weights) -> np.ndarray:
        """The sum over cells of each map times the weights."""

    def fisher(self, other: Basis, variances: np.ndarray) -> np.ndarray:
        """XᵀC⁻¹X between our maps and another's. Its part from each level serves every sample."""
        if other not in self._products:
            self._products[other] = np.array(self._by_level(other))
        products = self._products[other]
        return (1 / variances @ products.reshape(len(products), -1)).reshape(products.shape[1:])

    def details(self) -> list[np.ndarray]:
        if self._details is None:
            self._details = self.pyramid.details(self.means())
        return self._details

    def _by_level(self, other: Basis) -> list[np.ndarray]:
        return [a.T @ b for a, b in zip(self.details(), other.details(), strict=True)]


class Maps(Basis):
    """Any maps, given by their means in cells and a function that adds them up in pixels."""

    def __init__(
        self,
        pyramid: Pyramid,
        terms: Sequence[Term],
        means: Sequence[np.ndarray],
        add: Callable[[np.ndarray, np.ndarray], None],
    ):
        super().__init__(pyramid, terms)
        self.rows, self._add = np.array(means, np.float32), add

    def means(self) -> np.ndarray:
        return np.ascontiguousarray(self.rows.T)

    def add_to(self, total: np.ndarray, coefficients: np.ndarray) -> None:
        self._add(total, coefficients)

    def project(self, weights: Weights) -> np.ndarray:
        return self.rows @ weights.cells


class Lookup(Basis):
    """Functions of a label that each pixel has, given as a table of shape (labels, maps)."""

    def __init__(self, pyramid: Pyramid, terms: Sequence[Term], labels: np.ndarray, table: Any):
        super().__init__(pyramid, terms)
        self.labels, self.table = labels, table.astype(np.float32)

    def shares(self) -> sparse.csr_array:
        """Of each label in each cell."""
        average = self.pyramid.average
        shape = average.shape[0], self.table.shape[0]
        return sparse.csr_array((average.data, self.labels, average.indptr), shape)

    def means(self) -> np.ndarray:
        return self.shares() @ self.table

    def add_to(self, total: np.ndarray, coefficients: np.ndarray) -> None:
        add_looked_up(total, self.labels, self.table @ coefficients)

    def project(self, weights: Weights) -> np.ndarray:
        sums = _sums_by_label(self.labels, weights.pixels, self.table.shape[0])
        return sums.sum(axis=0) @ self.table


class Labels(Lookup):
    """A map for each of many labels, which is 1 where a pixel has it."""

    def __init__(self, pyramid: Pyramid, term: Term, labels: np.ndarray):
        super().__init__(pyramid, [term], labels, sparse.eye_array(len(term.factor), format="csr"))

    @cached_property
    def _means(self) -> list[sparse.csr_array]:
        """In the cells of each level, and of the one above the last."""
        means = [self.shares().copy()]
        means[0].sum_duplicates()
        for level in self.pyramid.levels:
            means.append(level.average @ means[-1])
        return means

    def _by_level(self, other: Basis) -> list[np.ndarray]:
        """Their details would fill the memory, so the other side takes the pyramid's steps."""
        levels = zip(self.pyramid.levels, self._means, self._means[1:], strict=False)
        if other is self:
            return [_gram(level, own, above) for level, own, above in levels]
        return [
            own.T @ (weighted := level.scale[:, None] * detail)
            - above.T @ (level.predict.T @ weighted)
            for (level, own, above), detail in zip(levels, other.details(), strict=True)
        ]


def _gram(level: Level, own: sparse.csr_array, above: sparse.csr_array) -> np.ndarray:
    """DᵀD for the details D of sparse maps, from their means in a level's cells and parents."""

    def product(*factors: sparse.csr_array) -> np.ndarray:
        a, k, b = (
            (m.indptr.astype(np.int64), m.indices.astype(np.int64), m.data.astype(np.float32))
            for m in factors
        )
        return _sandwich(a, k, b, own.shape[1])

    areas, mixed, predicted = level.squares
    cross = product(above, mixed, own)
    return product(own, areas, own) - cross - cross.T + product(above, predicted, above)


def add_looked_up(total: np.ndarray, labels: np.ndarray, table: np.ndarray) -> None:
    _add_looked_up(total, labels, table.astype(np.float32))


@njit(cache=True, nogil=True)
def _add_looked_up(total: np.ndarray, labels: np.ndarray, table: np.ndarray) -> None:
    for k in range(len(total)):
        total[k] += table[labels[k]]


@njit(cache=True, nogil=True)
def _sums_by_label(labels: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    # Neighbours often share a label, and would wait for each other to add to one sum.
    sums = np.zeros((4, count))
    for k in range(len(values)):
        sums[k & 3, labels[k]] += values[k]
    return sums


@njit(cache=True, nogil=True, fastmath=True)
def _sandwich(a: tuple, k: tuple, b: tuple, width: int) -> np.ndarray:
    """Aᵀ K B, of matrices that are each given as CSR's row starts, columns and values."""
    total, row = np.zeros((width, width)), np.zeros(width)
    for r in range(len(k[0]) - 1):
        for n in range(width):
            row[n] = 0
        for j in range(k[0][r], k[0][r + 1]):
            for m in range(b[0][k[1][j]], b[0][k[1][j] + 1]):
                row[b[1][m]] += k[2][j] * b[2][m]
        for i in range(a[0][r], a[0][r + 1]):
            target, share = total[a[1][i]], a[2][i]
            for n in range(width):
                target[n] += share * row[n]
    return total
