"""Fits to DES Y1 redMaGiC (Elvin-Poole et al. 2018) and to BOSS CMASS, for tests and benchmarks."""

import numpy as np
import sacc
from astropy.table import Table

import wtheta as wt

DES_COSMOLOGY = {
    "omega_m": 0.276,
    "omega_b": 0.0531,
    "h": 0.7506,
    "n_s": 0.9939,
    "a_s": 2.818e-9,
    "m_nu": 0.00553 * 93.14,
}
DES_SHIFTS = (0.008, -0.005, 0.006, 0, 0)
BOSS_COSMOLOGY = {"omega_m": 0.31, "omega_b": 0.048, "h": 0.676, "n_s": 0.97, "sigma8": 0.8}


def write_des(data, path):
    """As another code would write it, with the library `sacc` alone."""
    folder, file, edges = data / "des_y1", sacc.Sacc(), np.geomspace(2.5, 250, 21)
    z, *curves = np.loadtxt(folder / "nz.txt").T
    for number, (nz, shift) in enumerate(zip(curves, DES_SHIFTS, strict=True), 1):
        file.add_tracer("NZ", f"lens{number}", z + shift, nz)
    for number, theta, w in Table.read(folder / "wtheta.csv"):
        low, high = edges[np.searchsorted(edges, theta) - 1 :][:2]
        pair = (f"lens{number}",) * 2
        file.add_data_point(
            "galaxy_density_xi", pair, w, theta=theta, theta_min=low, theta_max=high
        )
    file.add_covariance(np.loadtxt(folder / "cov.txt"))
    file.save_fits(str(path), overwrite=True)
    return path


def fit_des(path, **options):
    """The file holds only the angles that pass the paper's cuts."""
    return wt.fit_bias(path, blinding=None, min_scale=0, cosmology=DES_COSMOLOGY, **options)


def cmass(data, check_only=False):
    """With its two maps."""
    folder = data / "cmass"
    maps = {n: {"map": folder / f"{n}.fits.gz", "check_only": check_only} for n in ("stars", "ebv")}
    survey = wt.Survey(folder / "mask.fits.gz", tracers=maps, tracer_nside=256)
    return survey.sample(folder / "galaxies.fits", name="cmass", redshift="Z", redshift_error=0)
