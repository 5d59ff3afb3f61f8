"""Blinding by a change of covariance alone (V20 Sect. 5.3.2).

Nothing here returns, stores or prints a shift or an unblinded bias, and no message holds a number
that depends on one.
"""

import hmac
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from wtheta.errors import InputError
from wtheta.inference.likelihood import Likelihood

Scheme = Literal["shift", "v20"]

SMALLEST, LARGEST = 0.5, 2
"""The range of |k|, the shift of b² in units of its error."""
DRAWS = 64
MIN_CHI2 = 1e-4
"""Below this, the residual is too short to carry a shift without ruining the covariance."""

V20_STEP = 0.02
V20_FIDUCIAL = {"dense": 1.8, "luminous": 2.1}
V20_TOLERANCE = 0.25
"""The largest |Bᵢᵢ − 1| that is accepted, which bounds the change of the error bar."""


@dataclass(frozen=True)
class Key:
    """The secret behind every shift. Printing it shows nothing."""

    secret: bytes = field(repr=False)

    def digest(self, message: str) -> bytes:
        return hmac.digest(self.secret, message.encode(), "sha256")

    @property
    def fingerprint(self) -> str:
        """A public name for the key, from which neither it nor a shift can be found."""
        return self.digest("fingerprint").hex()[:16]


def _draw(key: Key, name: str, attempt: int = 0) -> float:
    """A sample's k. It depends on no setting, so reruns cannot be averaged to remove it."""
    u = int.from_bytes(key.digest(f"shift/{attempt}/{name}")[:8]) / 2**63 - 1
    return float(np.copysign(SMALLEST + (LARGEST - SMALLEST) * abs(u), u))


def _transformed(likelihood: Likelihood, matrix: np.ndarray) -> Likelihood:
    """C⁻¹ → LᵀMᵀML (V20 Eq. 16)."""
    root = np.linalg.inv(matrix @ likelihood.whitening)
    return replace(likelihood, covariance=root @ root.T)


def shifted(likelihood: Likelihood, k: np.ndarray | float) -> Likelihood:
    """Move each b² by k times its error, and keep the errors, the least χ² and det C.

    S = I + m rᵀ/|r|², where m is the change of the whitened model, and r is the part of the
    whitened residual that no parameter can change. So S leaves every slope of the model alone.
    """
    peak = likelihood.peak
    r = likelihood.residuals(likelihood.parameters(peak.values))
    biases = peak.slopes[:, peak.is_bias]
    fixed = peak.slopes if len(r) >= len(peak.values) + 2 else biases
    r -= fixed @ np.linalg.lstsq(fixed, r)[0]
    if r @ r < MIN_CHI2:
        raise InputError(
            f"The model fits `{likelihood.model.label}` exactly, so no change of covariance "
            "can blind it. Fit more bins; data without noise can only be fitted unblinded."
        )
    change = biases @ (k * peak.amplitudes[1])
    return _transformed(likelihood, np.eye(len(r)) + np.outer(change, r) / (r @ r))


def _secretly_shifted(likelihood: Likelihood, key: Key) -> Likelihood:
    """Move each b² by its drawn multiple of its error.

    A shift that would leave the prior is drawn again rather than negated: two runs with shifts of
    k and −k would have the answer as their mean.
    """
    model, (best, error) = likelihood.model, likelihood.peak.amplitudes
    draws = np.array([[_draw(key, name, k) for name in model.names] for k in range(DRAWS)])
    (low, high), moved = model.priors**2, best + draws * error
    first = ((moved > low) & (moved < high)).argmax(axis=0)  # the first of all, if none is inside
    return shifted(likelihood, draws[first, np.arange(len(first))])


def _rescaled(likelihood: Likelihood, key: Key) -> Likelihood:
    """V20 Eqs. 16 and 17, with the paper's step in b and a secret direction."""
    model = likelihood.model
    fiducial, step = np.zeros((2, *model.widths.shape))
    fiducial[:, 0] = [V20_FIDUCIAL.get(s.family, np.clip(2, *s.prior)) for s in model.setups]
    step[:, 0] = [np.copysign(V20_STEP, _draw(key, f"v20/{name}")) for name in model.names]
    diagonal = likelihood.residuals(fiducial) / likelihood.residuals(fiducial + step)
    if not (np.abs(diagonal - 1) <= V20_TOLERANCE).all():
        raise InputError(
            f"V20's blinding would distort the error bar of `{model.label}`: its matrix B is more "
            f"than {V20_TOLERANCE} from the identity (see V20 Appendix A). Use the scheme `shift`."
        )
    return _transformed(likelihood, np.diag(diagonal))


@dataclass(frozen=True)
class Blinding:
    key: Key
    scheme: Scheme = "shift"

    def __call__(self, likelihood: Likelihood) -> Likelihood:
        """The same data and model, with the blinded covariance in place of the true one."""
        schemes = {"shift": _secretly_shifted, "v20": _rescaled}
        return schemes[self.scheme](likelihood, self.key)
