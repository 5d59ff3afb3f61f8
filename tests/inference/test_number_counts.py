import camb_counts
import numpy as np
import pytest
from astropy.table import Table
from fitted import gaussian
from scipy.special import spherical_jn

from wtheta import theory
from wtheta.config.analysis import as_cosmology
from wtheta.errors import InputError
from wtheta.inference.number_counts import projector
from wtheta.sky.redshifts import Redshifts
from wtheta.theory import ELL, MICE

CAMB = Table.read(camb_counts.TABLE)


def camb_like(pair, physics="full"):
    sky = projector(as_cosmology(camb_counts.COSMOLOGY))
    samples = [camb_counts.SAMPLES[name] for name in pair]
    kernels = (sky.kernels([gaussian(z, width)], slope) for z, width, _, slope in samples)
    powers = ([1, sample[2]] for sample in samples)
    spectrum = np.einsum("p,q,pql", *powers, sky.spectra(*kernels, physics)[:, 0, :, 0])
    return theory.at_every_ell(spectrum, theory.LMAX)[: camb_counts.LMAX + 1]


@pytest.mark.parametrize("pair", CAMB.colnames)
def test_the_full_model_is_cambs(pair):
    """Within 1%, or 0.1σ of cosmic variance alone on 5,000 deg²."""
    (a, b), ell = pair.split("-"), np.arange(camb_counts.LMAX + 1)
    variance = camb_like((a, a)) * camb_like((b, b)) + camb_like((a, b)) ** 2
    sigma = np.sqrt(variance / (2 * ell + 1) * 41_253 / 5000 @ camb_counts.kernels() ** 2)
    error = np.abs(camb_like((a, b)) @ camb_counts.kernels() - CAMB[pair])
    assert (error < np.maximum(0.01 * np.abs(CAMB[pair]), 0.1 * sigma)).all()


def test_limber_alone_is_not_cambs():
    ratio = (
        camb_like(("narrow", "narrow"), "limber") @ camb_counts.kernels() / CAMB["narrow-narrow"]
    )
    assert ratio[-1] < 0.5


def test_limber_is_ccls():
    nz, sky = [gaussian(0.3, 0.05), gaussian(0.42, 0.04)], projector(MICE)
    kernels, edges = [sky.kernels([own], 1) for own in nz], np.geomspace(3, 100, 8)
    for i, j in ((0, 0), (0, 1), (1, 1)):
        ours = sky.spectra(kernels[i], kernels[j], "limber").sum(axis=(0, 1, 2, 3))
        w = theory.binned_w(np.array([ours, theory.matter_spectra(MICE, nz)[i, j]]), edges)
        np.testing.assert_allclose(*w, rtol=0.005)


@pytest.mark.parametrize("ell", [1, 5, 30])
def test_sharp_edges_match_plain_quadrature(ell):
    """A spectroscopic bin, whose edges add to the distortions. P(k) is at its middle."""
    ccl, sky = theory.ccl_cosmology(MICE), projector(MICE)
    z, k = np.linspace(0.45, 0.6, 1201), np.linspace(1e-5, 0.4, 4000)
    z = (z[1:] + z[:-1]) / 2
    a, middle = 1 / (1 + z), 1 / 1.525
    x = np.outer(k, ccl.comoving_radial_distance(a))
    j, slope = spherical_jn(ell, x), spherical_jn(ell, x, derivative=True)
    curvature = (ell * (ell + 1) / x**2 - 1) * j - 2 * slope / x
    transfer = np.mean((2 * j - ccl.growth_rate(a) * curvature) * ccl.growth_factor(a), axis=1)
    power = ccl.nonlin_matter_power(k, middle) / ccl.growth_factor(middle) ** 2
    kernels = sky.kernels([Redshifts(np.array([0.45, 0.6]), np.ones(2))], 0.4)
    ours = np.einsum("p,q,pql", [1, 2], [1, 2], sky.spectra(kernels, kernels, "full")[:, 0, :, 0])
    expected = 2 / np.pi * np.trapezoid(k**2 * power * transfer**2, k)
    assert ours[ell == ELL] == pytest.approx(expected, rel=0.01)


def test_the_cosmology_takes_neutrinos_dark_energy_and_a_s():
    given = {"omega_m": 0.276, "omega_b": 0.0531, "h": 0.7506, "n_s": 0.9939, "a_s": 2.818e-9}
    des = theory.ccl_cosmology(as_cosmology(given | {"m_nu": 0.515}))
    assert (des["Omega_m"], des.sigma8()) == pytest.approx((0.276, 0.823), rel=0.003)
    distances = [
        theory.ccl_cosmology(as_cosmology({"w0": w0})).comoving_radial_distance(0.5)
        for w0 in (-1, -0.8)
    ]
    assert distances[1] / distances[0] == pytest.approx(0.96, abs=0.01)
    with pytest.raises(InputError, match="either `sigma8` or `a_s`"):
        as_cosmology(given | {"sigma8": 0.8})


def test_galaxies_down_to_no_redshift_leave_small_angles_to_limber():
    sky, z = projector(MICE), np.linspace(0, 0.6, 100)
    kernels = sky.kernels([Redshifts(z, np.exp(-(((z - 0.2) / 0.12) ** 2)))], 0.4)
    spectra = [
        sky.spectra(kernels, kernels, own).sum(axis=(0, 1, 2, 3)) for own in ("full", "limber")
    ]
    np.testing.assert_allclose(
        *theory.binned_w(np.array(spectra), np.array([5, 10, 30])), rtol=0.02
    )
