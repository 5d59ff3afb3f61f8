"""V20's null test (Sect. 4.2): density against the tracers' principal components."""

from typing import NamedTuple, Self

import numpy as np

from wtheta.sky.maps import Footprint, Selection
from wtheta.sky.patches import Patches
from wtheta.sky.sample import Sample
from wtheta.validation.trends import BINS, Trends


class ComponentTest(NamedTuple):
    """One sample with one correction, or none. The first three are by `Trends.names`."""

    density: np.ndarray
    error: np.ndarray
    chi2_per_dof: np.ndarray
    cross_sigma: np.ndarray
    """Its correlation with each principal component over the error, by bin of `CROSS_EDGES`."""
    rms_weight: float

    @classmethod
    def of(
        cls,
        trends: Trends,
        sample: Sample,
        footprint: Footprint,
        patches: Patches,
        selection: Selection | None,
    ) -> Self:
        density, error, chi2 = trends.null_test(sample, footprint, patches, selection)
        cross = np.divide(*trends.cross_correlations(sample, footprint, patches, selection))
        rms = float(selection.weights(sample.points).std()) if selection else 0
        return cls(density, error, chi2 / (BINS - 1), cross, rms)
