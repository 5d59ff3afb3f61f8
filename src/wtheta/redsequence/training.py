"""From galaxies with spectra to a model."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from wtheta.errors import InputError
from wtheta.redsequence.afterburner import COVERAGE_WIDTH, Afterburner, require_spectra
from wtheta.redsequence.colours import Photometry, as_floats
from wtheta.redsequence.fitting import fit_template
from wtheta.redsequence.luminosity import SDSS_R_PIVOT, luminosity_ratio, pivot_curve
from wtheta.redsequence.mixtures import SLICE_WIDTH, chi2_cut, find_seeds
from wtheta.redsequence.model import Model
from wtheta.redsequence.splines import slices

GRID_STEP = 0.005
MIN_SPECTRA = 20
MIN_SEEDS = 5
"""The fewest spectra, and red ones among them, in each 0.05 of redshift."""

MAX_PER_SLICE = 500
"""More spectra than this in a slice add time but no accuracy to the template."""

BRIGHT_END = 8.0
"""In L*: under a Schechter function, far fewer than 1% of galaxies are more luminous."""

AFTERBURNER_SHARE = 0.7
"""The afterburner is fitted to this best-fitting share of the red sequence."""


def train(
    mag: ArrayLike,
    mag_err: ArrayLike,
    ref_mag: ArrayLike,
    z_spec: ArrayLike,
    *,
    z_range: tuple[float, float] | None = None,
    alpha: float = -1.0,
    m_pivot: tuple[ArrayLike, ArrayLike] = SDSS_R_PIVOT,
) -> Model:
    """Learn the red sequence from red and blue galaxies with spectra (V20 Sect. 3.1).

    `mag` and `mag_err` have shape (N, bands), from blue to red; `ref_mag` is a total magnitude in
    the band of the (z, magnitude) table `m_pivot`. `z_range` defaults to the part of that table
    that the spectra cover. `alpha` is the faint-end slope of the luminosity prior. Rows that are
    unusable or outside the range are ignored.
    """
    photometry, z = Photometry.of(mag, mag_err, ref_mag), as_floats(z_spec)
    if z.shape != photometry.ref_mag.shape:
        raise InputError(f"z_spec must have shape {photometry.ref_mag.shape}, not {z.shape}.")
    pivot = pivot_curve(m_pivot)
    first, last = as_floats(m_pivot[0])[[0, -1]]
    usable = photometry.usable & (z > 0) & np.isfinite(z)
    photometry, z = photometry[usable], z[usable]
    low, high = covered_range(z[(z >= first) & (z <= last)]) if z_range is None else z_range
    if not (first <= low and low + SLICE_WIDTH <= high <= last):
        raise InputError(
            f"z_range ({low:g}, {high:g}) must be at least {SLICE_WIDTH} wide and lie within the "
            f"m_pivot table, {first:g} to {last:g}. Change it, or give a longer table."
        )
    require_spectra(z, (low, high), least=MIN_SPECTRA // 2, what="usable spectra")
    grid = slices(low, high, GRID_STEP)

    rows = _thinned(z, photometry.ref_mag, slices(low, high, SLICE_WIDTH))
    seeds = find_seeds(photometry[rows], z[rows], (low, high))
    red = rows[seeds]
    require_spectra(z[red], (low, high), least=MIN_SEEDS, what="spectra of red galaxies")
    luminosity = luminosity_ratio(photometry.ref_mag[red], pivot(np.log(z[red])))
    model = Model(
        template=fit_template(photometry[rows], z[rows], seeds, grid),
        afterburner=Afterburner.neutral(grid),
        m_pivot=pivot(np.log(grid)),
        alpha=alpha,
        # With a pivot that is too faint for these magnitudes, e^(−x) would overrule the colours.
        knee=max(1.0, float(np.percentile(luminosity, 99)) / BRIGHT_END),
    )
    return replace(model, afterburner=_fit_afterburner(model, photometry, z))


def covered_range(z: np.ndarray) -> tuple[float, float]:
    """The range of redshifts without its sparse tails. Gaps inside it are left to be reported."""
    z = np.sort(z)
    starts = np.flatnonzero(z[MIN_SPECTRA - 1 :] - z[: 1 - MIN_SPECTRA] < 0.8 * COVERAGE_WIDTH)
    runs = np.split(starts, np.flatnonzero(np.diff(starts) > MIN_SPECTRA) + 1)
    runs = [run for run in runs if len(run) > 0.02 * len(z)]
    if not runs:
        raise InputError(
            f"Too few usable spectra: of {len(z)} within the m_pivot table, no {MIN_SPECTRA} are "
            "close together in redshift. Add spectra, and check magnitudes and errors."
        )
    return float(z[runs[0][0]]), float(z[runs[-1][-1] + MIN_SPECTRA - 1])


def _thinned(z: np.ndarray, ref_mag: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The rows within `edges`, with crowded slices thinned evenly in order of magnitude."""
    rows = np.flatnonzero((z >= edges[0]) & (z <= edges[-1]))
    rows = rows[np.lexsort((z[rows], ref_mag[rows]))]
    label = np.digitize(z[rows], edges[1:-1])
    groups = [rows[label == index] for index in np.unique(label)]
    return np.concatenate(
        [g[np.linspace(0, len(g) - 1, min(len(g), MAX_PER_SLICE)).astype(int)] for g in groups]
    )


def _fit_afterburner(model: Model, photometry: Photometry, z_spec: np.ndarray) -> Afterburner:
    """Calibrate on galaxies that look red at their estimated redshift, as a sample's do."""
    raw = model.estimate(photometry.mag, photometry.mag_err, photometry.ref_mag)
    red = (raw["chi2"] < chi2_cut(photometry.dof, AFTERBURNER_SHARE)) & ~raw["at_edge"]
    if red.sum() < MIN_SEEDS:
        raise InputError(
            "The spectra show no red sequence whose colours give a redshift. Check that the "
            "bands run from blue to red and that the rows of z_spec match those of mag."
        )
    return Afterburner.fit(raw[red], z_spec[red], model.template.z)
