"""J21's test (Sect. 5.2): imprint a known selection on mocks, and try to take it out again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from wtheta.clustering.bins import Bins
from wtheta.clustering.estimator import Pair
from wtheta.clustering.map_engine import Correlation, Sketcher, measure
from wtheta.clustering.survey import correlations
from wtheta.selection.methods import Method
from wtheta.simulate.lognormal import Parent
from wtheta.sky.maps import Footprint, Selection
from wtheta.sky.patches import Patches
from wtheta.sky.sample import Sample
from wtheta.validation.trends import Trends

CLEAN = "none"
"""The name of the bias that imprints nothing."""

Samples = dict[str, Sample]


@dataclass(frozen=True, eq=False)
class Trial:
    """What is the same for every mock."""

    footprint: Footprint
    pairs: Sequence[Pair]
    rows: Sequence[tuple[str, str]]
    """Each (bias, recovery) to try."""
    biases: Mapping[str, Mapping[str, Selection]]
    """The selection that each bias imprints on each sample."""
    methods: Mapping[str, Method]

    def catalogues(self, parents: Mapping[str, Parent]) -> dict[str, Samples]:
        """One mock under each bias, `CLEAN` included."""
        return {
            bias: {
                name: p.thinned(self.biases.get(bias, {}).get(name)) for name, p in parents.items()
            }
            for bias in dict.fromkeys([CLEAN, *(bias for bias, _ in self.rows)])
        }

    def selections(self, catalogues: Mapping[str, Samples]) -> list[dict[str, Selection]]:
        """What each row's recovery finds."""
        return [
            {name: self.methods[recovery].select(s) for name, s in catalogues[bias].items()}
            for bias, recovery in self.rows
        ]

    def correlations(
        self, catalogues: Mapping[str, Samples], found: Sequence[Mapping[str, Selection]]
    ) -> list[Correlation]:
        """For each row, every pair with its recovery and then with uniform randoms."""
        wanted = []
        for (bias, recovery), selections in zip(self.rows, found, strict=True):
            wanted += correlations(
                catalogues[bias], self.pairs, selections, self.methods[recovery].apply
            )
            wanted += correlations(catalogues[bias], self.pairs)
        return wanted

    def run_with_errors(
        self, parents: Mapping[str, Parent], patches: Patches, bins: Bins, **options: Any
    ) -> dict[str, np.ndarray]:
        """The first row measured as a survey is: `w` and `resamplings`, raw then uniform."""
        catalogues = self.catalogues(parents)
        wanted = self.correlations(catalogues, self.selections(catalogues))[: 2 * len(self.pairs)]
        results = measure(wanted, self.footprint, patches, bins, withhold=False, **options)
        return {
            key: np.array(np.split(np.array([getattr(m, key) for m in results]), 2))
            for key in ("w", "resamplings")
        }

    def run(
        self, parents: Mapping[str, Parent], sketcher: Sketcher, trends: Trends | None = None
    ) -> dict[str, np.ndarray]:
        """One mock's `true` w by (pair, bin), and its `raw` and `uniform` w by (row, pair, bin).

        With `trends`, also the first sample's diagnostics of J21 Appendix B.
        """
        catalogues = self.catalogues(parents)
        found, name, size = self.selections(catalogues), self.pairs[0][0], len(self.pairs)
        true = catalogues[CLEAN][name]
        leaks = [Correlation(true, row[name]) for row in found if trends]
        wanted = correlations(catalogues[CLEAN], self.pairs) + self.correlations(catalogues, found)
        w = sketcher(wanted + leaks)
        rows = w[size : len(wanted)].reshape(len(self.rows), 2, size, -1)
        result = {"true": w[:size], "raw": rows[:, 0], "uniform": rows[:, 1]}
        if trends:
            biased = [catalogues[bias][name] for bias, _ in self.rows]
            result |= {
                "leak": w[len(wanted) :],
                "trend_true": trends.density(true, self.footprint),
                "trend_uniform": np.array([trends.density(s, self.footprint) for s in biased]),
                "trend_raw": np.array(
                    [
                        trends.density(s, self.footprint, row[name])
                        for s, row in zip(biased, found, strict=True)
                    ]
                ),
            }
        return result
