"""Running a correction on lognormal mocks that resemble the data.

Their clustering comes from the data's own corrected w(θ). They carry an estimate of the data's
selection, so that under-correction shows too. Unless the method is faithful, both are varied, so
that the calibration is a table and not a single point.
"""

from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from itertools import takewhile
from threading import Event

import numpy as np
from scipy.sparse.csgraph import connected_components

from wtheta.calibration.injection import Home, Injection, measure_injections
from wtheta.calibration.likeness import Likeness
from wtheta.calibration.regression import Calibration
from wtheta.calibration.spectra import Matcher
from wtheta.clustering.bins import Bins
from wtheta.clustering.estimator import Measurement, Pair
from wtheta.clustering.pixel_engine import PixelEstimator, coarsest_nside
from wtheta.progress import progress
from wtheta.seeds import stream
from wtheta.selection.methods import Method, for_mocks, is_faithful
from wtheta.simulate.lognormal import RESOLVED, Fields
from wtheta.sky.maps import Footprint, Selection
from wtheta.sky.pixels import pixel_size
from wtheta.sky.sample import Sample

PILOTS = 4
"""Mocks that first find how much clustering the correction hid, so that it can be put back."""

ROUND = 4
LEAST_MOCKS, NOISE = 12, 0.05
"""A faithful method's mocks are added in rounds, until its calibration is known to `NOISE` σ."""

FIELD_NSIDE = 1024
EVEN = Selection(1, np.arange(12), np.ones(12))


class Calibrator:
    """Makes and measures the mocks for one method on one footprint.

    For samples of several surveys, `homes` has each one's own. The `footprint` then covers them
    all, and the `method` only says what kind of mocks are needed.
    """

    def __init__(
        self,
        method: Method,
        footprint: Footprint,
        bins: Bins,
        seed: int,
        *purpose: str,
        threads: int = 1,
        homes: Mapping[str, Home] | None = None,
    ):
        self.method, self.footprint, self.homes = method, footprint, homes or {}
        self.bins, self.seed, self.threads = bins, seed, threads
        self.purpose, self.matcher = ("calibration", *purpose), Matcher(footprint, bins)
        self._fields = cache(lambda nside: Fields(footprint.resampled(nside)))
        self._estimators = cache(lambda nside: PixelEstimator(footprint, bins, nside))

    def likenesses(
        self,
        samples: Mapping[str, Sample],
        raw: Mapping[Pair, Measurement],
        randoms: Mapping[str, Sample] | None = None,
    ) -> Iterator[Likeness]:
        """Match each group of samples, given their corrected but uncalibrated measurements."""
        carrier = cache(lambda method: method.carrier(stream(self.seed, *self.purpose, "carrier")))

        def prepared(name: str) -> tuple[Selection, Method | None]:
            """The selection that a sample's mocks carry, and what corrects them."""
            method, own = self._home(name).method, (randoms or {}).get(name)
            if not method:
                return EVEN, None
            imprinted = carrier(method).select(samples[name], randoms=own)
            return imprinted, for_mocks(method, samples[name], own)

        for names in _groups(list(samples), list(raw)):
            pairs, group = [p for p in raw if p[0] in names], [samples[name] for name in names]
            measured = {pair: raw[pair] for pair in pairs}
            noise = np.array([[a.self_pairs(b).sum() for b in group] for a in group])
            areas = np.array([self._home(name).footprint.area * 3600 for name in names])
            selections, methods = zip(*map(prepared, names), strict=True)
            likeness = Likeness(
                names,
                pairs,
                np.array([s.effective_count for s in group]) / areas,
                noise / np.diag(noise)[:, None],
                list(selections),
                *self._match(names, measured),
                measured,
                {name: own for name, own in zip(names, methods, strict=True) if own},
                [self._home(name).footprint for name in names],
            )
            yield likeness if is_faithful(self.method) else self._restored(likeness)

    def calibrations(self, likenesses: Iterable[Likeness], count: int) -> dict[Pair, Calibration]:
        """The table for each correlation, from at most `count` mocks of its group."""
        return {p: c for likeness in likenesses for p, c in self._tables(likeness, count).items()}

    def _home(self, name: str) -> Home:
        return self.homes.get(name, Home(self.method, self.footprint))

    def _restored(self, likeness: Likeness) -> Likeness:
        """With the clustering that the correction hid put back."""
        true, corrected, _ = self._measured(self.injections(likeness, "pilot", 0, PILOTS), likeness)
        hidden = zip(likeness.measured.items(), (true - corrected).mean(axis=0), strict=True)
        restored = {pair: replace(m, w=m.w + lost) for (pair, m), lost in hidden}
        amplitudes, correlation = self._match(likeness.names, restored)
        return replace(likeness, amplitudes=amplitudes, correlation=correlation)

    def _tables(self, likeness: Likeness, count: int) -> dict[Pair, Calibration]:
        bins, faithful, nside = self.bins, is_faithful(self.method), self._nside(likeness)
        smallest = min(RESOLVED * pixel_size(nside), bins.centres[bins.count // 2])
        reported = np.all([m.reported for m in likeness.measured.values()], axis=0)
        kind = (bins.centres >= smallest) & reported, self.method.adaptive, faithful
        mocks = [likeness if faithful else self._varied(likeness, k) for k in range(count)]
        size, enough = ROUND if faithful else 1, Event()
        self._estimators(nside)

        def run(start: int) -> np.ndarray:
            injections = self.injections(mocks[start], "table", start, min(size, count - start))
            return self._measured(takewhile(lambda _: not enough.is_set(), injections), likeness)

        w, starts = np.empty((3, 0, len(likeness.pairs), bins.count)), range(0, count, size)
        with ThreadPoolExecutor(self.threads) as pool:
            label = f"mocks of {', '.join(likeness.names)}"
            for more in progress(pool.map(run, starts), label, len(starts)):
                w = np.hstack([w, more])
                scatter = np.array([mock.scatter for mock in mocks[: w.shape[1]]])
                tables = {
                    pair: Calibration(bins, w[0, :, k], w[1, :, k], w[2, :, k], scatter, *kind)
                    for k, pair in enumerate(likeness.pairs)
                }
                noises = (_noise(tables[pair], m) for pair, m in likeness.measured.items())
                if faithful and w.shape[1] >= LEAST_MOCKS and max(noises) < NOISE:
                    break
            enough.set()
            pool.shutdown(cancel_futures=True)
        return tables

    def _varied(self, likeness: Likeness, index: int) -> Likeness:
        rng = stream(self.seed, *self.purpose, "table", index)
        # An adaptive method's error is not linear in the strength, so far-off mocks say nothing.
        strong = index % 3 == 2 and not self.method.adaptive
        return likeness.varied(rng).rescaled(strong, rng)

    def injections(
        self, mock: Likeness, use: str, index: int, count: int = 1, *, points: bool = False
    ) -> Iterator[Injection]:
        """Some mocks with one clustering and selection. They have `points` only if need be."""
        rng = stream(self.seed, *self.purpose, use, *mock.names, index)
        selections = dict(zip(mock.names, mock.selections, strict=True))
        footprints = dict(zip(mock.names, mock.footprints, strict=True)) if self.homes else None
        draw = mock.points if points or mock.needs_points else mock.counts
        nside = max(self._nside(mock), points * min(FIELD_NSIDE, 2 * self.method.nside))
        for fields in self._fields(nside).lognormals(mock.spectra, rng, count):
            samples = draw(fields, rng)
            yield Injection(samples, mock.methods, samples, selections, footprints)

    def _measured(self, injections: Iterable[Injection], likeness: Likeness) -> np.ndarray:
        """The true, raw and uniform w(θ), by (3, mock, pair, bin)."""
        estimator, pairs = self._estimators(self._nside(likeness)), likeness.pairs
        each = [measure_injections([injection], pairs, estimator)[0] for injection in injections]
        return np.hstack([np.empty((3, 0, len(pairs), self.bins.count)), *each])

    def _nside(self, likeness: Likeness) -> int:
        """That of the mocks: finer than their selections, unless those are fine already."""
        nside = max((own.nside for own in likeness.methods.values()), default=1)
        return max(nside, min(FIELD_NSIDE, 2 * nside), coarsest_nside(self.bins))

    def _match(
        self, names: list[str], measured: Mapping[Pair, Measurement]
    ) -> tuple[np.ndarray, np.ndarray]:
        autos = (measured[name, name] for name in names)
        amplitudes = np.array([self.matcher.amplitudes(m.w, m.error) for m in autos])
        correlation = np.eye(len(names))
        for (a, b), m in measured.items():
            i, j = names.index(a), names.index(b)
            if i != j:
                scale = self.matcher.scale(np.sqrt(amplitudes[i] * amplitudes[j]), m.w, m.error)
                correlation[i, j] = correlation[j, i] = np.clip(scale, -1, 1)
        return amplitudes, correlation


def _noise(table: Calibration, data: Measurement) -> float:
    """The uncertainty of the data's mean shift over the judged angles, in σ."""
    weights = np.where(data.judged, 1 / data.error, 0) / data.judged.sum()
    return float(np.sqrt(weights @ table.covariance(data.w, data.w) @ weights))


def _groups(names: list[str], pairs: list[Pair]) -> list[list[str]]:
    """Samples that are linked by cross-correlations, and so must be simulated together."""
    links = np.zeros((len(names), len(names)))
    for a, b in pairs:
        links[names.index(a), names.index(b)] = 1
    count, labels = connected_components(links, directed=False)
    return [[n for n, label in zip(names, labels, strict=True) if label == k] for k in range(count)]
