"""What a fit is given, whether we measured it or another code did."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Self

import numpy as np

from wtheta.clustering.bins import Bins
from wtheta.clustering.estimator import Measurement, Pair
from wtheta.sky.counts import Pixelisation
from wtheta.sky.maps import Footprint
from wtheta.sky.redshifts import Redshifts
from wtheta.verdict import Check


@dataclass(frozen=True, eq=False)
class Entries:
    """The rows of a data vector."""

    pairs: Sequence[Pair]
    angles: np.ndarray
    """The lower edge, the centre and the upper edge of each, in arcmin, by (entry, 3)."""

    @classmethod
    def of(cls, pairs: Collection[Pair], bins: Bins) -> Self:
        """Some correlations, end to end."""
        angles = np.c_[bins.edges[:-1], bins.centres, bins.edges[1:]]
        return cls([p for p in pairs for _ in angles], np.tile(angles, (len(pairs), 1)))

    def __getitem__(self, kept: np.ndarray) -> Self:
        return type(self)(list(compress(self.pairs, kept)), self.angles[kept])

    @property
    def theta(self) -> np.ndarray:
        return self.angles[:, 1]

    @property
    def correlations(self) -> dict[Pair, np.ndarray]:
        """Whether each entry is of each correlation."""
        return {p: np.array([p == own for own in self.pairs]) for p in dict.fromkeys(self.pairs)}


@dataclass(frozen=True, eq=False)
class Data:
    """Each mapping is by sample, and has only the samples that it applies to."""

    entries: Entries
    w: np.ndarray
    """NaN where it is withheld."""
    covariance: np.ndarray
    patches: int = 0
    """Of a jackknife covariance, for the Hartlap factor. Any other has 0."""
    redshifts: Mapping[str, Redshifts] = field(default_factory=dict)
    windows: Mapping[str, Footprint] = field(default_factory=dict)
    """For the integral constraint."""
    pixels: Mapping[str, Pixelisation] = field(default_factory=dict)
    checks: Sequence[Check] = ()
    """Those that the measurement came with."""

    @classmethod
    def of(cls, name: str, measurement: Measurement) -> Self:
        """One autocorrelation, with its jackknife."""
        entries = Entries.of([(name, name)], measurement.bins)
        return cls(entries, measurement.w, measurement.covariance, measurement.patches)

    @property
    def samples(self) -> list[str]:
        """Those that have an autocorrelation."""
        return list(dict.fromkeys(a for a, b in self.entries.pairs if a == b))

    def only(self, pairs: Collection[Pair]) -> Self:
        return self._with(np.array([pair in pairs for pair in self.entries.pairs]))

    @property
    def reported(self) -> Self:
        """Without the entries that are withheld."""
        return self._with(np.isfinite(self.w))

    def _with(self, kept: np.ndarray) -> Self:
        covariance = self.covariance[np.ix_(kept, kept)]
        return replace(self, entries=self.entries[kept], w=self.w[kept], covariance=covariance)
