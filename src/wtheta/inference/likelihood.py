"""The Gaussian likelihood and the priors of V20 Sect. 5.3."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.linalg import cholesky

from wtheta.clustering.estimator import Measurement
from wtheta.errors import InputError
from wtheta.inference.model import DZ_REACH, Model


def hartlap(patches: int, bins: int) -> float:
    """The factor that makes an estimated inverse covariance unbiased (V20 Eq. 13)."""
    return (patches - bins - 2) / (patches - 1)


def is_invertible(covariance: np.ndarray) -> bool:
    """Whether a covariance is positive definite by more than rounding error."""
    variances = np.diag(covariance)
    if not (np.isfinite(covariance).all() and (variances > 0).all()):
        return False
    eigenvalues = np.linalg.eigvalsh(covariance / np.sqrt(np.outer(variances, variances)))
    return bool(eigenvalues[0] > 1e-13 * eigenvalues[-1])


@dataclass(frozen=True, eq=False)
class Likelihood:
    """A model, and the data in its bins."""

    model: Model
    w: np.ndarray
    covariance: np.ndarray
    """Already divided by the Hartlap factor, so that its plain inverse is the one to use."""
    patches: int

    @classmethod
    def of(cls, model: Model, measurement: Measurement) -> Self:
        """Apply the scale cut, above any withheld angles, and then the Hartlap factor."""
        name = model.setup.name
        if measurement.bins != model.bins:
            raise InputError(f"`{name}` was measured in other bins than its model's. Remake both.")
        if not measurement.reported[model.kept][0]:
            model = replace(model, theta_min=model.bins.edges[measurement.reported.argmax()])
        kept = model.kept
        patches, bins = measurement.patches, int(kept.sum())
        if patches <= bins + 2:
            raise InputError(
                f"`{name}` has {patches} jackknife patches for {bins} fitted bins. Use at least "
                f"{bins + 3} patches, and preferably {5 * bins} or more; or use fewer bins."
            )
        covariance = measurement.covariance[np.ix_(kept, kept)] / hartlap(patches, bins)
        if not (np.isfinite(measurement.w[kept]).all() and is_invertible(covariance)):
            raise InputError(
                f"The measurement of `{name}` is not finite, or its covariance is singular. "
                "Check that every patch holds galaxies, or use fewer bins."
            )
        return cls(model, measurement.w[kept], covariance, patches)

    @cached_property
    def whitening(self) -> np.ndarray:
        """The triangular L for which C⁻¹ = LᵀL (V20 Eq. 15)."""
        return np.linalg.inv(cholesky(self.covariance[::-1, ::-1], lower=True))[::-1, ::-1]

    def residuals(self, b: np.ndarray | float, dz: np.ndarray | float = 0) -> np.ndarray:
        """L (data − model): V20 Eqs. 18 and 19, which misprint L as Lᵀ."""
        return (self.w - self.model(b, dz)) @ self.whitening.T

    def amplitude(self) -> tuple[float, float]:
        """The least-squares b² at δz = 0 and its error, with no prior."""
        template = self.whitening @ self.model(1)
        variance = 1 / (template @ template)
        return variance * template @ self.whitening @ self.w, np.sqrt(variance)

    def log_posterior(self, b: np.ndarray, dz: np.ndarray | float = 0) -> np.ndarray:
        """−χ²/2, where χ² includes the prior on δz (V20 Eq. 14); −∞ outside the priors."""
        setup = self.model.setup
        chi2 = np.square(self.residuals(b, dz)).sum(axis=-1)
        if setup.dz_width:
            chi2 = chi2 + np.square(dz / setup.dz_width)
        low, high = setup.prior
        inside = (b >= low) & (b <= high) & (np.abs(dz) <= DZ_REACH * setup.dz_width)
        return np.where(inside, -chi2 / 2, -np.inf)
