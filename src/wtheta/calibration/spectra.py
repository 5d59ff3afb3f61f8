"""Smooth spectra that are matched to a measured w(θ), with no cosmology behind them."""

import numpy as np
from scipy.optimize import least_squares

from wtheta.clustering.bins import Bins
from wtheta.sky.maps import Footprint
from wtheta.theory import ELL, measured_w

NODES = np.array([30, 150, 750, 3750])
"""The multipoles at which the amplitude is free. It is interpolated in ln ℓ between them."""

HATS = np.array([np.interp(np.log(ELL), np.log(NODES), row) for row in np.eye(len(NODES))])
PIECES = HATS * 0.02 * ELL / (ELL + 25) ** 2.2
"""Spectra that add up to a power law w ∝ θ^−0.8 with a turnover, about 0.02 at 10′."""

BENDING = 0.3
"""The prior scatter in ln amplitude from one node to the next."""
MODEL_ERROR = 0.03
LEAST_AMPLITUDE = 1e-3


class Matcher:
    """Fits the amplitudes of `PIECES` to w(θ) as it is measured on one footprint."""

    def __init__(self, footprint: Footprint, bins: Bins):
        self.shapes = measured_w(PIECES, bins.edges, footprint)

    def amplitudes(self, w: np.ndarray, error: np.ndarray) -> np.ndarray:
        """For an autocorrelation."""
        w, error = _known(w, np.hypot(error, MODEL_ERROR * w))

        def misfit(ln_a: np.ndarray) -> np.ndarray:
            return np.r_[(np.exp(ln_a) @ self.shapes - w) / error, np.diff(ln_a) / BENDING]

        start = max(self.scale(np.ones(len(NODES)), w, error), 2 * LEAST_AMPLITUDE)
        bounds = np.log(LEAST_AMPLITUDE), np.inf
        return np.exp(least_squares(misfit, np.full(len(NODES), np.log(start)), bounds=bounds).x)

    def scale(self, amplitudes: np.ndarray, w: np.ndarray, error: np.ndarray) -> float:
        """The multiple of a given spectrum that fits best."""
        w, error = _known(w, error)
        model = amplitudes @ self.shapes / error
        return float(model @ (w / error) / (model @ model))


def _known(w: np.ndarray, error: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """With no weight for withheld angles."""
    return np.nan_to_num(w), np.where(np.isfinite(w), error, np.inf)


def spectra(amplitudes: np.ndarray, correlation: np.ndarray) -> np.ndarray:
    """C_ℓ of shape (samples, samples, ℓ), from each sample's amplitudes and their correlations."""
    root = np.sqrt(amplitudes @ PIECES)
    return correlation[..., None] * root[:, None] * root[None, :]
