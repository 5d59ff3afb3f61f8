"""Samples of constant comoving density above a luminosity (V20 Sect. 3.1).

Tables here have the columns `mag`, `mag_err` and `ref_mag` that `Model.estimate` takes, and once
they have passed through `find_candidates` its results too. Other columns are carried along.
"""

from dataclasses import dataclass

import numpy as np
from astropy.table import Table
from scipy.optimize import least_squares

from wtheta.distances import comoving_volume
from wtheta.errors import InputError
from wtheta.redsequence.afterburner import COVERAGE_WIDTH, INPUTS, Afterburner, require_spectra
from wtheta.redsequence.colours import Photometry, as_floats
from wtheta.redsequence.luminosity import luminosity_ratio
from wtheta.redsequence.model import Model
from wtheta.redsequence.splines import basis, differences, slices

CHI2_LIMIT = 20.0
"""χ²_max never exceeds this: worse fits are not red-sequence galaxies."""

CHI2_SLACK, LUMINOSITY_SLACK, Z_SLACK = 1.5, 0.8, 0.02
"""Candidates reach this far beyond the cuts, since a sample's afterburner moves them."""

DENSITY_TOLERANCE = 0.1
MIN_CALIBRATORS = 5
ROUNDS = 3


@dataclass(frozen=True)
class Definition:
    """L / L_pivot > `l_min`, at `density` galaxies per (Mpc/h)³, over `z_range`."""

    name: str
    l_min: float
    density: float
    z_range: tuple[float, float]

    def expected(self, edges: np.ndarray, area: float) -> np.ndarray:
        """The number of galaxies wanted in each slice of redshift, on `area` deg²."""
        return self.density * area * np.diff(comoving_volume(edges))


def find_candidates(model: Model, catalogue: Table, *, l_min: float) -> Table:
    """The rows that a sample above `l_min` could take, with their estimates.

    Each row is judged alone, so a survey can go through tile by tile. Those too faint even at
    the model's highest redshift are dropped before any fitting.
    """
    least = LUMINOSITY_SLACK * l_min
    bright = luminosity_ratio(as_floats(catalogue["ref_mag"]), model.m_pivot.max()) > least
    rows = np.flatnonzero(bright)
    photometry = _photometry(catalogue)[rows]
    fit = model.estimate(photometry.mag, photometry.mag_err, photometry.ref_mag)
    keep = (fit["chi2"] < CHI2_SLACK * CHI2_LIMIT) & (fit["l_ratio"] > least) & ~fit["at_edge"]
    candidates = catalogue[rows[keep]]
    candidates.update(fit[keep]["z_red", "sigma_z", "chi2", "l_ratio"])
    return candidates


@dataclass(frozen=True, eq=False)
class Cut:
    """A calibrated selection: the sample's own afterburner, and χ²_max on the grid `z`."""

    model: Model
    definition: Definition
    afterburner: Afterburner
    z: np.ndarray
    chi2_max: np.ndarray

    def select(self, candidates: Table) -> Table:
        """The members among candidates, with their estimates recalibrated for this sample."""
        fit = _recalibrated(self.model, self.afterburner, candidates)
        keep = self.passes(fit) & within(fit["z_red"], self.definition.z_range)
        members = candidates[keep]
        members.update(fit[keep])
        return members

    def passes(self, fit: Table) -> np.ndarray:
        """Whether recalibrated estimates pass the cuts on χ² and luminosity."""
        red = fit["chi2"] < np.interp(fit["z_red"], self.z, self.chi2_max)
        return np.asarray(red & (fit["l_ratio"] > self.definition.l_min))


def calibrate(
    model: Model, candidates: Table, spectra: Table, definition: Definition, *, area: float
) -> Cut:
    """Fit χ²_max(z) to the candidates on `area` deg², in turn with an afterburner for the sample.

    `spectra` are candidates with a column `z_spec`. Remove stars from both tables first, so that
    the density is that of the final sample.
    """
    (low, high), (first, last) = definition.z_range, model.z_range
    if not first <= low < high <= last:
        raise InputError(
            f"The {definition.name} sample spans {low:g} < z < {high:g}, but the model only "
            f"{first:.3f} < z < {last:.3f}. Narrow the sample, or train on a wider range."
        )
    if not area > 0:
        raise InputError(f"The area must be a positive number of deg², not {area}.")
    z, z_spec = as_floats(spectra["z_red"]), as_floats(spectra["z_spec"])
    grid = slices(low, high, 0.005)

    def cut_with(afterburner: Afterburner) -> Cut:
        fit = _recalibrated(model, afterburner, candidates)
        fit = fit[fit["l_ratio"] > definition.l_min]
        chi2_max = fit_chi2_max(fit["z_red"], fit["chi2"], definition, grid, area=area)
        return Cut(model, definition, afterburner, grid, chi2_max)

    cut = cut_with(Afterburner.neutral(grid))
    for _ in range(ROUNDS):
        used = cut.passes(_recalibrated(model, cut.afterburner, spectra)) & (z_spec > 0)
        used &= within(z, (low - Z_SLACK, high + Z_SLACK))
        what = f"spectra in the {definition.name} sample"
        require_spectra(z[used], (low, high), least=MIN_CALIBRATORS, what=what)
        cut = cut_with(Afterburner.fit(spectra[used], z_spec[used], grid))
    _require_density(cut.select(candidates), definition, area)
    return cut


def fit_chi2_max(
    z: np.ndarray, chi2: np.ndarray, definition: Definition, grid: np.ndarray, *, area: float
) -> np.ndarray:
    """The spline χ²_max, on `grid`, that leaves the wanted number in each thin slice."""
    edges = slices(*definition.z_range, 0.01)
    levels = np.linspace(np.log(1e-3), np.log(CHI2_LIMIT), 100)
    ln_chi2 = np.log(np.maximum(chi2, 1e-9))
    below = np.histogram2d(z, ln_chi2, [edges, np.append(-99, levels)])[0].cumsum(axis=1)
    wanted = definition.expected(edges, area)
    design = basis((edges[1:] + edges[:-1]) / 2, grid, COVERAGE_WIDTH)
    bending = differences(design.shape[1], 2) / 0.5

    def misfit(coefficients: np.ndarray) -> np.ndarray:
        kept = [
            np.interp(at, levels, n) for at, n in zip(design @ coefficients, below, strict=True)
        ]
        return np.append((kept - wanted) / np.sqrt(wanted), bending @ coefficients)

    start = np.median([np.interp(n, row, levels) for n, row in zip(wanted, below, strict=True)])
    fit = least_squares(misfit, np.full(design.shape[1], min(start, levels[-1] - 0.5)))
    return np.exp(np.minimum(basis(grid, grid, COVERAGE_WIDTH) @ fit.x, levels[-1]))


def comoving_density(z_red: np.ndarray, z_range: tuple[float, float], *, area: float) -> Table:
    """`z_min, z_max, count, density, density_err` in slices of 0.05, in (h/Mpc)³ on `area` deg²."""
    count, edges = np.histogram(z_red, slices(*z_range, COVERAGE_WIDTH))
    volume = area * np.diff(comoving_volume(edges))
    return Table(
        [edges[:-1], edges[1:], count, count / volume, np.sqrt(count) / volume],
        names=("z_min", "z_max", "count", "density", "density_err"),
    )


def within(z: np.ndarray, z_range: tuple[float, float]) -> np.ndarray:
    """Whether each redshift is in a range, which includes its lower end."""
    return np.asarray((z >= z_range[0]) & (z < z_range[1]))


def _require_density(members: Table, definition: Definition, area: float) -> None:
    """Refuse a sample that falls short of its density by more than the tolerance and its noise."""
    found = comoving_density(members["z_red"], definition.z_range, area=area)
    reach = (found["density"] + 2 * found["density_err"]) / definition.density
    if reach.min() < 1 - DENSITY_TOLERANCE:
        worst = found[reach.argmin()]
        raise InputError(
            f"The {definition.name} sample cannot reach a density of {definition.density:.2g} "
            f"h³/Mpc³: at {worst['z_min']:.2f} < z < {worst['z_max']:.2f} the red galaxies with "
            f"L > {definition.l_min:g} L_pivot give {worst['density']:.2g}. Lower the density or "
            f"l_min, narrow the redshift range, or check the area ({area:g} deg²)."
        )


def _photometry(table: Table) -> Photometry:
    return Photometry.of(table["mag"], table["mag_err"], table["ref_mag"])


def _recalibrated(model: Model, afterburner: Afterburner, candidates: Table) -> Table:
    """The estimates after a further afterburner, with χ² and L at the new redshift."""
    z, sigma_z = afterburner(*(as_floats(candidates[name]) for name in INPUTS))
    chi2, l_ratio = model.evaluate(z, _photometry(candidates))
    return Table({"z_red": z, "sigma_z": sigma_z, "chi2": chi2, "l_ratio": l_ratio}, copy=False)
