"""Lognormal density fields on a footprint, and galaxies drawn from them.

The model is FLASK's (Xavier et al. 2016) with unit shift: 1 + δ = exp(G − σ²/2), where the
Gaussian field G has the correlation function ln(1 + w).
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from ducc0.sht import synthesis
from scipy.fft import fht, ifht
from scipy.interpolate import CubicSpline

from wtheta.sky.maps import Footprint, Selection, SkyMap
from wtheta.sky.pixels import multipoles, pixel_area, random_points, rings_of
from wtheta.sky.sample import Sample
from wtheta.theory import ELL, at_every_ell

RESOLVED = 4
"""Beyond this many pixels, a mock has the w(θ) of its spectrum to within 2%."""
SMALLEST_SCALE = 30_000
"""The multipole beyond which power is left out of w, so that it is finite at zero angle."""


class Fields:
    """Draws fields at the pixels of a map, transforming only the HEALPix rings that it touches."""

    def __init__(self, grid: SkyMap):
        self.grid, self.lmax = grid, 2 * grid.nside
        self.rings, self.places = rings_of(grid.nside, grid.pixels)

    def gaussian(self, spectra: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Correlated Gaussian fields, from spectra of shape (fields, fields, lmax + 1)."""
        mixing, ell = _square_root(spectra).astype(np.float32), multipoles(self.lmax)
        noise = rng.standard_normal((len(spectra), 2 * len(ell)), np.float32).view(np.complex64)
        noise[:, : self.lmax + 1] = noise[:, : self.lmax + 1].real * np.sqrt(2)
        fields = np.empty((len(spectra), len(self.places)), np.float32)
        for field, row in zip(fields, mixing * np.float32(0.5**0.5), strict=True):
            alm = sum(factor.take(ell) * part for factor, part in zip(row, noise, strict=True))
            sky = synthesis(alm=np.atleast_2d(alm), lmax=self.lmax, spin=0, **self.rings)
            field[:] = sky[0, self.places]
        return fields

    def lognormal(self, spectra: np.ndarray, rng: np.random.Generator) -> list[SkyMap]:
        """Maps of 1 + δ, from galaxy spectra (bias included) of shape (fields, fields, `ELL`)."""
        return next(self.lognormals(spectra, rng, 1))

    def lognormals(
        self, spectra: np.ndarray, rng: np.random.Generator, count: int
    ) -> Iterator[list[SkyMap]]:
        """The same, several times."""
        gaussian = at_every_ell(_gaussianised(spectra), self.lmax)
        modes = (2 * np.arange(self.lmax + 1) + 1) / (4 * np.pi)
        variances = (_square_root(gaussian) ** 2).sum(axis=1) @ modes
        for _ in range(count):
            yield [
                SkyMap(self.grid.nside, self.grid.pixels, np.exp(field - np.float32(variance / 2)))
                for field, variance in zip(self.gaussian(gaussian, rng), variances, strict=True)
            ]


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
    def of(cls, sample: Sample, excess: float, rng: np.random.Generator) -> "Parent":
        return cls(sample, rng.uniform(0, excess, len(sample)))

    @classmethod
    def drawn(
        cls, footprint: Footprint, density: SkyMap, mean: float, rng: np.random.Generator
    ) -> "Parent":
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


def _gaussianised(spectra: np.ndarray) -> np.ndarray:
    """The spectra whose correlation functions are ln(1 + w), by FFTLog.

    Only ln(1 + w) − w is transformed. It matters at small angles alone, where the sky is flat.
    """
    ell, step = np.geomspace(1e-3, 1e8, 4096), np.log(1e11) / 4095
    inside = (ell > ELL[0]) & (ell < ELL[-1])
    power = np.zeros((*spectra.shape[:-1], len(ell)))
    power[..., inside] = CubicSpline(np.log(ELL + 0.5), spectra * ELL, -1)(np.log(ell[inside]))
    theta = 1 / ell[::-1]
    w = fht(power * np.exp(-((ell / SMALLEST_SCALE) ** 2)) / (2 * np.pi), step, 0) / theta
    excess = theta * (np.log1p(w.clip(min=-0.9)) - w)
    change = CubicSpline(np.log(ell), 2 * np.pi * ifht(excess, step, 0) / ell, -1)
    return spectra + change(np.log(ELL + 0.5))


def _square_root(spectra: np.ndarray) -> np.ndarray:
    """The symmetric root at each ℓ. Negative eigenvalues are set to zero, as FLASK can do."""
    values, vectors = np.linalg.eigh(np.moveaxis(spectra, -1, 0))
    return np.einsum("lik,lk,ljk->ijl", vectors, np.sqrt(values.clip(min=0)), vectors)
