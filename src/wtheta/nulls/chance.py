"""What chance alone gives: mocks without systematics, and the tails that are fitted to them."""

from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc

from wtheta.calibration.spectra import Matcher, spectra
from wtheta.clustering.estimator import Measurement
from wtheta.nulls.cells import Cells
from wtheta.simulate.lognormal import Fields

MOST_MOCKS = 64
MARGIN = 1.1
"""On the mocks' scatter, since one survey fixes its own large-scale power no better."""


class Significance(NamedTuple):
    chi2: np.ndarray
    p: np.ndarray


def clean_contrasts(
    cells: Cells, contrast: np.ndarray, w: Measurement, count: int, rng: np.random.Generator
) -> np.ndarray:
    """δ of mocks, by (cell, mock), with the spectrum that the calibration matches to a w(θ).

    Their white noise is that which the sample's own `contrast` shows between neighbouring cells.
    That covers shot noise, weights, the randoms' noise and the clustering within a cell.
    """
    amplitudes = Matcher(cells.sky, w.bins).amplitudes(w.w, w.error)
    spectrum, fields = spectra(amplitudes[None], np.eye(1)), Fields(cells.grid)
    draws = fields.lognormals(spectrum, rng, min(count, MOST_MOCKS))
    clustering = np.transpose([field.values for (field,) in draws])
    noise = rng.standard_normal(clustering.shape, np.float32) / np.sqrt(cells.shares)[:, None]
    seen, clustered, white = (
        np.mean(cells.pyramid.details(maps)[0] ** 2) for maps in (contrast, clustering, noise)
    )
    mocks = clustering + noise * np.sqrt(max(seen - clustered, 0) / white)
    return cells.centred(MARGIN * mocks).astype(np.float32)


def significance(data: np.ndarray, mocks: np.ndarray) -> Significance:
    """Of each row of `data` from zero, given rows of `mocks` that scatter about zero.

    This is Hotelling's test: the statistics are sums over many cells and so Gaussian, and the F
    distribution allows for the noise of a covariance from few mocks.
    """
    count, size = mocks.shape
    if not size:
        return Significance(np.zeros(len(data)), np.ones(len(data)))
    squared = np.einsum("di,ij,dj->d", data, np.linalg.pinv(mocks.T @ mocks), data)
    freedom = count - size + 1
    return Significance(squared * (freedom - 2), fdtrc(size, freedom, squared * freedom / size))


def scatter(mocks: np.ndarray) -> np.ndarray:
    """About zero, over the first axis."""
    return np.sqrt(np.mean(np.square(mocks), axis=0))
