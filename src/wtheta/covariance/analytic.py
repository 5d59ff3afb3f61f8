"""The covariance of w(θ) for a Gaussian or a lognormal density, on the real footprints.

This is the narrow-kernel approximation (García-García et al. 2019), written in angles.
docs/methods.md has the formula.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from wtheta.clustering.estimator import Measurement, Pair
from wtheta.covariance.masks import Masks
from wtheta.covariance.rings import Rings
from wtheta.covariance.spectrum import fitted_spectrum
from wtheta.distances import comoving_distance
from wtheta.sky.counts import Pixelisation
from wtheta.sky.maps import Footprint
from wtheta.sky.redshifts import Redshifts
from wtheta.theory import ELL, binned_w, integral_constraint

ROUNDS = 3


@dataclass(frozen=True, eq=False)
class Kinship:
    """What the covariance needs to know of every two samples, measured together or not."""

    names: list[str]
    noise: np.ndarray
    """The share of their pairs that are of an object with itself: 1 / N for one sample."""
    correlation: np.ndarray
    """The correlation coefficient of their clustering."""

    def among(self, names: list[str]) -> Kinship:
        rows = np.ix_(*[[self.names.index(name) for name in names]] * 2)
        return Kinship(names, self.noise[rows], self.correlation[rows])


class _Curves(NamedTuple):
    """Of two samples, over the annuli of `Rings`."""

    w: np.ndarray
    smeared: np.ndarray
    """The masked w, convolved with each bin's ring."""
    noise: np.ndarray
    """The shot noise, likewise."""


class Analytic:
    """From the autocorrelation of each sample, as it was measured."""

    def __init__(
        self,
        autos: Mapping[str, Measurement],
        windows: Mapping[str, Footprint],
        pixels: Mapping[str, Pixelisation],
        kinship: Kinship,
        nz: Mapping[str, Redshifts],
    ):
        self.windows, self.pixels, self.kinship = windows, pixels, kinship
        bins, names, unit = next(iter(autos.values())).bins, kinship.names, np.eye(len(ELL))
        self.rings = Rings(bins)
        self.masks = Masks(windows.values(), self.rings.theta)
        # Everything is linear in the spectra, so it is tabulated once for each of their entries.
        self._to_knots, to_bins = (binned_w(unit, e) for e in (self.rings.knot_edges, bins.edges))
        self._to_constraint = {w: integral_constraint(unit, w) for w in set(windows.values())}
        self.spectra: dict[str, np.ndarray] = {}
        for name in names:
            m, kept = autos[name], autos[name].reported
            smoothing = np.abs(pixels[name].window(ELL)) if name in pixels else np.ones(len(ELL))
            response = (to_bins - self._to_constraint[windows[name]][:, None]) * smoothing[:, None]
            distance = comoving_distance(nz[name].mean) if name in nz else None
            covariance = np.diag(m.error**2)
            # The jackknife's errors are small where w is low by chance, so they only start the fit.
            for _ in range(ROUNDS):
                given = m.w[kept], covariance[np.ix_(kept, kept)], response[:, kept], distance
                self.spectra[name] = fitted_spectrum(*given) * smoothing
                covariance = self.covariance({(name, name): m})

    def covariance(
        self, measurements: Mapping[Pair, Measurement], *, lognormal: bool = False
    ) -> np.ndarray:
        """Of some correlations, end to end. Withheld angles are NaN."""
        pairs, count = list(measurements), len(self.rings.ring)
        clustering, shot = np.zeros((2, len(pairs), count, len(pairs), count))
        curves = cache(self._curves)
        counted = {pair: self._counted(pair, m) for pair, m in measurements.items()}
        for (i, first), (j, second) in combinations_with_replacement(enumerate(pairs), 2):
            orders = second, second[::-1]
            total, noise = np.add(*(self._term(first, s, curves, lognormal) for s in orders))
            noise *= np.sqrt(counted[first] * counted[second])
            for matrix, block in ((clustering, total), (shot, noise)):
                matrix[i, :, j], matrix[j, :, i] = block, block.T
        size, kept = len(pairs) * count, np.concatenate([m.reported for m in measurements.values()])
        given, result = np.ix_(kept, kept), np.full((size, size), np.nan)
        clustering, shot = (matrix.reshape(size, size)[given] for matrix in (clustering, shot))
        result[given] = shot + _positive(clustering, np.sqrt(np.diag(clustering + shot)))
        return result

    def _term(
        self, first: Pair, second: Pair, curves: Callable[[str, str], _Curves], lognormal: bool
    ) -> np.ndarray:
        """Where each sample of `first` pairs with that of `second`: clustering, and shot noise."""
        (a, b), (c, d), rings = first, second, self.rings
        regions = [frozenset(self.windows[name] for name in end) for end in ((a, c), (b, d))]
        if not all(map(self.masks.area, regions)):
            return np.zeros((2, len(rings.ring), len(rings.ring)))
        weight, ac, bd = rings.areas * self.masks.pairs(*regions), curves(a, c), curves(b, d)
        mixed = (ac.smeared * weight) @ (bd.smeared + bd.noise).T + (
            ac.noise * weight
        ) @ bd.smeared.T
        clustering, shot = (mixed + mixed.T) / 2, (ac.noise * weight) @ bd.noise.T
        if lognormal:
            # The products of three w that chain the four ends. The mean density cancels the others.
            ad, bc = curves(a, d), curves(b, c)
            ours, theirs = rings.mean(curves(a, b).w)[:, None], rings.mean(curves(c, d).w)
            clustering = clustering * (1 + ours + theirs) + shot * (ours + theirs) / 2
            clustering += (ac.smeared * weight * bc.w) @ bd.smeared.T
            clustering += (bd.smeared * weight * ad.w) @ ac.smeared.T
        pairs = (rings.mean(self._pairs(*pair)) for pair in (first, second))
        return np.array([clustering, shot]) / np.outer(*pairs)

    def _curves(self, a: str, b: str) -> _Curves:
        rings, (i, j) = self.rings, map(self.kinship.names.index, (a, b))
        if not self._area(a, b):
            return _Curves(np.zeros(len(rings.theta)), 0 * rings.ring, 0 * rings.ring)
        # On scales beyond a bin's angle, the mask is the same for both ends of a pair.
        reach = np.minimum(rings.knots, rings.centres[:, None])
        seen = np.interp(reach, rings.theta, self._pairs(a, b)) / self._area(a, b)
        spectrum = self.kinship.correlation[i, j] * np.sqrt(self.spectra[a] * self.spectra[b])
        # The mean of the larger sky is the better known.
        constraint = self._to_constraint[self.windows[max(a, b, key=self._area)]]
        w, noise = spectrum @ self._to_knots - spectrum @ constraint, self._noise(a, b)
        masked = w * seen
        if a in self.pixels:
            # The shot noise of a map of counts is spread over its pixels.
            masked, noise = masked + noise * self.pixels[a].noise_window(ELL) @ self._to_knots, 0
        at_theta = np.interp(np.log(rings.theta), np.log(rings.knots), w)
        return _Curves(at_theta, rings.convolved(masked), rings.ring * noise)

    def _counted(self, pair: Pair, measurement: Measurement) -> np.ndarray:
        """The pairs that the coarse masks give in each bin, over those that were counted."""
        pairs = (self.rings.ring > 0) @ (self.rings.areas * self._pairs(*pair))
        return np.nan_to_num(pairs / self._area(pair[0]) / self._area(pair[1]) / measurement.share)

    def _noise(self, a: str, b: str) -> float:
        """Its spectrum, which for one sample is the area per galaxy."""
        i, j = map(self.kinship.names.index, (a, b))
        return self.kinship.noise[i, j] * self._area(a) * self._area(b) / self._area(a, b)

    def _area(self, *names: str) -> float:
        return self.masks.area(frozenset(self.windows[name] for name in names))

    def _pairs(self, a: str, b: str) -> np.ndarray:
        pairs = self.masks.pairs(frozenset([self.windows[a]]), frozenset([self.windows[b]]))
        return pairs.clip(min=1e-9 * pairs.max())


def _positive(matrix: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """The approximation can leave slightly negative variances, which no covariance has."""
    values, vectors = np.linalg.eigh(matrix / np.outer(scale, scale))
    return (vectors * values.clip(min=1e-6)) @ vectors.T * np.outer(scale, scale)
