"""Maps with each scale divided by its noise, so that plain least squares on them is optimal."""

import numpy as np

from wtheta.nulls.chance import scatter
from wtheta.selection.pyramid import Pyramid

SMALL_LEVELS = 3


class Whitening:
    """For the noise that some mocks have. It lays the levels end to end, the finest first."""

    def __init__(self, pyramid: Pyramid, mocks: np.ndarray):
        details = [scatter(level.T) for level in pyramid.details(mocks)]
        self.pyramid, self.sizes = pyramid, list(map(len, details))
        self.ranges = slice(None), slice(sum(self.sizes[:SMALL_LEVELS]), None)
        """The rows of all scales, and of the large ones alone."""
        self.noise = np.sqrt(pyramid.variances(details)).astype(np.float32)

    def __call__(self, maps: np.ndarray) -> np.ndarray:
        details = self.pyramid.details(maps.astype(np.float32, copy=False))
        return np.vstack([own / noise for own, noise in zip(details, self.noise, strict=True)])
