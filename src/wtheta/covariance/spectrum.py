"""A sample's spectrum, fitted to its measured w(θ).

One survey has few modes on the largest scales, and the errors there are in proportion to their
power. So the fit keeps to the shape of a cold dark matter spectrum unless the data refuse it.
"""

import numpy as np
import scipy
from scipy.linalg import cholesky, solve_triangular

from wtheta.theory import ELL

GAMMA, TILT = 0.165, 0.965
"""Of the linear spectrum of Bardeen et al. (1986)."""
K = np.array([0.005, 0.02, 0.06, 0.15, 0.4, 1.2, 4])
"""In h/Mpc: the nodes between which the spectrum may depart from it."""
GROWTH = np.array([0, -0.13, 0.02, 0.45, 1.1, 1.3])
FREEDOM = np.array([0.05, 0.05, 0.07, 0.3, 0.6, 0.8])
"""The step in ln P to each node, as halofit has it for Planck's cosmology, and its scatter."""
TAILS = 4
"""Towards more power on large scales, which systematics can add, the priors are Student's t."""
DISTANCE, KNOWN, UNKNOWN = 1200, 0.07, 0.6
"""In Mpc/h, for a sample without an n(z); and the scatter in ln distance with one, and without."""
MODEL_ERROR = 0.02


def fitted_spectrum(
    w: np.ndarray, covariance: np.ndarray, response: np.ndarray, distance: float | None
) -> np.ndarray:
    """C_ℓ at `ELL`, given the `response` of each bin to each of those."""
    root = cholesky(covariance + np.diag((MODEL_ERROR * w) ** 2), lower=True)
    data, design = (solve_triangular(root, x, lower=True) for x in (w, response.T))

    def spectrum(p: np.ndarray) -> np.ndarray:
        """From ln amplitude, and the distance and the steps in units of their scatter."""
        k = (ELL + 0.5) / (distance or DISTANCE) * np.exp(-p[1] * (KNOWN if distance else UNKNOWN))
        steps = np.cumsum(np.r_[0, GROWTH + FREEDOM * p[2:]])
        return _linear(k) * np.exp(p[0] + np.interp(np.log(k), np.log(K), steps - steps[3]))

    def misfit(p: np.ndarray) -> np.ndarray:
        prior = np.where(p[1:] > 0, p[1:], -np.sqrt(TAILS * np.log1p(p[1:] ** 2 / TAILS)))
        return np.r_[design @ spectrum(p) - data, prior]

    start = np.zeros(len(K) + 1)
    usual = design @ spectrum(start)
    # Clustering that is not detected could still be half a standard error.
    least = 0.5 / np.linalg.norm(usual)
    start[0] = np.log(max(usual @ data / (usual @ usual), 2 * least))
    bounds = np.r_[np.log(least), np.full(len(K), -30)], np.r_[np.inf, 5, np.full(len(K) - 1, 30)]
    return spectrum(scipy.optimize.least_squares(misfit, start, bounds=bounds).x)


def _linear(k: np.ndarray) -> np.ndarray:
    q = k / GAMMA
    polynomial = 1 + 3.89 * q + (16.1 * q) ** 2 + (5.46 * q) ** 3 + (6.71 * q) ** 4
    return k**TILT * (np.log1p(2.34 * q) / (2.34 * q)) ** 2 / np.sqrt(polynomial)
