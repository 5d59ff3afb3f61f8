"""The model of a data vector, tabulated as a polynomial in its samples' parameters.

It is exact in the biases, with terms in b², b and 1, and fitted in the shifts and stretches.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement, product

import numpy as np

from wtheta import theory
from wtheta.clustering.bins import Bins
from wtheta.errors import InputError
from wtheta.inference.data import Entries
from wtheta.inference.number_counts import Physics, projector
from wtheta.inference.setup import Setup as Setup
from wtheta.inference.setup import minimum_angle, true_redshifts
from wtheta.sky.counts import Pixelisation
from wtheta.sky.maps import Footprint
from wtheta.theory import Cosmology

DEGREE = 4
NODES = 4 * np.polynomial.chebyshev.chebpts1(DEGREE + 1)
"""In widths of the prior: where the model is computed."""
ONE = -1
"""In `Model.factors`, the place of the constant."""


@dataclass(frozen=True, eq=False)
class Model:
    """The expected measurement. Parameters are arrays that end in (sample, `PARAMETERS`)."""

    setups: Sequence[Setup]
    entries: Entries
    """All that were measured, before the cuts."""
    cuts: np.ndarray
    """Each sample's scale cut, in arcmin."""
    kept: np.ndarray
    factors: np.ndarray
    """For each term, the places among the flattened parameters of those that it multiplies."""
    coefficients: np.ndarray
    """By (term, entry), less the integral constraint."""
    constraints: np.ndarray
    """Each sample's integral constraint, for b = 1."""
    physics: Physics

    @property
    def names(self) -> list[str]:
        return [setup.name for setup in self.setups]

    @property
    def label(self) -> str:
        return ", ".join(self.names)

    @cached_property
    def widths(self) -> np.ndarray:
        """Of every parameter's prior. A fixed one has 0."""
        return np.array([setup.widths for setup in self.setups])

    @cached_property
    def priors(self) -> np.ndarray:
        """The lowest b of each sample, and the highest."""
        return np.transpose([setup.prior for setup in self.setups])

    def at(self, parameters: np.ndarray) -> np.ndarray:
        """w in the entries that are `kept`, as a last axis (V20 Eq. 8)."""
        flat = parameters.reshape(-1, self.widths.size).T
        values = np.vstack([flat, np.ones(flat.shape[1])])
        w = values[self.factors].prod(axis=1).T @ self._coefficients
        return w.reshape(*parameters.shape[:-2], -1)

    def __call__(self, b: np.ndarray | float, dz: np.ndarray | float = 0) -> np.ndarray:
        """The same with one b and δz for all samples. Those two broadcast."""
        return self.at(self.alike(b, dz))

    def alike(self, b: np.ndarray | float, dz: np.ndarray | float = 0) -> np.ndarray:
        own = np.stack(np.broadcast_arrays(b, dz, 0.0), axis=-1)
        return np.repeat(own[..., None, :], len(self.setups), axis=-2)

    @cached_property
    def _coefficients(self) -> np.ndarray:
        return self.coefficients[:, self.kept]


def build_model(
    setup: Setup,
    bins: Bins,
    footprint: Footprint,
    cosmology: Cosmology,
    physics: Physics = "full",
) -> Model:
    """For one sample's autocorrelation."""
    entries = Entries.of([(setup.name, setup.name)], bins)
    return joint_model([setup], entries, cosmology, physics, {setup.name: footprint}, {})


def joint_model(
    setups: Sequence[Setup],
    entries: Entries,
    cosmology: Cosmology,
    physics: Physics,
    windows: Mapping[str, Footprint],
    pixels: Mapping[str, Pixelisation],
) -> Model:
    """Smoothed like any maps of counts, and less the integral constraint of any `windows`.

    Calls in one process share a single run of CAMB for each cosmology.
    """
    names, sky = [setup.name for setup in setups], projector(cosmology)
    cuts = {s.name: minimum_angle(s.min_scale, s.redshifts.mean, cosmology) for s in setups}
    kept = entries.theta > [max(cuts[a], cuts[b]) for a, b in entries.pairs]
    kernels = {}
    for s in setups:
        if (kept & entries.correlations[s.name, s.name]).sum() < 2:
            raise InputError(
                f"Fewer than two bins of `{s.name}` lie above its scale cut of {cuts[s.name]:.1f}′ "
                f"({s.min_scale:g} Mpc/h). Measure to wider angles, or lower the cut."
            )
        versions = [true_redshifts(s.redshifts, *point) for point in s.grid(NODES).T]
        kernels[s.name] = sky.kernels(versions, s.magnification)

    terms: dict[tuple[int, ...], np.ndarray] = {}
    constraints = dict.fromkeys(names, 0.0)
    for (a, b), own in entries.correlations.items():
        spectra = sky.spectra(kernels[a], kernels[b], physics)
        for name in filter(pixels.__contains__, (a, b)):
            spectra *= np.sqrt(pixels[name].window(theory.ELL).clip(min=0))
        w = spectra @ theory.bin_kernels(entries.angles[own][:, [0, 2]])
        if a in windows and b in windows:
            constraint = spectra @ theory.constraint_kernel(windows[a], windows[b])
            w -= constraint[..., None]
            if a == b:
                constraints[a] = constraint[:, len(w[0]) // 2, :, len(w[0]) // 2].sum()
        for factors, values in _terms(w, setups, names.index(a), names.index(b)):
            terms.setdefault(tuple(sorted(factors)), np.zeros(len(own)))[own] += values
    return Model(
        setups,
        entries,
        np.array(list(cuts.values())),
        kept,
        np.array(list(terms)),
        np.array(list(terms.values())),
        np.array(list(constraints.values())),
        physics,
    )


def _terms(
    w: np.ndarray, setups: Sequence[Setup], i: int, j: int
) -> Iterator[tuple[tuple[int, ...], np.ndarray]]:
    """The factors and coefficients that give one correlation, from w as `spectra` lays it out."""
    first, second = np.indices(w.shape[1:4:2]).reshape(2, -1)
    if i == j:
        first = second = np.arange(w.shape[1])
    values = {ONE: np.ones(len(first))}
    for k, version in ((i, first), (j, second)):
        own = enumerate(setups[k].grid(NODES), start=3 * k + 1)
        values |= {place: nodes[version] for place, nodes in own if nodes.any()}
    monomials = list(combinations_with_replacement(values, DEGREE))
    design = np.array([np.prod([values[k] for k in monomial], axis=0) for monomial in monomials])
    scale = np.linalg.norm(design, axis=1, keepdims=True)
    fit = np.linalg.pinv((design / scale).T) / scale
    for p, q in product(range(2), repeat=2):
        biases = (ONE, 3 * i)[p], (ONE, 3 * j)[q]
        for monomial, row in zip(monomials, fit @ w[p, first, q, second], strict=True):
            if row.any():
                yield (*biases, *monomial), row
