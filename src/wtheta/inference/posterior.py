"""Two routes to the posterior of (b, δz): a grid, and emcee."""

from dataclasses import dataclass

import numpy as np

from wtheta.errors import InputError
from wtheta.inference.likelihood import Likelihood

B_CELLS, DZ_POINTS = 300, 41
NEGLIGIBLE = 18
"""A fall in log posterior, that of 6σ, beyond which the grid need not look."""

WALKERS = 64
ROUND = 1000
"""Steps between checks of convergence."""
LENGTH, BURN_IN, STABILITY = 50, 5, 0.1
"""A chain is LENGTH autocorrelation times long, and that time has changed by under STABILITY."""


@dataclass(frozen=True, eq=False)
class Posterior:
    """Weighted points: the cells of a grid, or the steps of a chain."""

    b: np.ndarray
    dz: np.ndarray
    weights: np.ndarray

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
    """The posterior on a grid, which narrows its range in b until the peak is well resolved."""
    setup = likelihood.model.setup
    (low, high), dz = setup.prior, setup.shifts(DZ_POINTS)
    while True:
        edges = np.linspace(low, high, B_CELLS + 1)
        b = (edges[1:] + edges[:-1])[:, None] / 2
        log_p = likelihood.log_posterior(b, dz)
        first, last = np.flatnonzero(log_p.max(axis=1) >= log_p.max() - NEGLIGIBLE)[[0, -1]]
        if last - first > B_CELLS / 2:
            return Posterior(
                *map(np.ravel, np.broadcast_arrays(b, dz, np.exp(log_p - log_p.max())))
            )
        low, high = edges[max(first - 1, 0)], edges[min(last + 2, B_CELLS)]


def sample(likelihood: Likelihood, rng: np.random.Generator, max_steps: int = 20_000) -> Chain:
    """Run emcee until it has converged (V20 Sect. 5.3.4), or refuse."""
    import emcee

    start = _starting_points(likelihood, rng)
    sampler = emcee.EnsembleSampler(
        *start.shape, lambda points: likelihood.log_posterior(*points.T), vectorize=True
    )
    legacy = np.random.RandomState(rng.integers(2**32))  # the only kind that emcee takes
    state, tau = emcee.State(start, random_state=legacy.get_state()), np.inf
    while sampler.iteration < max_steps:
        state = sampler.run_mcmc(state, min(ROUND, max_steps - sampler.iteration))
        previous, tau = tau, float(sampler.get_autocorr_time(tol=0).max())
        if sampler.iteration > LENGTH * tau and abs(tau - previous) < STABILITY * tau:
            thin = max(1, int(tau / 2))
            b, *dz = sampler.get_chain(discard=int(BURN_IN * tau), thin=thin, flat=True).T
            return Chain(b, dz[0] if dz else 0 * b, np.ones_like(b), sampler.iteration, tau)
    raise InputError(
        f"The chain of `{likelihood.model.setup.name}` has not converged in {max_steps} steps: its "
        f"autocorrelation time is {tau:.0f}. Allow more steps, or narrow the priors."
    )


def _starting_points(likelihood: Likelihood, rng: np.random.Generator) -> np.ndarray:
    """Walkers spread over the grid's range in b, and drawn from the prior in δz if it is free."""
    b, width = integrate(likelihood).b, likelihood.model.setup.dz_width
    columns = [rng.uniform(b.min(), b.max(), WALKERS)]
    if width:
        columns.append(rng.normal(0, width, WALKERS))
    return np.transpose(columns)
