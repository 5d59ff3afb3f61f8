"""J21's test (Sect. 5.2): imprint a known selection on mocks, and try to take it out again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from wtheta.calibration.injection import Injection, measure_injections
from wtheta.clustering.bins import Bins
from wtheta.clustering.estimator import Pair
from wtheta.clustering.map_engine import Correlation, GridEstimator, measure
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

    def injections(self, parents: Mapping[str, Parent]) -> list[Injection]:
        """One mock, as each row has it."""
        catalogues = {
            name: {
                s: p.thinned(self.contaminations.get(name, {}).get(s)) for s, p in parents.items()
            }
            for name in dict.fromkeys([CLEAN, *(name for name, _ in self.rows)])
        }
        return [
            Injection(catalogues[contamination], self.methods[recovery], catalogues[CLEAN])
            for contamination, recovery in self.rows
        ]

    def run_with_errors(
        self, parents: Mapping[str, Parent], patches: Patches, bins: Bins, **options: Any
    ) -> dict[str, np.ndarray]:
        """The first row measured as a survey is: `w` and `resamplings`, raw then uniform."""
        wanted = self.injections(parents)[0].correlations(self.pairs)[len(self.pairs) :]
        results = measure(wanted, self.footprint, patches, bins, withhold=False, **options)
        return {
            key: np.array(np.split(np.array([getattr(m, key) for m in results]), 2))
            for key in ("w", "resamplings")
        }

    def run(
        self, parents: Mapping[str, Parent], estimator: GridEstimator, trends: Trends | None = None
    ) -> dict[str, np.ndarray]:
        """One mock's `true` w by (pair, bin), and its `raw` and `uniform` w by (row, pair, bin).

        With `trends`, also the first sample's diagnostics of J21 Appendix B.
        """
        injections, name, sky = self.injections(parents), self.pairs[0][0], self.footprint
        clean = injections[0].truth[name]
        leaks = [Correlation(clean, row.found[name]) for row in injections if trends]
        (true, raw, uniform), leak = measure_injections(injections, self.pairs, estimator, leaks)
        result = {"true": true[0], "raw": raw, "uniform": uniform}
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
