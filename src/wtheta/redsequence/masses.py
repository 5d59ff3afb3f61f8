"""Absolute magnitudes and stellar masses from kcorrect's templates."""

import numpy as np
from astropy.table import Table
from numpy.typing import ArrayLike
from scipy.optimize import nnls

from wtheta.distances import distance_modulus
from wtheta.errors import InputError
from wtheta.magnitudes import MAG_PER_LN_FLUX, TEMPLATE_Z_MAX, galaxy_templates, to_flux, to_mag
from wtheta.redsequence.colours import Photometry, as_floats

ERROR_FLOOR = 0.03
"""In magnitudes: five templates cannot fit a galaxy better than this."""


def rest_frame(
    mag: ArrayLike,
    mag_err: ArrayLike,
    ref_mag: ArrayLike,
    z: ArrayLike,
    *,
    filters: tuple[str, ...],
    ref_band: int,
) -> Table:
    """`abs_mag` in the reference band and `log_mass`, log₁₀ of the present stellar mass in M☉.

    `filters` names the kcorrect curve of each column of `mag`. Aperture fluxes are scaled so that
    column `ref_band` equals the total `ref_mag`. Distances are Planck 2015's, with its h. Rows
    that are unusable, lack that band, or lie beyond the templates' redshifts hold NaN.
    """
    photometry, z = Photometry.of(mag, mag_err, ref_mag), as_floats(z)
    if photometry.mag.shape[1] != len(filters):
        raise InputError(f"Got {photometry.mag.shape[1]} bands but {len(filters)} filter names.")
    valid = photometry.usable & photometry.measured[:, ref_band] & (z > 0) & (z < TEMPLATE_Z_MAX)
    photometry, z = photometry[valid], z[valid]
    library = galaxy_templates(filters)

    relative = photometry.mag - photometry.mag[:, [ref_band]]
    flux = to_flux(np.where(photometry.measured, relative, 0))
    signal = (
        photometry.measured * MAG_PER_LN_FLUX / np.sqrt(photometry.variances() + ERROR_FLOOR**2)
    )
    design = library.Amatrix(z) * (signal / flux)[:, :, None]
    # kcorrect's own fit, without its costly interpolation for each galaxy in turn.
    formed = np.reshape([nnls(a, b)[0] for a, b in zip(design, signal, strict=True)], (-1, 5))
    formed *= to_flux(photometry.ref_mag - distance_modulus(z))[:, None]

    values = np.full((2, len(valid)), np.nan)
    values[0, valid] = to_mag(formed @ library.Amatrix(0)[ref_band])
    values[1, valid] = np.log10(formed @ library.templates.mremain)
    return Table(list(values), names=("abs_mag", "log_mass"))
