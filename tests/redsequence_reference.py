"""A plain, slow red-sequence likelihood, and galaxies drawn from a known template."""

import numpy as np
from astropy.cosmology import Planck15
from scipy.integrate import cumulative_trapezoid
from scipy.interpolate import make_interp_spline

from wtheta.redsequence.luminosity import SDSS_R_PIVOT

TOY_SCATTER = 0.04


def toy_colours(z, ref_mag, bands):
    """Each colour rises over its own stretch of redshift."""
    rise = np.tanh((z[:, None] - np.linspace(0.2, 0.5, bands - 1)) / 0.2)
    return 1 + 0.6 * rise - 0.02 * (ref_mag[:, None] - 20)


def toy_galaxies(count, rng, *, bands=4, blue=0.3, overstated=1.0):
    """mag, mag_err, ref_mag, z and whether each galaxy is red."""
    z = rng.uniform(0.1, 0.6, count)
    ref_mag = np.interp(z, *SDSS_R_PIVOT) - 2.5 * np.log10(0.3 + rng.exponential(1, count))
    red = rng.random(count) >= blue
    colours = toy_colours(z, ref_mag, bands) + rng.normal(0, TOY_SCATTER, (count, bands - 1))
    colours -= ~red[:, None] * rng.normal(0.4, 0.12, colours.shape)
    error = rng.uniform(0.005, 0.08, (count, bands))
    mag = ref_mag[:, None] - np.pad(colours, ((0, 0), (1, 0))).cumsum(axis=1) + rng.normal(0, error)
    return mag, error * overstated, ref_mag, z, red


def gaussian(template, z, mag, mag_err, ref_mag):
    """χ² and ln det C of one galaxy at each z, with its missing bands left out of the algebra."""
    m_ref, intercept, slope, intrinsic = (
        make_interp_spline(template.z, table.T, k=1)(z)
        for table in (template.m_ref, template.intercept, template.slope, template.intrinsic)
    )
    kept = np.flatnonzero(np.abs(mag) < 99)
    index = np.arange(len(mag) - 1)
    joined = 1.0 * ((index >= kept[:-1, None]) & (index < kept[1:, None]))
    difference = -np.diff(np.eye(len(kept)), axis=0)
    noise = difference @ np.diag((mag_err * template.error_scale)[kept] ** 2) @ difference.T
    residual = difference @ mag[kept] - (intercept + slope * (ref_mag - m_ref)[:, None]) @ joined.T
    covariance = joined @ intrinsic @ joined.T + noise
    chi2 = np.einsum("za,zab,zb->z", residual, np.linalg.inv(covariance), residual)
    return chi2, np.linalg.slogdet(covariance)[1]


def estimate(model, mag, mag_err, ref_mag, *, step=2e-4):
    """z_red, sigma_z and chi2, one galaxy at a time on a fine grid. Upper limits are not used."""
    z = np.linspace(*model.z_range, round(np.ptp(model.z_range) / step))
    coarse = np.linspace(*model.z_range, 50)
    volume = make_interp_spline(coarse, Planck15.differential_comoving_volume(coarse).value)(z)
    rows = []
    for galaxy in zip(mag, mag_err, ref_mag, strict=True):
        chi2, ln_det = gaussian(model.template, z, *galaxy)
        l_ratio = 10 ** (-0.4 * (galaxy[2] - model.pivot(z)))
        x = l_ratio / model.knee
        ln_p = -(chi2 + ln_det) / 2 + (model.alpha + 1) * np.log(x) - x + np.log(volume)
        below = cumulative_trapezoid(np.exp(ln_p - ln_p.max()), z, initial=0)
        low, high = np.interp([0.16, 0.84], below / below[-1], z)
        peak = [ln_p.argmax()]
        z_red, sigma_z = model.afterburner(z[peak], (high - low) / 2, l_ratio[peak])
        z_red = np.clip(z_red, *model.z_range)
        rows.append([z_red[0], sigma_z[0], gaussian(model.template, z_red, *galaxy)[0][0]])
    return np.transpose(rows)
