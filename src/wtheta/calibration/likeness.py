"""What calibration mocks copy from the data, and how they are drawn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from wtheta.calibration.spectra import NODES, spectra
from wtheta.clustering.estimator import Measurement, Pair
from wtheta.selection.methods import Method
from wtheta.simulate.lognormal import amplified, poisson_points
from wtheta.sky.counts import Counts
from wtheta.sky.maps import Footprint, Selection, SkyMap
from wtheta.sky.pixels import distinct, pixel_area
from wtheta.sky.sample import Sample

AMPLITUDE_RANGE = 2.4
NODE_SCATTER = 0.35
CORRELATION_RANGE = 0.3
WEAK, STRONG = 0.08, 0.25
"""The rms of the selection: in two mocks of three up to `WEAK`, and in the third `STRONG`.

Both are raised, if need be, to `MARGIN` times the data's.
"""
MARGIN = 1.3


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
    methods: Mapping[str, Method]
    """What corrects each sample's mocks, if anything does."""
    footprints: list[Footprint]
    scatter: float = 1

    def varied(self, rng: np.random.Generator) -> Likeness:
        """Another clustering, up to `AMPLITUDE_RANGE` times stronger or weaker."""
        overall = AMPLITUDE_RANGE ** rng.uniform(-1, 1)
        nodes = rng.normal(0, NODE_SCATTER, len(NODES)) + rng.normal(0, 0.1, self.amplitudes.shape)
        change = np.triu(
            rng.uniform(-CORRELATION_RANGE, CORRELATION_RANGE, self.correlation.shape), 1
        )
        return replace(
            self,
            amplitudes=self.amplitudes * overall * np.exp(nodes),
            correlation=np.clip(self.correlation + change + change.T, -1, 1),
            scatter=(1 + overall) / 2,
        )

    def rescaled(self, strong: bool, rng: np.random.Generator) -> Likeness:
        """Another strength of selection."""
        share, selections = rng.random(), []
        for selection in self.selections:
            rms = max(selection.values.std(), 1e-9)
            wanted = max(STRONG, MARGIN * rms) if strong else share * max(WEAK, MARGIN * rms)
            selections.append(amplified(_tamed(selection, rms), wanted / rms))
        return replace(self, selections=selections, scatter=self.scatter * (1.3 if strong else 1))

    @property
    def spectra(self) -> np.ndarray:
        return spectra(self.amplitudes, self.correlation)

    @property
    def needs_points(self) -> bool:
        """Counts in pixels say nothing of the galaxies that two samples share."""
        pixelwise = all(getattr(method, "pixelwise", False) for method in self.methods.values())
        return not pixelwise or bool(np.triu(self.shared, 1).any())

    def counts(self, fields: Sequence[SkyMap], rng: np.random.Generator) -> dict[str, Sample]:
        """Galaxies in the pixels of each sample's map of 1 + δ."""
        samples: dict[str, Sample] = {}
        for k, (field, footprint) in enumerate(zip(fields, self.footprints, strict=True)):
            nside, pixels = field.nside, footprint.resampled(field.nside).pixels
            expected = footprint.expected(self.selections[k], nside) * field.at(pixels, nside)
            expected *= self.densities[k] * pixel_area(nside)
            samples[self.names[k]] = Counts.drawn(SkyMap(nside, pixels, expected), footprint, rng)
        return samples

    def points(self, fields: Sequence[SkyMap], rng: np.random.Generator) -> dict[str, Sample]:
        """The same, each with a position."""
        points: list[np.ndarray] = []
        for k, (field, footprint) in enumerate(zip(fields, self.footprints, strict=True)):
            chance = self.selections[k].at(field.pixels, field.nside)
            density = SkyMap(field.nside, field.pixels, field.values * chance)
            # Galaxies that two samples share correlate their shot noise, so mocks share them too.
            borrowed = [p[rng.random(len(p)) < self.shared[j, k]] for j, p in enumerate(points)]
            borrowed = [p[footprint.index(p) >= 0] for p in borrowed]
            mean = self.densities[k] * max(0, 1 - self.shared[k, :k].sum())
            own = poisson_points(footprint, density, mean, rng)
            points.append(
                distinct(np.concatenate([own, *borrowed])) if any(map(len, borrowed)) else own
            )
        return dict(zip(self.names, map(Sample.from_points, points), strict=True))


def _tamed(selection: Selection, rms: float) -> Selection:
    """With its tails brought within four times its rms, so that amplifying it empties no pixel."""
    return replace(selection, values=1 + 4 * rms * np.tanh((selection.values - 1) / (4 * rms)))
