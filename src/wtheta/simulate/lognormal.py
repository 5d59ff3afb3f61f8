"""Lognormal density fields on a footprint, and galaxies drawn from them.

The model is FLASK's (Xavier et al. 2016) with unit shift: 1 + δ = exp(G − σ²/2), where the
Gaussian field G has the correlation function ln(1 + w).
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy
from ducc0.sht import synthesis
from numba import njit

from wtheta.sky.maps import Footprint, Selection, SkyMap
from wtheta.sky.pixels import pixel_area, random_points, rings_of
from wtheta.sky.sample import Sample
from wtheta.theory import ELL, at_every_ell

RESOLVED = 4
"""Beyond this many pixels, a mock has the w(θ) of its spectrum to within 2%."""
SMALLEST_SCALE = 30_000
"""The multipole beyond which power is left out of w, so that it is finite at zero angle."""
OVERLAP = 0.12
"""The share of a draw that two mocks may both see, each in another part of the footprint."""


class Fields:
    """Draws fields at the pixels of a map, transforming only the HEALPix rings that it touches."""

    def __init__(self, grid: SkyMap):
        self.grid, self.lmax = grid, 2 * grid.nside
        self.rings, self.places = rings_of(grid.nside, grid.pixels)

    @cached_property
    def turns(self) -> list[np.ndarray]:
        """The places of the map as it is turned about the pole, as far as those hardly overlap.

        Each takes its own part of one draw of the rings, which so serves several mocks.
        """
        starts, lengths = (self.rings[key].astype(np.int64) for key in ("ringstart", "nphi"))
        ring = np.searchsorted(starts, self.places, side="right") - 1
        start, length, taken = starts[ring], lengths[ring], np.zeros(lengths.sum(), bool)
        taken[self.places] = True
        turned = [start + (self.places - start + k * length // 4) % length for k in range(4)]
        quarter, half = (taken[places].mean() < OVERLAP for places in turned[1:3])
        return turned[:: 4 if not half else 1 if quarter else 2]

    def gaussian(self, spectra: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Correlated Gaussian fields, from spectra of shape (fields, fields, lmax + 1)."""
        return self._rings(_square_root(spectra), rng).take(self.places, axis=1)

    def lognormal(self, spectra: np.ndarray, rng: np.random.Generator) -> list[SkyMap]:
        """Maps of 1 + δ, from galaxy spectra (bias included) of shape (fields, fields, `ELL`)."""
        return next(self.lognormals(spectra, rng, 1))

    def lognormals(
        self, spectra: np.ndarray, rng: np.random.Generator, count: int
    ) -> Iterator[list[SkyMap]]:
        """The same, several times."""
        root = _square_root(at_every_ell(_gaussianised(spectra), self.lmax))
        modes = (2 * np.arange(self.lmax + 1) + 1) / (4 * np.pi)
        means = ((root**2).sum(axis=1) @ modes / 2).astype(np.float32)[:, None]
        turns = self.turns if count > 1 else [self.places]
        for k in range(count):
            if not k % len(turns):
                rings = self._rings(root, rng)
            fields = np.exp(rings.take(turns[k % len(turns)], axis=1) - means)
            yield [SkyMap(self.grid.nside, self.grid.pixels, field) for field in fields]

    def _rings(self, root: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        count = (self.lmax + 1) * (self.lmax + 2)
        alm = rng.standard_normal((len(root), count), np.float32).view(np.complex64)
        alm[:, : self.lmax + 1] = alm[:, : self.lmax + 1].real * np.sqrt(2)
        _mix(alm.view(np.float32), (root * 0.5**0.5).astype(np.float32).repeat(2, axis=-1))
        return synthesis(alm=alm[:, None], lmax=self.lmax, spin=0, **self.rings)[:, 0]


def poisson_points(
    footprint: Footprint, density: SkyMap, mean: float, rng: np.random.Generator
) -> np.ndarray:
    """Sorted points in a footprint, with `mean × density` of them per arcmin²."""
    counts = rng.poisson(mean * pixel_area(density.nside) * density.values)
    points = np.sort(random_points(np.repeat(density.pixels, counts), density.nside, rng))
    return points[rng.random(len(points)) < footprint.at(points)]


def masked(galaxies: Sample, footprint: Footprint, rng: np.random.Generator) -> Sample:
    """A mock thinned by the footprint's fractions, unless its density already follows them."""
    fraction, everywhere = footprint.at(galaxies.points), footprint.values.astype(float)
    halfway = (everywhere.mean() + np.average(everywhere, weights=everywhere)) / 2
    if fraction.mean() > halfway:
        return galaxies
    return galaxies[rng.random(len(fraction)) < fraction]


@dataclass(frozen=True, eq=False)
class Parent:
    """An over-dense catalogue, from which true and contaminated ones are thinned.

    They share their random draws, so the two differ only by the galaxies that the selection
    adds or removes, and their difference has little noise.
    """

    sample: Sample
    draws: np.ndarray
    """Uniform between 0 and the parent's density over the target's."""

    EXCESS = 2

    @classmethod
    def of(cls, sample: Sample, excess: float, rng: np.random.Generator) -> Parent:
        return cls(sample, rng.uniform(0, excess, len(sample)))

    @classmethod
    def drawn(
        cls, footprint: Footprint, density: SkyMap, mean: float, rng: np.random.Generator
    ) -> Parent:
        """The parent of catalogues with `mean` galaxies per arcmin²."""
        points = poisson_points(footprint, density, cls.EXCESS * mean, rng)
        return cls.of(Sample.from_points(points), cls.EXCESS, rng)

    def thinned(self, selection: Selection | None = None) -> Sample:
        """The galaxies that survive a selection 1 + m δ_OR (J21 Eq. 5.3)."""
        chance = 1 if selection is None else selection.at(self.sample.points)
        return self.sample[self.draws < chance]


def mock_survey(
    footprint: Footprint,
    nside: int,
    spectra: np.ndarray,
    samples: Mapping[str, tuple[float, Selection | None]],
    rng: np.random.Generator,
) -> dict[str, Sample]:
    """One realisation of some samples, each given as its density per arcmin² and its selection."""
    fields = Fields(footprint.resampled(nside)).lognormal(spectra, rng)
    return {
        name: Parent.drawn(footprint, field, density, rng).thinned(selection)
        for field, (name, (density, selection)) in zip(fields, samples.items(), strict=True)
    }


def amplified(selection: Selection, factor: float) -> Selection:
    """1 + m δ_OR, within the range that thinning a `Parent` can reach."""
    values = np.clip(1 + factor * (selection.values - 1), 0, Parent.EXCESS)
    return Selection(selection.nside, selection.pixels, values)


def imprint(
    selections: Mapping[str, Selection], samples: Iterable[str], factor: float
) -> dict[str, Selection]:
    """Each sample's selection, `amplified`. One that has none of its own takes the first."""
    first = next(iter(selections.values()))
    return {name: amplified(selections.get(name, first), factor) for name in samples}


@njit(cache=True, nogil=True, fastmath=True)
def _mix(alm: np.ndarray, root: np.ndarray) -> None:
    """Multiply the fields' a_ℓm, as pairs of real numbers, by a matrix at each ℓ. In place."""
    fields, _, width = root.shape
    mixed, start = np.zeros((fields, width), np.float32), 0
    for first in range(0, width, 2):
        for i in range(fields):
            for j in range(fields):
                total, factor, part = mixed[i], root[i, j, first:], alm[j, start:]
                for k in range(width - first):
                    total[k] += factor[k] * part[k]
        for i in range(fields):
            total, part = mixed[i], alm[i, start:]
            for k in range(width - first):
                part[k], total[k] = total[k], 0
        start += width - first


def _gaussianised(spectra: np.ndarray) -> np.ndarray:
    """The spectra whose correlation functions are ln(1 + w), by FFTLog.

    Only ln(1 + w) − w is transformed. It matters at small angles alone, where the sky is flat.
    """
    ell, step = np.geomspace(1e-3, 1e8, 4096), np.log(1e11) / 4095
    inside = (ell > ELL[0]) & (ell < ELL[-1])
    power = np.zeros((*spectra.shape[:-1], len(ell)))
    power[..., inside] = scipy.interpolate.CubicSpline(np.log(ELL + 0.5), spectra * ELL, -1)(
        np.log(ell[inside])
    )
    theta = 1 / ell[::-1]
    w = scipy.fft.fht(power * np.exp(-((ell / SMALLEST_SCALE) ** 2)) / (2 * np.pi), step, 0) / theta
    excess = theta * (np.log1p(w.clip(min=-0.9)) - w)
    change = scipy.interpolate.CubicSpline(
        np.log(ell), 2 * np.pi * scipy.fft.ifht(excess, step, 0) / ell, -1
    )
    return spectra + change(np.log(ELL + 0.5))


def _square_root(spectra: np.ndarray) -> np.ndarray:
    """The symmetric root at each ℓ. Negative eigenvalues are set to zero, as FLASK can do."""
    values, vectors = np.linalg.eigh(np.moveaxis(spectra, -1, 0))
    return np.einsum("lik,lk,ljk->ijl", vectors, np.sqrt(values.clip(min=0)), vectors)
