"""Real SDSS and BOSS galaxies. Run with `-s` to see the figures that the manual quotes."""

import os
from pathlib import Path

import numpy as np
import pytest
from astropy.io import fits
from scipy.interpolate import CubicSpline
from sklearn.ensemble import HistGradientBoostingRegressor

from wtheta.redsequence import train
from wtheta.redsequence.colours import Photometry
from wtheta.redsequence.distributions import scatter
from wtheta.redsequence.mixtures import find_seeds
from wtheta.redsequence.splines import nmad
from wtheta.redsequence.template import Template


@pytest.fixture
def data():
    if "WTHETA_TEST_DATA" not in os.environ:
        pytest.skip("WTHETA_TEST_DATA does not name a folder of real data")
    return Path(os.environ["WTHETA_TEST_DATA"])


def test_boss_redshifts_rival_gradient_boosting(data):
    rows = np.loadtxt(data / "boss/boss_dr10.csv", delimiter=",", skiprows=1)
    mag, mag_err, z = rows[:, 0:10:2], rows[:, 1:10:2], rows[:, 10]
    seen = np.random.default_rng(0).random(len(z)) < 0.5
    model = train(mag[seen], mag_err[seen], mag[seen, 2], z[seen])
    fit = model.estimate(mag, mag_err, mag[:, 2])
    judged = ~seen & (fit["chi2"] < np.median(fit["chi2"][~seen]))
    features = np.column_stack([np.diff(mag), mag[:, 2]])
    boosting = HistGradientBoostingRegressor(random_state=0).fit(features[seen], z[seen])
    fit, z = fit[judged], z[judged]
    ours, theirs = scatter(fit["z_red"], z), scatter(boosting.predict(features[judged]), z)
    bias, pulls = np.median(fit["z_red"] - z), np.asarray((fit["z_red"] - z) / fit["sigma_z"])
    print(f"\nBOSS: scatter {ours:.4f}, boosting {theirs:.4f}, bias {bias:.4f}")
    print(f"scaled residuals: NMAD {nmad(pulls):.2f}, standard deviation {pulls.std():.2f}")
    assert ours < 1.15 * theirs
    assert abs(bias) <= 0.003
    assert nmad(pulls) == pytest.approx(1, abs=0.15)


def test_sdss_seeds_are_the_red_galaxies(data):
    rows = np.loadtxt(data / "sdss/main_sample.txt")
    z, mag, mag_err = rows[:, 0], rows[:, 1:6], rows[:, 10:15]
    seeds = find_seeds(Photometry.of(mag, mag_err, mag[:, 2]), z, (0.02, 0.26))
    u_r = mag[:, 0] - mag[:, 2]
    purity, completeness = np.mean(u_r[seeds] > 2.22), seeds[u_r > 2.6].mean()
    print(f"\nSDSS: {purity:.3f} of seeds are red, {completeness:.3f} of the reddest are seeds")
    assert purity > 0.97
    assert completeness > 0.85


def redmapper_template(pars, z):
    """redMaPPer's natural splines; its SIGMA has widths on the diagonal, correlations above."""

    def spline(nodes, values):
        return CubicSpline(pars[nodes], pars[values], axis=-1, bc_type="natural")(z)

    sigma = spline("COVMAT_Z", "SIGMA").T
    width = np.maximum(np.einsum("zaa->za", sigma), 0.01)
    correlation = np.where(np.eye(4), 1, np.clip(sigma, -0.99, 0.99))
    return Template(
        z=z,
        m_ref=spline("REFMAG_Z", "REFMAG"),
        intercept=np.array([spline(f"Z0{j}", f"C0{j}") for j in range(4)]),
        slope=np.array([spline(f"ZS0{j}", f"SLOPE0{j}") for j in range(4)]),
        intrinsic=(correlation * width[:, :, None] * width[:, None, :]).T,
        error_scale=np.ones(5),
    )


def test_chi2_reproduces_redmapper(data):
    pars, header = fits.getdata(data / "redmapper/test_dr8_pars.fit", header=True)
    galaxies = fits.getdata(data / "redmapper/testgals_chisq_mode0.fit")
    template = redmapper_template(pars[0], np.linspace(0.05, 0.6, 111))
    z, ref_mag = galaxies["Z"].astype(float), galaxies["REFMAG"].astype(float)

    # SDSS gives asinh magnitudes, so redMaPPer bends its model to match. We unbend the data.
    shape = -np.pad(template.colours(z, ref_mag).T, ((0, 0), (1, 0))).cumsum(axis=1)
    expected = shape + (ref_mag - shape[:, 3])[:, None]
    softening = np.array([header[f"BVALUE{band}"] for band in range(1, 6)])
    ratio = 10 ** (-0.4 * expected) / (2 * softening)
    bend = -2.5 * np.log10(softening) - 2.5 / np.log(10) * np.arcsinh(ratio) - expected

    def difference(mag):
        chi2 = template.chi2(z, Photometry.of(mag, galaxies["MODEL_MAGERR"], ref_mag))
        return np.abs(chi2 / galaxies["CHISQ"] - 1)

    plain, unbent = difference(galaxies["MODEL_MAG"]), difference(galaxies["MODEL_MAG"] - bend)
    for name, values in (("as they are", plain), ("unbent", unbent)):
        print(f"\nredMaPPer, {name}: median {np.median(values):.2%}, worst {values.max():.2%}")
    assert np.median(unbent) < 0.002
    assert unbent.max() < 0.02
