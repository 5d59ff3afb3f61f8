"""Redshift distributions."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
import scipy
from scipy.sparse import coo_array
from scipy.special import ndtr

from wtheta.errors import InputError

STEP = 0.002
MAX_ERROR, MAX_WITHOUT_ERROR = 0.5, 0.05
"""Up to that share of galaxies may lack a redshift error, and take the median."""


@dataclass(frozen=True, eq=False)
class Redshifts:
    """A redshift distribution n(z), in any normalisation."""

    z: np.ndarray
    n: np.ndarray
    shift_error: float = field(default=0, kw_only=True)
    """The uncertainty of its mean, where that is known."""
    unknown_errors: bool = field(default=False, kw_only=True)
    """Whether it is a catalogue's histogram, which may be far narrower than the truth."""

    @classmethod
    def from_values(cls, z: np.ndarray, weights: np.ndarray | None = None) -> Self:
        """The histogram of redshifts, in steps of 0.01. Values outside (0, 6) are left out."""
        usable = _usable(z)
        edges = np.arange(0, z[usable].max() + 0.025, 0.01)
        n = np.histogram(z[usable], edges, weights=None if weights is None else weights[usable])[0]
        return cls(np.r_[0, edges[1:] - 0.005], np.r_[0, n / n.sum() / 0.01])

    @classmethod
    def from_gaussians(cls, z: np.ndarray, errors: np.ndarray, weights: np.ndarray) -> Self:
        """Of galaxies whose true redshifts scatter about their estimates. It is cut at z = 0."""
        usable = _usable(z)
        bad = ~((errors >= 0) & (errors < MAX_ERROR * (1 + z)))[usable]
        if bad.mean() > MAX_WITHOUT_ERROR:
            raise InputError(
                f"{bad.mean():.0%} of the redshift errors are missing, negative or over "
                f"{MAX_ERROR}(1 + z). Check `redshift_error`, or cut those rows."
            )
        errors = np.where(bad, np.median(errors[usable][~bad]), errors[usable])
        # Galaxies that are alike to a quarter of a step, and to 3% in their errors, count as one.
        keys = np.floor(z[usable] / STEP * 4), np.round(np.log(errors.clip(min=1e-6)) * 30)
        lowest = [key.min() for key in keys]
        places = tuple((key - low).astype(int) for key, low in zip(keys, lowest, strict=True))
        table = coo_array((weights[usable], places)).tocsr().tocoo()
        z, errors = (table.row + lowest[0] + 0.5) * STEP / 4, np.exp((table.col + lowest[1]) / 30)
        edges, shares = np.arange(0, (z + 5 * errors).max() + 2 * STEP, STEP), table.data
        n = np.diff([shares @ ndtr((edge - z) / errors) for edge in edges]).clip(min=0)
        return cls(np.r_[0, edges[1:] - STEP / 2], np.r_[0, n / n.sum() / STEP])

    @classmethod
    def from_histogram(cls, centres: np.ndarray, n: np.ndarray) -> Self:
        """Constant within each bin, whose edges lie halfway between the centres."""
        padded = np.r_[2 * centres[0] - centres[1], centres, 2 * centres[-1] - centres[-2]]
        edges = ((padded[1:] + padded[:-1]) / 2).clip(min=0)
        return cls(np.c_[edges[:-1] + 1e-6 * np.diff(edges), edges[1:]].ravel(), np.repeat(n, 2))

    @property
    def support(self) -> tuple[float, float]:
        """The range outside which it is under a thousandth of its peak."""
        z = np.linspace(self.z[0], self.z[-1], 2000)
        inside = z[np.interp(z, self.z, self.n) > 1e-3 * self.n.max()]
        return inside[0], inside[-1]

    @property
    def total(self) -> float:
        return float(np.trapezoid(self.n, self.z))

    @property
    def mean(self) -> float:
        return float(np.trapezoid(self.z * self.n, self.z)) / self.total

    def between(self, low: float, high: float) -> Self:
        """The part of the distribution in a range."""
        z = np.linspace(low, high, 101)
        return type(self)(z, np.interp(z, self.z, self.n, left=0, right=0))

    def blurred(self, scatter: float) -> Self:
        """The true distribution, if these redshifts have Gaussian errors of `scatter` × (1 + z)."""
        edges = np.linspace(self.z[0], self.z[-1], 401)
        z = (edges[1:] + edges[:-1]) / 2
        return self.from_gaussians(z, scatter * (1 + z), self.shares(edges))

    def shares(self, edges: np.ndarray) -> np.ndarray:
        """The share of the galaxies between each two edges."""
        z = np.union1d(self.z, edges[(edges > self.z[0]) & (edges < self.z[-1])])
        below = scipy.integrate.cumulative_trapezoid(np.interp(z, self.z, self.n), z, initial=0)
        return np.diff(np.interp(edges, z, below)) / self.total

    def draw(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Random redshifts."""
        cumulative = np.cumsum(np.r_[0, np.diff(self.z) * (self.n[1:] + self.n[:-1])])
        return np.interp(rng.uniform(0, cumulative[-1], count), cumulative, self.z)


def _usable(z: np.ndarray) -> np.ndarray:
    usable = (z > 0) & (z < 6)
    if not usable.any():
        raise InputError("No redshift lies between 0 and 6. Check the redshift column.")
    return usable


def bright_redshifts() -> Redshifts:
    """An n(z) like KiDS-Bright's, with mean 0.22 and width 0.10."""
    z = np.linspace(0, 0.65, 131)
    return Redshifts(z, z**2 * np.exp(-((z / 0.188) ** 1.88)))
