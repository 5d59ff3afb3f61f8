"""The Gaussian likelihood and the priors of V20 Sect. 5.3."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import cholesky
from scipy.optimize import least_squares

from wtheta.clustering.estimator import Measurement
from wtheta.errors import InputError
from wtheta.inference.data import Data
from wtheta.inference.model import Model
from wtheta.inference.setup import REACH

LEAST_B = 0.05
"""The search for the peak stops here, since a model with a term in b has no slope in b² at 0."""


def hartlap(patches: int, bins: int) -> float:
    """The factor that makes a jackknife's inverse covariance unbiased (V20 Eq. 13), or else 1."""
    return (patches - bins - 2) / (patches - 1) if patches else 1


def is_invertible(covariance: np.ndarray) -> bool:
    """Whether a covariance is positive definite by more than rounding error."""
    variances = np.diag(covariance)
    if not (np.isfinite(covariance).all() and (variances > 0).all()):
        return False
    eigenvalues = np.linalg.eigvalsh(covariance / np.sqrt(np.outer(variances, variances)))
    return bool(eigenvalues[0] > 1e-13 * eigenvalues[-1])


class Peak(NamedTuple):
    """The best fit without the priors on b. Its free values are `Likelihood.parameters`'s."""

    values: np.ndarray
    covariance: np.ndarray
    slopes: np.ndarray
    """Of the whitened model, by (entry, free value)."""
    chi2: float
    """With the Gaussian priors."""
    is_bias: np.ndarray

    @property
    def amplitudes(self) -> tuple[np.ndarray, np.ndarray]:
        """Each sample's b², and its whole error."""
        return self.values[self.is_bias], np.sqrt(np.diag(self.covariance))[self.is_bias]


@dataclass(frozen=True, eq=False)
class Likelihood:
    """A model, and the data in the entries that it keeps."""

    model: Model
    w: np.ndarray
    covariance: np.ndarray
    """Already divided by any Hartlap factor, so that its plain inverse is the one to use."""
    patches: int

    @classmethod
    def of(cls, model: Model, given: Data | Measurement) -> Self:
        """Apply the scale cuts, without any withheld angles, and then the Hartlap factor."""
        name = model.label
        data = given if isinstance(given, Data) else Data.of(name, given)
        if not np.array_equal(data.entries.angles, model.entries.angles):
            raise InputError(f"`{name}` was measured in other bins than its model's. Remake both.")
        kept = model.kept & np.isfinite(data.w)
        patches, bins = data.patches, int(kept.sum())
        if 0 < patches <= bins + 2:
            raise InputError(
                f"`{name}` has {patches} jackknife patches for {bins} fitted bins. Use at least "
                f"{bins + 3} patches, and preferably {5 * bins} or more; or use fewer bins."
            )
        covariance = data.covariance[np.ix_(kept, kept)] / hartlap(patches, bins)
        autos = (model.entries.correlations[sample, sample] for sample in model.names)
        if min((kept & own).sum() for own in autos) < 2 or not is_invertible(covariance):
            raise InputError(
                f"The measurement of `{name}` is not finite, or its covariance is singular. "
                "Check that every patch holds galaxies and no sample repeats others, or use fewer "
                "bins."
            )
        return cls(replace(model, kept=kept), data.w[kept], covariance, patches)

    @cached_property
    def whitening(self) -> np.ndarray:
        """The triangular L for which C⁻¹ = LᵀL (V20 Eq. 15)."""
        return np.linalg.inv(cholesky(self.covariance[::-1, ::-1], lower=True))[::-1, ::-1]

    def residuals(self, parameters: np.ndarray) -> np.ndarray:
        """L (data − model): V20 Eqs. 18 and 19, which misprint L as Lᵀ."""
        return (self.w - self.model.at(parameters)) @ self.whitening.T

    def log_posterior(self, parameters: np.ndarray) -> np.ndarray:
        """−χ²/2, where χ² includes the Gaussian priors (V20 Eq. 14); −∞ outside the priors."""
        widths, (low, high), b = self.model.widths, self.model.priors, parameters[..., 0]
        pulls = (parameters / np.where(widths, widths, 1))[..., widths > 0]
        chi2 = np.square(self.residuals(parameters)).sum(axis=-1) + np.square(pulls).sum(axis=-1)
        inside = ((b >= low) & (b <= high)).all(axis=-1) & (np.abs(pulls) <= REACH).all(axis=-1)
        return np.where(inside, -chi2 / 2, -np.inf)

    def parameters(self, values: np.ndarray) -> np.ndarray:
        """From the free values, which are b² and the others in widths of their priors."""
        widths = self.model.widths
        parameters = np.zeros((*values.shape[:-1], *widths.shape))
        parameters[..., widths > 0] = values
        parameters[..., 0] = np.sqrt(parameters[..., 0].clip(min=0))
        parameters[..., 1:] *= widths[:, 1:]
        return parameters

    @cached_property
    def peak(self) -> Peak:
        is_bias = np.isinf(self.model.widths[self.model.widths > 0])
        found = least_squares(
            lambda values: np.r_[-self.residuals(self.parameters(values)), values[~is_bias]],
            2.0 * is_bias,
            "3-point",
            (np.where(is_bias, LEAST_B**2, -REACH), np.where(is_bias, np.inf, REACH)),
            x_scale="jac",
        )
        covariance = np.linalg.inv(found.jac.T @ found.jac)
        return Peak(found.x, covariance, found.jac[: len(self.w)], 2 * found.cost, is_bias)
