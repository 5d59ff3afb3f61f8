"""J21's test (Sect. 5.2): imprint a known selection on mocks, and try to take it out again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from wtheta.calibration.injection import Injection, measure_injections
from wtheta.clustering.bins import Bins
from wtheta.clustering.estimator import Pair
from wtheta.clustering.fields import Correlation
from wtheta.clustering.map_engine import GridEstimator, measure
from wtheta.clustering.pixel_engine import PixelEstimator
from wtheta.clustering.survey import correlations
from wtheta.selection.methods import Method
from wtheta.simulate.lognormal import Parent
from wtheta.sky.maps import Footprint, Selection
from wtheta.sky.patches import Patches
from wtheta.validation.recovery import CLEAN
from wtheta.validation.trends import Trends


@dataclass(frozen=True, eq=False)
class RecoveryStudy:
    """What is the same for every mock."""

    footprint: Footprint
    pairs: Sequence[Pair]
    rows: Sequence[tuple[str, str]]
    """Each (contamination, recovery) to try."""
    contaminations: Mapping[str, Mapping[str, Selection]]
    """The selection that each imprints on each sample."""
    methods: Mapping[str, Method]
    """That of each recovery."""
    bins: Bins

    @cached_property
    def _estimators(self) -> tuple[GridEstimator, PixelEstimator]:
        """For the true w(θ), with its shot noise, and for how far each row is from that."""
        nsides = [s.nside for own in self.contaminations.values() for s in own.values()]
        nside = max(*nsides, *(method.nside for method in self.methods.values()), 1)
        sky = self.footprint, self.bins
        return GridEstimator(*sky), PixelEstimator(*sky, max(nside, min(1024, 2 * nside)))

    def injections(self, parents: Mapping[str, Parent]) -> list[Injection]:
        """One mock, as each row has it."""
        catalogues = {
            name: {
                s: p.thinned(self.contaminations.get(name, {}).get(s)) for s, p in parents.items()
            }
            for name in dict.fromkeys([CLEAN, *(name for name, _ in self.rows)])
        }
        return [
            Injection(
                catalogues[contamination],
                dict.fromkeys(parents, self.methods[recovery]),
                catalogues[CLEAN],
            )
            for contamination, recovery in self.rows
        ]

    def run_with_errors(
        self, parents: Mapping[str, Parent], patches: Patches, **options: Any
    ) -> dict[str, np.ndarray]:
        """The first row measured as a survey is: `w` and `resamplings`, raw then uniform."""
        wanted = self.injections(parents)[0].correlations(self.pairs)[len(self.pairs) :]
        results = measure(wanted, self.footprint, patches, self.bins, withhold=False, **options)
        return {
            key: np.array(np.split(np.array([getattr(m, key) for m in results]), 2))
            for key in ("w", "resamplings")
        }

    def run(
        self, parents: Mapping[str, Parent], trends: Trends | None = None
    ) -> dict[str, np.ndarray]:
        """One mock's `true` w by (pair, bin), and its `raw` and `uniform` w by (row, pair, bin).

        With `trends`, also the first sample's diagnostics of J21 Appendix B.
        """
        injections, name, sky = self.injections(parents), self.pairs[0][0], self.footprint
        clean = injections[0].truth[name]
        leaks = [Correlation(clean, row.found[name]) for row in injections if trends]
        on_grids, in_pixels = self._estimators
        (true, raw, uniform), leak = measure_injections(injections, self.pairs, in_pixels, leaks)
        finer = on_grids(correlations(injections[0].truth, self.pairs)) - true[0]
        result = {"true": true[0] + finer, "raw": raw + finer, "uniform": uniform + finer}
        if trends:
            cases = [(row.samples[name], row.found[name]) for row in injections]
            result |= {
                "leak": leak,
                "trend_true": trends.density(clean, sky),
                "trend_uniform": np.array([trends.density(sample, sky) for sample, _ in cases]),
                "trend_raw": np.array([trends.density(s, sky, found) for s, found in cases]),
            }
        return result


def stacked(results: Sequence[Mapping[str, np.ndarray]]) -> dict[str, np.ndarray]:
    """The results of several mocks, with the mock as their first axis."""
    return {key: np.array([result[key] for result in results]) for key in results[0]}
