"""CAMB's own number-count spectra, as w(θ). Run this file to remake the table that tests read.

It takes CAMB's accuracy boost, and then any other path. The table has a boost of 1, which is
non-Limber up to ℓ = 400. A boost of 1.5, to ℓ = 900, moves w by under 0.4% except near its zeros.
"""

import sys
from functools import cache
from pathlib import Path

import numpy as np
from astropy.table import Table
from scipy.special import legendre_p_all

TABLE = Path(__file__).with_suffix(".ecsv")
COSMOLOGY = {"omega_m": 0.3, "omega_b": 0.048, "h": 0.68, "n_s": 0.965, "a_s": 2.1e-9}
SAMPLES = {  # mean and width of a Gaussian n(z), bias, and slope of the counts
    "narrow": (0.52, 0.02, 1.8, 0.4),
    "wide": (0.7, 0.12, 1.5, 0.8),
    "near": (0.3, 0.04, 1.3, 0.2),
}
EDGES = np.geomspace(10, 250, 15)
LMAX = 4000


def spectra(boost):
    import camb
    from camb.sources import GaussianSourceWindow

    c = COSMOLOGY
    pars = camb.set_params(
        H0=100 * c["h"],
        ombh2=c["omega_b"] * c["h"] ** 2,
        omch2=(c["omega_m"] - c["omega_b"]) * c["h"] ** 2,
        mnu=0,
        As=c["a_s"],
        ns=c["n_s"],
        halofit_version="takahashi",
    )
    pars.set_for_lmax(LMAX, lens_potential_accuracy=1)
    pars.Want_CMB = False
    pars.NonLinear = camb.model.NonLinear_both
    pars.Accuracy.AccuracyBoost = boost
    pars.Accuracy.lSampleBoost = 3
    terms = pars.SourceTerms
    terms.counts_density = terms.counts_redshift = terms.counts_lensing = True
    for name in ("velocity", "radial", "timedelay", "ISW", "potential", "evolve"):
        setattr(terms, f"counts_{name}", False)
    terms.limber_windows, terms.limber_phi_lmin = True, int(400 * boost**2)
    pars.SourceWindows = [
        GaussianSourceWindow(redshift=z, sigma=sigma, bias=b, dlog10Ndm=s, source_type="counts")
        for z, sigma, b, s in SAMPLES.values()
    ]
    return camb.get_results(pars).get_source_cls_dict(lmax=LMAX, raw_cl=True)


@cache
def kernels():
    """What turns C_ℓ into w in each bin, by quadrature. It fades out before `LMAX`."""
    ell, (nodes, weights) = np.arange(LMAX + 1), np.polynomial.legendre.leggauss(60)
    x = np.cos(np.radians(EDGES / 60))
    points = (x[1:] + x[:-1])[:, None] / 2 + np.diff(x)[:, None] / 2 * nodes
    kernel = legendre_p_all(LMAX, points)[0] @ weights / 2
    return ((2 * ell + 1) / (4 * np.pi) * np.exp(-((ell / 2200) ** 4)) * (ell > 1))[
        :, None
    ] * kernel


if __name__ == "__main__":
    import camb

    boost, names = float(sys.argv[1]), list(SAMPLES)
    found = spectra(boost)
    columns = {
        f"{a}-{b}": found[f"W{i}xW{j}"] @ kernels()
        for i, a in enumerate(names, 1)
        for j, b in enumerate(names, 1)
        if i <= j
    }
    meta = {"camb": camb.__version__, "boost": boost}
    Table(columns, meta=meta).write(sys.argv[2] if sys.argv[2:] else TABLE, overwrite=True)
