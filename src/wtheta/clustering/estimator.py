"""Landy–Szalay and the jackknife, from either engine's counts by patch."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from scipy.linalg import block_diag

from wtheta.clustering.bins import Bins
from wtheta.errors import InputError
from wtheta.sky.patches import Patches
from wtheta.sky.sample import Sample

Pair = tuple[str, str]
"""The names of the two samples of a correlation."""
Jackknife = Literal["match", "delete_one"]

ACCURACY = 0.1
"""The default bound on numerical error, as a share of each bin's jackknife error."""
FEW_PAIRS = 25
"""Each bin's variance is at least the shot noise of the pairs that it expects, or of this many.

The jackknife of a bin that happens to be empty would be nearly zero.
"""


def distinct_pairs(pairs: Iterable[Sequence[str]]) -> list[Pair]:
    """Without repeats in either order, which would make a covariance singular."""
    first: dict[frozenset, Pair] = {}
    for a, b in pairs:
        first.setdefault(frozenset((a, b)), (a, b))
    return list(first.values())


@dataclass(frozen=True)
class PatchCounts:
    """Weighted pairs by patch and bin. An autocorrelation counts each pair in both orders."""

    ends: np.ndarray
    """A pair gives half its weight to the patch of each of its two ends."""
    within: np.ndarray
    """Pairs with both ends in the patch."""

    @classmethod
    def from_matrix(cls, counts: np.ndarray) -> Self:
        """From counts of shape (patch of the first end, patch of the second, bins)."""
        return cls((counts.sum(0) + counts.sum(1)) / 2, np.einsum("ppb->pb", counts).copy())

    @classmethod
    def possible(cls, first: np.ndarray, second: np.ndarray, own: np.ndarray | float = 0) -> Self:
        """Pairs at any separation, from weights summed by patch, less the self-pairs `own`."""
        ends = (first * second.sum() + second * first.sum()) / 2 - own
        return cls(ends[:, None], (first * second - own)[:, None])

    @property
    def total(self) -> np.ndarray:
        return self.ends.sum(axis=0)

    def resampled(self, jackknife: Jackknife) -> np.ndarray:
        """The total without each patch in turn.

        Plain `delete_one` drops every pair that touches the patch, which overstates the variance
        from pairs between patches. `match` drops only the share of those that gives the right
        variance (Mohammad & Percival 2022).
        """
        n = len(self.ends)
        share = n / (2 + np.sqrt(2) * (n - 1)) if jackknife == "match" else 1
        return self.total - self.within - share * 2 * (self.ends - self.within)


@dataclass(frozen=True)
class Term:
    """One of DD, DR, RD and RR: pairs in the bins, and the possible pairs that normalise them."""

    pairs: PatchCounts
    possible: PatchCounts


def possible_pairs(first: Sample, second: Sample, patches: Patches) -> PatchCounts:
    """The normalisation of pair counts between points: (Σw)² − Σw² for an autocorrelation."""
    patch = patches.of(first)
    return PatchCounts.possible(
        np.bincount(patch, first.weights, patches.count),
        np.bincount(patches.of(second), second.weights, patches.count),
        np.bincount(patch, first.self_pairs(second), patches.count),
    )


def independent_pairs(first: Sample, second: Sample) -> float:
    """The unweighted pairs, at any separation, that have the same shot noise."""
    return first.effective_count * second.effective_count / (2 if first is second else 1)


def landy_szalay(dd: np.ndarray, dr: np.ndarray, rd: np.ndarray, rr: np.ndarray) -> np.ndarray:
    """w(θ) from normalised pair counts (J21 Eq. 5.1, V20 Eq. 9)."""
    return (dd - dr - rd + rr) / rr


def jackknife_covariance(samples: np.ndarray) -> np.ndarray:
    """The covariance from resamplings of shape (patches, entries) (J21 Eq. 6.1, V20 Eq. 12)."""
    offsets = samples - samples.mean(axis=0)
    return offsets.T @ offsets * (1 - 1 / len(samples))


def is_singular(entries: int, resamplings: int) -> bool:
    """Whether a covariance has more entries than its patches, or mocks, can support."""
    return entries >= resamplings


@dataclass(frozen=True, eq=False)
class Measurement:
    """w(θ) with its jackknife resamplings, of shape (patches, bins)."""

    bins: Bins
    w: np.ndarray
    resamplings: np.ndarray
    added_covariance: np.ndarray | float = 0
    """What the jackknife cannot see, such as the uncertainty of a calibration."""
    share: np.ndarray | None = None
    """Of all pairs of random points, in each bin. It gives the shot noise."""

    @classmethod
    def from_terms(cls, bins: Bins, terms: list[Term], jackknife: Jackknife, pairs: float) -> Self:
        """From DD, DR, RD and RR, in that order, and the `independent_pairs` of galaxies."""
        with np.errstate(divide="ignore", invalid="ignore"):
            w = landy_szalay(*(t.pairs.total / t.possible.total for t in terms))
            resamplings = landy_szalay(
                *(t.pairs.resampled(jackknife) / t.possible.resampled(jackknife) for t in terms)
            )
        undefined = ~np.isfinite(resamplings).all(axis=0)
        if undefined.any():
            raise InputError(
                f"Too few pairs fall in the bin at {bins.centres[undefined][0]:.3g}′ for a "
                "jackknife. Narrow the range of angles, or use a larger sample or more randoms."
            )
        share = terms[3].pairs.total / terms[3].possible.total
        expected = pairs * share
        lacking = (
            np.minimum(expected, FEW_PAIRS) / expected**2 - cls(bins, w, resamplings).error ** 2
        )
        return cls(bins, w, resamplings, np.diag(lacking.clip(min=0)), share)

    def padded(self, bins: Bins) -> Self:
        """In bins that begin at smaller angles, which are withheld."""
        ahead = (bins.count - self.bins.count, 0)
        w, resamplings, share = (
            np.pad(values, [(0, 0)] * (values.ndim - 1) + [ahead], constant_values=np.nan)
            for values in (self.w, self.resamplings, np.asarray(self.share))
        )
        return type(self)(bins, w, resamplings, np.pad(self.added_covariance, ahead), share)

    @property
    def patches(self) -> int:
        """Those that hold any of its sky. A user's may lie elsewhere too."""
        same = np.isclose(self.resamplings, self.w, rtol=1e-12, atol=1e-15, equal_nan=True)
        return int(np.sum(~same.all(axis=1)))

    @property
    def reported(self) -> np.ndarray:
        """The bins that are not withheld."""
        return np.isfinite(self.w)

    @property
    def judged(self) -> np.ndarray:
        """Those of them over which corrections are judged."""
        usual = self.bins.judged & self.reported
        return usual if usual.any() else self.reported

    def mean_sigma(self, change: np.ndarray) -> float:
        """A change of w in units of the error, averaged over the judged bins."""
        return float(np.nanmean((change / self.error)[self.judged]))

    @property
    def covariance(self) -> np.ndarray:
        return jackknife_covariance(self.resamplings) + self.added_covariance

    @property
    def error(self) -> np.ndarray:
        return np.sqrt(np.diag(self.covariance))


def jackknife_patches(measurements: Iterable[Measurement]) -> int:
    """The fewest patches that any of some measurements rests on."""
    return min(measurement.patches for measurement in measurements)


def added_covariance(measurements: Iterable[Measurement]) -> np.ndarray:
    """That of several measurements, laid end to end."""
    return block_diag(*(m.added_covariance + np.zeros((m.bins.count,) * 2) for m in measurements))


def joint_covariance(measurements: list[Measurement]) -> np.ndarray:
    """The jackknife's for several measurements on the same patches, with what is added to it."""
    resamplings = np.hstack([m.resamplings for m in measurements])
    return jackknife_covariance(resamplings) + added_covariance(measurements)
