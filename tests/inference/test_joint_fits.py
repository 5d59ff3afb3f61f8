"""Several samples at once, and data vectors from elsewhere."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import real_fits
import sacc
import twopoint
from astropy.table import Table
from fitted import BINS, KEY, footprint, gaussian
from scipy.stats import norm

import wtheta as wt
from wtheta import theory
from wtheta.checks.fits import check_fit
from wtheta.cli import main
from wtheta.inference.blinding import Blinding, Key, _draw
from wtheta.inference.data import Data, Entries
from wtheta.inference.fit import fit_bias, summarise
from wtheta.inference.likelihood import Likelihood
from wtheta.inference.model import Setup, joint_model
from wtheta.inference.number_counts import projector
from wtheta.io.data_vectors import read_data_vector
from wtheta.io.exchange import write_sacc
from wtheta.io.store import Provenance
from wtheta.io.two_point import write_two_point
from wtheta.sky.redshifts import Redshifts
from wtheta.theory import MICE

SHAPES = {"1": (0.4, 0.05), "2": (0.52, 0.06)}
NZ = {name: gaussian(*shape) for name, shape in SHAPES.items()}
ENTRIES = Entries.of([("1", "1"), ("2", "2"), ("1", "2")], BINS)
TRUTH = np.array([[1.5, 0.004, -0.03], [2, -0.012, 0.08]])
COSMOLOGY = [f"{key}={value}" for key, value in vars(MICE).items() if value]


@cache
def model():
    setups = [Setup(n, NZ[n], dz_width=0.008, stretch_width=0.05, magnification=0.9) for n in NZ]
    return joint_model(setups, ENTRIES, MICE, "full", dict.fromkeys(NZ, footprint()), {})


def drawn(rng):
    w = replace(model(), kept=np.ones(45, bool)).at(TRUTH)
    index, sigma = np.arange(15), 0.04 * np.tile(np.sqrt(w[15:30] * w[22]), 3)
    between = [[1, 0.1, 0.4], [0.1, 1, 0.4], [0.4, 0.4, 1]]
    covariance = np.kron(between, 0.7 ** np.abs(index - index[:, None])) * np.outer(sigma, sigma)
    return Data(ENTRIES, rng.multivariate_normal(w, covariance), covariance, redshifts=NZ)


def test_the_table_matches_a_direct_calculation():
    sky, expected = projector(MICE), []
    true = [
        gaussian(m - p[1], s * np.exp(p[2]))
        for (m, s), p in zip(SHAPES.values(), TRUTH, strict=True)
    ]
    for i, j in ((0, 0), (1, 1), (0, 1)):
        terms = sky.spectra(sky.kernels([true[i]], 0.9), sky.kernels([true[j]], 0.9), "full")
        spectrum = np.einsum("p,q,pql", [1, TRUTH[i, 0]], [1, TRUTH[j, 0]], terms[:, 0, :, 0])
        expected.append(theory.measured_w(spectrum, BINS.edges, footprint()))
    np.testing.assert_allclose(model().at(TRUTH), np.ravel(expected)[model().kept], rtol=2e-3)


def test_the_chain_has_the_peaks_place_and_width(rng):
    fit = fit_bias(model(), drawn(rng), blinding=None, seed=1)
    table, (best, error) = summarise([fit]), fit.likelihood.peak.amplitudes
    assert np.abs(table["b"] ** 2 - best).max() < 0.2 * error.min()
    np.testing.assert_allclose(2 * table["b"] * table["b_err"], error, rtol=0.1)
    assert (table["stretch_err"] < 0.05).all()


def test_a_fit_of_many_long_names_has_one_that_suits_a_file(rng):
    fit = fit_bias(model(), drawn(rng), blinding=None, seed=1)
    assert fit.name == "1+2"
    setups = [replace(setup, name=setup.name * 60) for setup in model().setups]
    likelihood = replace(fit.likelihood, model=replace(fit.model, setups=setups * 2))
    assert replace(fit, likelihood=likelihood).name == "1" * 60 + "+...+" + "2" * 60


def test_errors_cover_the_truth_and_blinding_moves_only_the_peak(rng):
    pulls = []
    for _ in range(60):
        true, key = Likelihood.of(model(), drawn(rng)), Key(rng.bytes(32))
        blinded = Blinding(key)(true)
        (before, error), (after, width) = true.peak.amplitudes, blinded.peak.amplitudes
        np.testing.assert_allclose((after - before) / error, [_draw(key, n) for n in NZ], atol=0.15)
        np.testing.assert_allclose(width, error, rtol=0.1)
        assert blinded.peak.chi2 == pytest.approx(true.peak.chi2, abs=0.5)
        pulls.append((before - TRUTH[:, 0] ** 2) / error)
    assert 0.5 < np.std(pulls, axis=0).max() < 1.2


@pytest.mark.parametrize("b", [0.6, 1.05, 1.5])
def test_no_check_depends_on_the_key(b, rng):
    data = drawn(rng).only([("1", "1")])
    one = joint_model([Setup("1", NZ["1"], (1, 3))], data.entries, MICE, "full", {}, {})
    data = replace(data, w=data.w * (b / 1.5) ** 2)
    keys = (KEY, *(Key(bytes([k]) * 32) for k in range(3)))
    fits = [fit_bias(one, data, blinding=Blinding(key), seed=1) for key in keys]
    (checks,) = {tuple(check_fit(fit)) for fit in fits}
    assert ("outside its prior" in checks[-1].text) == (b < 1)


def test_our_files_are_read_back(rng, tmp_path):
    data = drawn(rng)
    write_sacc(tmp_path / "w.sacc", data, {})
    write_two_point(tmp_path / "w.2pt.fits", data, Provenance(), {})
    for name in ("w.sacc", "w.2pt.fits"):
        found = read_data_vector(tmp_path / name)
        assert found.entries.pairs == ENTRIES.pairs
        np.testing.assert_allclose(found.entries.angles, ENTRIES.angles)
        np.testing.assert_allclose(np.c_[found.w, found.covariance], np.c_[data.w, data.covariance])
        assert found.redshifts["2"].mean == pytest.approx(0.52, abs=1e-4)


def test_w_is_found_among_other_functions_in_other_units(rng, tmp_path):
    """In a file that CosmoSIS's own library writes, with shear first and without edges."""
    data, z, kinds = drawn(rng), np.arange(0.0025, 1, 0.005), twopoint.Types
    curves = [norm.pdf(z, *shape) for shape in SHAPES.values()]
    kernels = [twopoint.NumberDensity("nz_lens", z - 0.0025, z, z + 0.0025, curves)]
    numbers = tuple(np.array(ENTRIES.pairs, int).T)
    spectra = [
        twopoint.SpectrumMeasurement(
            name,
            numbers,
            (kind, kind),
            ("nz_lens",) * 2,
            "SAMPLE",
            np.arange(45) % 15,
            w,
            angle=ENTRIES.theta / 60,
            angle_unit="deg",
        )
        for name, kind, w in (
            ("xip", kinds.galaxy_shear_plus_real, 0 * data.w),
            ("wtheta", kinds.galaxy_position_real, data.w),
        )
    ]
    joint = np.kron(np.diag([9, 1]), data.covariance)
    covariance = twopoint.CovarianceMatrixInfo("COVMAT", ["xip", "wtheta"], [45, 45], joint)
    twopoint.TwoPointFile(spectra, kernels, None, covariance).to_fits(str(tmp_path / "3x2pt.fits"))
    found = read_data_vector(tmp_path / "3x2pt.fits")
    np.testing.assert_allclose(found.entries.theta, ENTRIES.theta)
    np.testing.assert_allclose(np.c_[found.w, found.covariance], np.c_[data.w, data.covariance])
    assert found.redshifts["1"].mean == pytest.approx(0.4, abs=1e-4)


def test_the_command_fits_as_the_library_does(rng, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_sacc("w.sacc", drawn(rng), {})
    command = "fit w.sacc --blinding key --cross --dz 1=0.01 --magnification 0.9 --plot b.png"
    outputs = ["b.ecsv", "chain.txt", "b.sacc", "b.fits"]
    assert main([*command.split(), "--cosmology", *COSMOLOGY, "-o", *outputs]) == 0
    options = {"cross": True, "dz": {"1": 0.01}, "magnification": 0.9, "cosmology": MICE}
    fit = wt.fit_bias("w.sacc", blinding="key", **options)
    np.testing.assert_allclose(Table.read("b.ecsv")["b"], fit.b)
    assert repr(wt.BiasFit.load("b.fits")) == repr(fit)
    assert (tmp_path / "chain.paramnames").read_text().count("\n") == 3
    assert "Verdict: " in capsys.readouterr().out
    assert len(sacc.Sacc.load_fits("b.sacc").mean) == fit.table["dof"][0] + 2
    Table({"w": [1.0]}).write("table.fits")
    for arguments, message in (
        ("table.fits", "is no data vector"),
        ("b.sacc", "is a blinded likelihood"),
        ("b.ecsv", "Cannot read"),
        ("w.sacc --dz 3=0.01", "`3`, which is not fitted"),
        ("w.sacc --cosmology 0.3", "NAME=NUMBER"),
        ("w.sacc --samples 7", "`7` has no autocorrelation"),
    ):
        assert main(["fit", *arguments.split(), "--unblinded", "-o", "x.ecsv"]) == 1
        assert message in capsys.readouterr().err


def test_photometric_redshifts_need_their_errors(rng, tmp_path):
    nz = {name: replace(own, unknown_errors=True) for name, own in NZ.items()}
    write_sacc(
        tmp_path / "w.sacc", drawn(rng), {"wtheta": "1", "unknown_redshift_errors": list(nz)}
    )
    with pytest.raises(wt.InputError, match="needs its true n"):
        wt.fit_bias(tmp_path / "w.sacc", blinding=None)


@pytest.mark.parametrize("scatter", [0, 0.03])
def test_redshift_errors_give_the_true_distribution(scatter, rng):
    z, weights = rng.uniform(0.3, 0.45, 400_000), rng.uniform(1, 2, 400_000)
    errors, edges = scatter * rng.uniform(0.5, 1.5, len(z)), np.arange(0.1, 0.7, 0.01)
    true = np.histogram(rng.normal(z, errors), edges, weights=weights)[0] / weights.sum()
    shares = Redshifts.from_gaussians(z, errors, weights).shares(edges)
    assert shares @ shares == pytest.approx(true @ true, rel=0.01)
    with pytest.raises(wt.InputError, match="redshift errors are missing"):
        Redshifts.from_gaussians(z, np.where(z > 0.4, -1, errors), weights)


def test_des_y1_gives_an_independent_limber_fit(real_data, tmp_path):
    path = real_fits.write_des(real_data, tmp_path / "des.sacc")
    alone = [real_fits.fit_des(path, samples=[f"lens{k}"], physics="limber").b for k in range(1, 6)]
    np.testing.assert_allclose(alone, [1.427, 1.644, 1.638, 1.968, 2.008], rtol=0.01)
