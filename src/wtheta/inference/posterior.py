"""Two routes to the posterior: a grid for one sample, and emcee for any number."""

from dataclasses import dataclass

import numpy as np

from wtheta.errors import InputError
from wtheta.inference.likelihood import Likelihood
from wtheta.inference.setup import REACH

B_CELLS, OTHER_POINTS = 300, 21
NEGLIGIBLE = 18
"""A fall in log posterior, that of 6σ, beyond which the grid need not look."""

WALKERS = 64
"""Or four for each free parameter, if that is more."""
ROUND = 1000
"""Steps between checks of convergence."""
LENGTH, BURN_IN, STABILITY = 50, 5, 0.1
"""A chain is LENGTH autocorrelation times long, and that time has changed by under STABILITY."""


@dataclass(frozen=True, eq=False)
class Posterior:
    """Weighted points: the cells of a grid, or the steps of a chain."""

    points: np.ndarray
    """By (point, sample, `PARAMETERS`)."""
    weights: np.ndarray

    @property
    def b(self) -> np.ndarray:
        """Of the first sample."""
        return self.points[:, 0, 0]

    def quantiles(self, values: np.ndarray, levels: np.ndarray) -> np.ndarray:
        """Quantiles of a quantity given at each point, interpolated between points."""
        distinct, index = np.unique(values, return_inverse=True)
        mass = np.bincount(index, self.weights) / self.weights.sum()
        return np.interp(levels, mass.cumsum() - mass / 2, distinct)


@dataclass(frozen=True, eq=False)
class Chain(Posterior):
    """Samples after burn-in and thinning."""

    steps: int
    """The length of each walker's run."""
    tau: float
    """The longest integrated autocorrelation time, in steps."""


def integrate(likelihood: Likelihood) -> Posterior:
    """One sample's posterior on a grid, which narrows in b until the peak is well resolved."""
    (setup,) = likelihood.model.setups
    (low, high), others = setup.prior, setup.grid(np.linspace(-REACH, REACH, OTHER_POINTS))
    while True:
        edges = np.linspace(low, high, B_CELLS + 1)
        b = (edges[1:] + edges[:-1])[:, None] / 2
        points = np.stack(np.broadcast_arrays(b, *others), axis=-1)[..., None, :]
        log_p = likelihood.log_posterior(points)
        first, last = np.flatnonzero(log_p.max(axis=1) >= log_p.max() - NEGLIGIBLE)[[0, -1]]
        if last - first > B_CELLS / 2:
            return Posterior(points.reshape(-1, 1, 3), np.exp(log_p - log_p.max()).ravel())
        low, high = edges[max(first - 1, 0)], edges[min(last + 2, B_CELLS)]


def sample(likelihood: Likelihood, rng: np.random.Generator, max_steps: int = 20_000) -> Chain:
    """Run emcee until it has converged (V20 Sect. 5.3.4), or refuse."""
    import emcee

    free = likelihood.model.widths > 0

    def whole(values: np.ndarray) -> np.ndarray:
        points = np.zeros((len(values), *free.shape))
        points[:, free] = values
        return points

    start = _starting_points(likelihood, rng)[:, free]
    sampler = emcee.EnsembleSampler(
        *start.shape,
        lambda values: likelihood.log_posterior(whole(values)),
        # Differential evolution mixes several times faster in many dimensions.
        moves=emcee.moves.DEMove() if len(free) > 1 else None,
        vectorize=True,
    )
    legacy = np.random.RandomState(rng.integers(2**32))  # the only kind that emcee takes
    state, tau = emcee.State(start, random_state=legacy.get_state()), np.inf
    while sampler.iteration < max_steps:
        state = sampler.run_mcmc(state, min(ROUND, max_steps - sampler.iteration))
        previous, tau = tau, float(sampler.get_autocorr_time(tol=0).max())
        if sampler.iteration > LENGTH * tau and abs(tau - previous) < STABILITY * tau:
            thin = max(1, int(tau / 2))
            kept = sampler.get_chain(discard=int(BURN_IN * tau), thin=thin, flat=True)
            return Chain(whole(kept), np.ones(len(kept)), sampler.iteration, tau)
    raise InputError(
        f"The chain of `{likelihood.model.label}` has not converged in {max_steps} steps: its "
        f"autocorrelation time is {tau:.0f}. Allow more steps, or narrow the priors."
    )


def _starting_points(likelihood: Likelihood, rng: np.random.Generator) -> np.ndarray:
    """Walkers about the peak. Any that fall outside a prior on b start just inside its end."""
    peak, (low, high) = likelihood.peak, likelihood.model.priors
    count = max(WALKERS, 4 * len(peak.values))
    values = rng.multivariate_normal(peak.values, peak.covariance, count, method="eigh")
    values[:, ~peak.is_bias] = REACH * np.tanh(values[:, ~peak.is_bias] / REACH)
    points = likelihood.parameters(values)
    margin = 0.01 * (high - low) * rng.random(points.shape[:2])
    points[..., 0] = points[..., 0].clip(low + margin, high - margin)
    return points
