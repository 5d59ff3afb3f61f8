"""Running a correction on lognormal mocks that resemble the data.

Their clustering comes from the data's own corrected w(θ) and is varied around it, so that the
calibration is a table and not a single point. They carry an estimate of the data's selection, so
that under-correction shows too. Unless the method is faithful, its strength is varied as well.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.sparse.csgraph import connected_components

from wtheta.calibration.injection import Home, Injection, measure_injections
from wtheta.calibration.regression import Calibration
from wtheta.calibration.spectra import NODES, Matcher, spectra
from wtheta.clustering.bins import Bins
from wtheta.clustering.estimator import Measurement, Pair
from wtheta.clustering.map_engine import GridEstimator
from wtheta.progress import progress
from wtheta.seeds import stream
from wtheta.selection.methods import Method, is_faithful
from wtheta.simulate.lognormal import RESOLVED, Fields, amplified, poisson_points
from wtheta.sky.maps import Footprint, Selection, SkyMap
from wtheta.sky.pixels import pixel_size
from wtheta.sky.sample import Sample

PILOTS = 4
"""Mocks that first find how much clustering the correction hid, so that it can be put back."""
BATCH = 4
"""Mocks that share a pass over the footprint. Results do not depend on it."""

ROUND = 8
LEAST_MOCKS, NOISE = 24, 0.04
"""A faithful method's mocks are added in rounds, until its calibration is known to `NOISE` σ."""

FAITHFUL_ANGLE = 6
"""In arcmin. Its small error hardly changes below this, so its mocks need no finer grid."""

AMPLITUDE_RANGE, FAITHFUL_RANGE = 2.4, 1.5
NODE_SCATTER = 0.35
CORRELATION_RANGE = 0.3
WEAK, STRONG = 0.08, 0.25
"""The rms of the selection: in two mocks of three up to `WEAK`, and in the third `STRONG`.

Both are raised, if need be, to `MARGIN` times the data's.
"""
MARGIN = 1.3
EVEN = Selection(1, np.arange(12), np.ones(12))


@dataclass(frozen=True, eq=False)
class Likeness:
    """What a mock copies from a group of cross-correlated samples."""

    names: list[str]
    pairs: list[Pair]
    densities: np.ndarray
    """Unweighted galaxies per arcmin² that have the samples' shot noise."""
    shared: np.ndarray
    """The share of one sample's (row) galaxies that are also in another (column)."""
    selections: list[Selection]
    amplitudes: np.ndarray
    correlation: np.ndarray
    measured: Mapping[Pair, Measurement]
    scatter: float = 1

    def varied(self, spread: float, rng: np.random.Generator) -> "Likeness":
        """Another clustering, up to `spread` times stronger or weaker."""
        overall = spread ** rng.uniform(-1, 1)
        nodes = rng.normal(0, NODE_SCATTER, len(NODES)) + rng.normal(0, 0.1, self.amplitudes.shape)
        change = np.triu(
            rng.uniform(-CORRELATION_RANGE, CORRELATION_RANGE, self.correlation.shape), 1
        )
        return replace(
            self,
            amplitudes=self.amplitudes
            * overall
            * np.exp(nodes * np.log(spread) / np.log(AMPLITUDE_RANGE)),
            correlation=np.clip(self.correlation + change + change.T, -1, 1),
            scatter=(1 + overall) / 2,
        )

    def rescaled(self, strong: bool, rng: np.random.Generator) -> "Likeness":
        """Another strength of selection."""
        share, selections = rng.random(), []
        for selection in self.selections:
            rms = max(selection.values.std(), 1e-9)
            wanted = max(STRONG, MARGIN * rms) if strong else share * max(WEAK, MARGIN * rms)
            selections.append(amplified(_tamed(selection, rms), wanted / rms))
        return replace(self, selections=selections, scatter=self.scatter * (1.3 if strong else 1))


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
        nside = max(m.nside for m in (method, *(home.method for home in self.homes.values())) if m)
        # The error of a correction is smooth within a pixel of its selection.
        smallest = max(bins.min, 0.85 * pixel_size(nside))
        if is_faithful(method):
            smallest = max(smallest, min(FAITHFUL_ANGLE, bins.max / 15))
        self.estimator = GridEstimator(footprint, bins, smallest)
        self.seed, self.purpose, self.threads = seed, ("calibration", *purpose), threads
        self.fields = Fields(footprint.resampled(max(nside, min(1024, 2 * nside))))
        self.matcher = Matcher(footprint, bins)

    def likenesses(
        self,
        samples: Mapping[str, Sample],
        raw: Mapping[Pair, Measurement],
        randoms: Mapping[str, Sample] | None = None,
    ) -> Iterator[Likeness]:
        """Match each group of samples, given their corrected but uncalibrated measurements."""
        carrier = cache(lambda method: method.carrier(stream(self.seed, *self.purpose, "carrier")))

        def imprinted(name: str) -> Selection:
            method, own = self._home(name).method, (randoms or {}).get(name)
            return carrier(method).select(samples[name], randoms=own) if method else EVEN

        for names in _groups(list(samples), list(raw)):
            pairs, group = [p for p in raw if p[0] in names], [samples[name] for name in names]
            measured = {pair: raw[pair] for pair in pairs}
            noise = np.array([[a.self_pairs(b).sum() for b in group] for a in group])
            areas = np.array([self._home(name).footprint.area * 3600 for name in names])
            likeness = Likeness(
                names,
                pairs,
                np.array([s.effective_count for s in group]) / areas,
                noise / np.diag(noise)[:, None],
                list(map(imprinted, names)),
                *self._match(names, measured),
                measured,
            )
            yield likeness if is_faithful(self.method) else self._restored(likeness)

    def calibrations(self, likenesses: Iterable[Likeness], count: int) -> dict[Pair, Calibration]:
        """The table for each correlation, from at most `count` mocks of its group."""
        return {p: c for likeness in likenesses for p, c in self._tables(likeness, count).items()}

    def _home(self, name: str) -> Home:
        return self.homes.get(name, Home(self.method, self.footprint))

    def _restored(self, likeness: Likeness) -> Likeness:
        """With the clustering that the correction hid put back."""
        true, corrected, _ = self.run([likeness] * PILOTS, "pilot")
        hidden = zip(likeness.measured.items(), (true - corrected).mean(axis=0), strict=True)
        restored = {pair: replace(m, w=m.w + lost) for (pair, m), lost in hidden}
        amplitudes, correlation = self._match(likeness.names, restored)
        return replace(likeness, amplitudes=amplitudes, correlation=correlation)

    def _tables(self, likeness: Likeness, count: int) -> dict[Pair, Calibration]:
        mocks, bins = [self._mock(likeness, k) for k in range(count)], self.estimator.bins
        smallest = min(RESOLVED * pixel_size(self.fields.grid.nside), bins.centres[bins.count // 2])
        reported = np.all([m.reported for m in likeness.measured.values()], axis=0)
        kind = (bins.centres >= smallest) & reported, self.method.adaptive, is_faithful(self.method)
        w = np.empty((3, 0, len(likeness.pairs), bins.count))
        for stop in [
            *(range(LEAST_MOCKS, count, ROUND) if is_faithful(self.method) else ()),
            count,
        ]:
            w = np.hstack([w, self.run(mocks[:stop], "table", first=w.shape[1])])
            scatter = np.array([mock.scatter for mock in mocks[:stop]])
            tables = {
                pair: Calibration(bins, w[0, :, k], w[1, :, k], w[2, :, k], scatter, *kind)
                for k, pair in enumerate(likeness.pairs)
            }
            if all(_noise(tables[pair], m) < NOISE for pair, m in likeness.measured.items()):
                break
        return tables

    def _mock(self, likeness: Likeness, index: int) -> Likeness:
        rng = stream(self.seed, *self.purpose, "table", index)
        if is_faithful(self.method):
            return likeness.varied(FAITHFUL_RANGE, rng)
        # An adaptive method's error is not linear in the strength, so far-off mocks say nothing.
        strong = index % 3 == 2 and not self.method.adaptive
        return likeness.varied(AMPLITUDE_RANGE, rng).rescaled(strong, rng)

    def run(self, mocks: Sequence[Likeness], use: str, *, first: int = 0) -> np.ndarray:
        """The true, raw and uniform w(θ) from the `first` mock on, by (3, mock, pair, bin)."""

        def batch(start: int) -> np.ndarray:
            numbers = range(start, min(start + BATCH, len(mocks)))
            injections = [self.injection(mocks[k], use, k) for k in numbers]
            return measure_injections(injections, mocks[0].pairs, self.estimator)[0]

        starts = range(first, len(mocks), BATCH)
        with ThreadPoolExecutor(self.threads) as pool:
            label = f"mocks of {', '.join(mocks[0].names)}"
            return np.hstack(list(progress(pool.map(batch, starts), label, len(starts))))

    def injection(self, mock: Likeness, use: str, index: int) -> Injection:
        samples = self._draw(mock, stream(self.seed, *self.purpose, use, *mock.names, index))
        selections = dict(zip(mock.names, mock.selections, strict=True))
        return Injection(samples, self.method, samples, selections, self.homes)

    def _draw(self, mock: Likeness, rng: np.random.Generator) -> dict[str, Sample]:
        fields = self.fields.lognormal(spectra(mock.amplitudes, mock.correlation), rng)
        points: list[np.ndarray] = []
        for k, (field, selection) in enumerate(zip(fields, mock.selections, strict=True)):
            density = SkyMap(
                field.nside, field.pixels, field.values * selection.at(field.pixels, field.nside)
            )
            # Galaxies that two samples share correlate their shot noise, so mocks share them too.
            borrowed = [p[rng.random(len(p)) < mock.shared[j, k]] for j, p in enumerate(points)]
            footprint = self._home(mock.names[k]).footprint
            borrowed = [p[footprint.index(p) >= 0] for p in borrowed]
            mean = mock.densities[k] * max(0, 1 - mock.shared[k, :k].sum())
            own = poisson_points(footprint, density, mean, rng)
            points.append(
                np.unique(np.concatenate([own, *borrowed])) if any(map(len, borrowed)) else own
            )
        return dict(zip(mock.names, map(Sample.from_points, points), strict=True))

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


def _tamed(selection: Selection, rms: float) -> Selection:
    """With its tails brought within four times its rms, so that amplifying it empties no pixel."""
    return replace(selection, values=1 + 4 * rms * np.tanh((selection.values - 1) / (4 * rms)))


def _groups(names: list[str], pairs: list[Pair]) -> list[list[str]]:
    """Samples that are linked by cross-correlations, and so must be simulated together."""
    links = np.zeros((len(names), len(names)))
    for a, b in pairs:
        links[names.index(a), names.index(b)] = 1
    count, labels = connected_components(links, directed=False)
    return [[n for n, label in zip(names, labels, strict=True) if label == k] for k in range(count)]
