"""A correction's error as a linear function of what can be measured.

On mocks, the true w(θ) less the corrected one is regressed on the amplitude and tilt of the
corrected w, which say how much real clustering there was to absorb, and on the size of the
systematic that was removed, which says how much of it was left behind. A faithful method's error is
too small for those slopes to be measured, so it is just the mean over mocks like the data.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wtheta.clustering.bins import Bins
from wtheta.clustering.estimator import Measurement


@dataclass(frozen=True, eq=False)
class Calibration:
    """One correlation's w(θ) in each calibration mock, as arrays of shape (mocks, bins)."""

    bins: Bins
    true: np.ndarray
    """Measured with the selection that was imprinted."""
    raw: np.ndarray
    """Measured with the selection that the method found."""
    uniform: np.ndarray
    scatter: np.ndarray
    """How much each mock scatters, relative to one that is just like the data."""
    resolved: np.ndarray
    """The bins in which the mocks resolve the clustering."""
    adaptive: bool = False
    """Whether the method absorbs more clustering when there is more to remove."""
    faithful: bool = False
    """Whether every mock has the data's own selection."""
    shape: bool = True
    """Whether the shape of w is allowed for, or only its amplitude."""

    def shift(self, raw: np.ndarray, uniform: np.ndarray) -> np.ndarray:
        """What must be added to a corrected w(θ). Leading axes are kept."""
        return self._features(raw, uniform) @ self._fit[0]

    def covariance(self, raw: np.ndarray, uniform: np.ndarray) -> np.ndarray:
        """The uncertainty of that shift, from the finite number of mocks."""
        return self._fit[1] * self.leverage(raw, uniform)

    def leverage(self, raw: np.ndarray, uniform: np.ndarray) -> float:
        """The shift's variance in units of one mock's. Above 1, the mocks are extrapolated."""
        return float(np.sum((self._features(raw, uniform) @ self._fit[2]) ** 2))

    def calibrated(self, raw: Measurement, uniform: Measurement) -> Measurement:
        """Shifting each jackknife resampling too gives the errors the same response as w."""
        return Measurement(
            self.bins,
            raw.w + self.shift(raw.w, uniform.w),
            raw.resamplings + self.shift(raw.resamplings, uniform.resamplings),
            self.covariance(raw.w, uniform.w) + raw.added_covariance,
            raw.share,
        )

    @cached_property
    def _bands(self) -> np.ndarray:
        """Weights of shape (bins, bands) for the amplitude of w and its tilt in ln θ.

        A third band explains no more of the mocks' scatter, and doubles the fit's noise.
        """
        x = np.log(self.bins.centres)
        bands = np.array([np.ones(len(x)), x - x[self.resolved].mean()]) * self.resolved
        return bands[: 2 if self.shape else 1].T

    def _features(self, raw: np.ndarray, uniform: np.ndarray) -> np.ndarray:
        removed = np.nanmean((uniform - raw)[..., self.resolved], axis=-1, keepdims=True)
        if self.faithful:
            return np.ones_like(removed)
        features = [np.ones_like(removed), np.nan_to_num(raw) @ self._bands, removed]
        if self.adaptive:
            # Its freedom grows quickly with the systematic at first, and then levels off.
            typical = np.abs((self.true - self.raw)[:, self.resolved].mean(axis=1)).mean()
            freedom = np.arcsinh(removed / typical)
            features += [freedom, freedom * raw[..., self.resolved].mean(axis=-1, keepdims=True)]
        return np.concatenate(features, axis=-1)

    @cached_property
    def _fit(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The coefficients, the covariance of one mock about the fit, and the pseudo-inverse."""
        x = self._features(self.raw, self.uniform) / self.scatter[:, None]
        y = (self.true - self.raw) / self.scatter[:, None]
        inverse = np.linalg.pinv(x)
        residuals = y - x @ (inverse @ y)
        return inverse @ y, residuals.T @ residuals / (len(x) - x.shape[1]), inverse
