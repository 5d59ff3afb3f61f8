"""Sets of maps that a fit can combine, with the sums over the sky that it needs of them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse

from wtheta.selection.pyramid import Pyramid
from wtheta.selection.terms import Term


class Basis(ABC):
    """Maps, and the terms that combine them."""

    def __init__(self, pyramid: Pyramid, terms: Sequence[Term]):
        self.pyramid, self.terms = pyramid, terms
        self.factor = np.hstack([term.factor for term in terms])
        self._details: list[Any] | None = None
        self._products: WeakKeyDictionary[Basis, np.ndarray] = WeakKeyDictionary()

    @abstractmethod
    def means(self) -> Any:
        """The maps in the pyramid's cells, of shape (cells, maps)."""

    @abstractmethod
    def values(self, coefficients: np.ndarray) -> np.ndarray:
        """A combination of the maps, in each pixel."""

    @abstractmethod
    def project(self, weights: np.ndarray) -> np.ndarray:
        """The sum over cells of each map times the weights."""

    def fisher(self, other: "Basis", variances: np.ndarray) -> np.ndarray:
        """XᵀC⁻¹X between our maps and another's. Its part from each level serves every sample."""
        if other not in self._products:
            levels = (a.T @ b for a, b in zip(self.details(), other.details(), strict=True))
            self._products[other] = np.array(
                [a.toarray() if sparse.issparse(a) else a for a in levels]
            )
        return np.tensordot(1 / variances, self._products[other], 1)

    def details(self) -> list[Any]:
        if self._details is None:
            self._details = self.pyramid.details(self.means())
        return self._details


class Maps(Basis):
    """Any maps, each made when it is needed."""

    def __init__(
        self, pyramid: Pyramid, terms: Sequence[Term], makers: Sequence[Callable[[], np.ndarray]]
    ):
        super().__init__(pyramid, terms)
        self.makers = makers
        self._means = np.column_stack([pyramid.average @ make() for make in makers])

    def means(self) -> np.ndarray:
        return self._means

    def values(self, coefficients: np.ndarray) -> np.ndarray:
        total = np.zeros(len(self.pyramid.cell), np.float32)
        for k in np.flatnonzero(coefficients).tolist():
            total += np.float32(coefficients[k]) * self.makers[k]()
        return total

    def project(self, weights: np.ndarray) -> np.ndarray:
        return weights.astype(np.float32) @ self._means


class Lookup(Basis):
    """Functions of a label that each pixel has, given as a table of shape (labels, maps)."""

    def __init__(self, pyramid: Pyramid, terms: Sequence[Term], labels: np.ndarray, table: Any):
        super().__init__(pyramid, terms)
        self.labels, self.table = labels, table

    def means(self) -> Any:
        average = self.pyramid.average
        shape = average.shape[0], self.table.shape[0]
        return sparse.csr_array((average.data, self.labels, average.indptr), shape) @ self.table

    def values(self, coefficients: np.ndarray) -> np.ndarray:
        return (self.table @ coefficients).astype(np.float32)[self.labels]

    def project(self, weights: np.ndarray) -> np.ndarray:
        spread = self.pyramid.average.T @ weights
        return np.bincount(self.labels, spread, self.table.shape[0]) @ self.table
