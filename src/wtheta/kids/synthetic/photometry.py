"""What KiDS would measure for synthetic objects."""

import numpy as np
from astropy.table import Table
from scipy.special import expit

from wtheta.kids.presets import BANDS
from wtheta.magnitudes import FAILURE, MAG_PER_LN_FLUX, NON_DETECTION, to_flux, to_mag

FAILURE_RATE = 2e-4
"""The chance that the measurement of a band fails."""

CALIBRATION_SCATTER = 0.01
"""In magnitudes. As in real catalogues, the quoted errors leave this out."""

AUTO_DEPTH_LOSS = 0.7
"""MAG_AUTO's larger aperture makes it this much shallower than GAaP's r."""


def observe(true: Table, limits: np.ndarray, rng: np.random.Generator) -> Table:
    """The KiDS columns for `true` objects, given their 1σ limits of shape (N, 9) or (9,).

    A flux below 1σ is a non-detection: magnitude 99, with the limit as its error. A failure has
    −99 for both, and a flag. MAG_AUTO is calibrated and free of extinction.
    """
    count, table = len(true), Table()
    limits = np.broadcast_to(limits, (count, len(BANDS)))
    for band, exact, limit in zip(BANDS, np.asarray(true["mag"]).T, limits.T, strict=True):
        mag, error = _measure(exact, limit, rng)
        failed = rng.random(count) < FAILURE_RATE
        table[f"MAG_GAAP_{band}"] = np.where(failed, FAILURE, mag)
        table[f"MAGERR_GAAP_{band}"] = np.where(failed, FAILURE, error)
        table[f"FLAG_GAAP_{band}"] = failed.astype(np.int16)
    r_total, r_limit = np.asarray(true["r_total"]), limits[:, BANDS.index("r")]
    table["MAG_AUTO"], table["MAGERR_AUTO"] = _measure(r_total, r_limit - AUTO_DEPTH_LOSS, rng)

    # Shapes tell stars from galaxies only well above the limit, and both flags see the same image.
    margin, luck = r_limit - r_total, rng.random(count)
    pointlike = np.where(true["is_star"], 0.995 * expit((margin - 3.6) / 0.4), 0.002)
    table["SG_FLAG"] = (luck >= pointlike).astype(np.int16)
    table["SG2DPHOT"] = (luck < pointlike * expit((margin - 4.2) / 0.3)).astype(np.int16)
    table["IMAFLAGS_ISO"] = (rng.random(count) < 0.003).astype(np.int16)
    return table


def _measure(
    mag: np.ndarray, limit: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """A magnitude and its quoted error, from a flux with Gaussian sky noise."""
    signal = to_flux(mag - limit + rng.normal(0, CALIBRATION_SCATTER, len(mag)))
    signal += rng.standard_normal(len(mag))
    detected, signal = signal > 1, np.maximum(signal, 1)
    return (
        np.where(detected, limit + to_mag(signal), NON_DETECTION).astype(np.float32),
        np.where(detected, MAG_PER_LN_FLUX / signal, limit).astype(np.float32),
    )
