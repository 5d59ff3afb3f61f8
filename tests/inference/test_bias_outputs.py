import json
from dataclasses import replace

import numpy as np
import pytest
import sacc
from fitted import BINS, KEY, TRUTH, footprint, measure, model_of

from wtheta.checks.fits import check_fit, check_history, check_truth
from wtheta.errors import InputError
from wtheta.inference.blinding import Blinding, Key
from wtheta.inference.data import Data
from wtheta.inference.fit import fit_bias, summarise
from wtheta.io.fitted import read_fit, write_chain, write_fit, write_likelihood
from wtheta.io.store import Provenance
from wtheta.report.fits import fits_section, interval
from wtheta.report.page import write_section
from wtheta.report.unblinding import unblinding_section
from wtheta.report.validation import validation_section
from wtheta.sky.tracers import Tracers
from wtheta.theory import MICE
from wtheta.validation.recovery import Outcome
from wtheta.validation.trends import Trends
from wtheta.verdict import Verdict

PROVENANCE = Provenance({"fits": {"note": "δz"}}, seed=1, synthetic=True)


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(5)
    return {name: measure(model_of(name), TRUTH[name], rng) for name in ("dense1", "luminous1")}


@pytest.fixture(scope="module")
def blinded(data):
    return [fit_bias(model_of(n), m, blinding=Blinding(KEY), seed=1) for n, m in data.items()]


@pytest.fixture(scope="module")
def unblinded(data):
    return [fit_bias(model_of(n), m, blinding=None, seed=1) for n, m in data.items()]


def section_of(fits, data):
    return fits_section(fits, [Data.of(f.name, data[f.name]) for f in fits], MICE, Verdict([]))


def test_stored_fits_give_the_same_table(blinded, tmp_path):
    for fit in blinded:
        write_fit(tmp_path / "fit.fits", fit, PROVENANCE)
        before, after = summarise([fit]), summarise([read_fit(tmp_path / "fit.fits")])
        assert dict(before[0]) == pytest.approx(dict(after[0]))
        assert after.meta["key_fingerprint"] == KEY.fingerprint
        assert KEY.secret not in (tmp_path / "fit.fits").read_bytes()


def test_getdist_reads_the_chains(blinded, tmp_path):
    getdist = pytest.importorskip("getdist")
    for fit in blinded:
        write_chain(tmp_path / fit.name, fit, PROVENANCE)
        samples = getdist.loadMCSamples(str(tmp_path / fit.name), no_cache=True)
        assert samples.mean("b") == pytest.approx(fit.chain.b.mean())
        assert samples.getUpper("b") == 3


def test_sacc_holds_the_blinded_likelihood_and_says_so(blinded, unblinded, tmp_path):
    write_likelihood(tmp_path / "w.sacc", blinded, PROVENANCE)
    data = sacc.Sacc.load_fits(str(tmp_path / "w.sacc"))
    assert data.metadata["blinded"]
    assert "BLINDED" in data.metadata["warning"]
    assert json.loads(data.metadata["samples"])["dense1"]["hartlap"] == pytest.approx(92 / 99)
    for fit in blinded:
        pair, model = (fit.name,) * 2, fit.likelihood.model
        rows = data.indices(tracers=pair)
        np.testing.assert_allclose(data.mean[rows], fit.likelihood.w)
        block = data.covariance.dense[np.ix_(rows, rows)]
        np.testing.assert_allclose(block, fit.likelihood.covariance)
        lower = data.get_tag("theta_min", tracers=pair)
        np.testing.assert_allclose(lower, BINS.edges[:-1][model.kept])
        np.testing.assert_allclose(data.tracers[fit.name].z, model.setups[0].redshifts.z)
    write_likelihood(tmp_path / "w.sacc", unblinded, PROVENANCE)
    assert not sacc.Sacc.load_fits(str(tmp_path / "w.sacc")).metadata["blinded"]


def test_singular_or_mixed_exports_are_refused(blinded, unblinded, tmp_path):
    singular = replace(blinded[0].likelihood, covariance=np.ones((6, 6)))
    with pytest.raises(InputError, match="singular"):
        write_likelihood(
            tmp_path / "w.sacc", [replace(blinded[0], likelihood=singular)], PROVENANCE
        )
    with pytest.raises(ValueError, match="same way"):
        write_likelihood(tmp_path / "w.sacc", [blinded[0], unblinded[1]], PROVENANCE)


def test_blinded_report_shows_no_unblinded_bias(blinded, unblinded, data, tmp_path):
    write_section(tmp_path, section_of(blinded, data))
    text = str(json.loads((tmp_path / "section.json").read_text()))
    assert all(interval(row) in text for row in summarise(blinded))
    assert not any(f"{b:.2f} +" in text for b in summarise(unblinded)["b"])
    assert all(f"Fig. {number}" in text for number in (13, 14, 15, 16))
    assert "Fig. 17" not in text


def test_figures_13_and_14_do_not_depend_on_the_key(blinded, data, tmp_path):
    fit = fit_bias(model_of("dense1"), data["dense1"], blinding=Blinding(Key(b"other")), seed=1)
    for folder, fits in (("a", blinded[:1]), ("b", [fit])):
        write_section(tmp_path / folder, section_of(fits, data))
    for name, same in (("blinding", True), ("predictions", True), ("posteriors", False)):
        first, second = ((tmp_path / folder / f"{name}.png").read_bytes() for folder in "ab")
        assert (first == second) == same


def test_unblinding_recovers_the_truth(blinded, unblinded):
    section = unblinding_section(blinded, unblinded, TRUTH)
    assert [check.status for check in check_truth(summarise(unblinded), TRUTH)] == ["pass"]
    assert "Fig. 17" in section.pictures[0].caption


def test_report_states_what_went_wrong(rng):
    model = model_of("luminous1")
    own = measure(model, 0.6, rng)
    fit = fit_bias(model, replace(own, w=own.w * rng.normal(1, 0.3, 15)), blinding=None, seed=1)
    note = {"unblinded_at": "noon", "changed_after_unblinding": ["fits.prior"]}
    failed = [
        check.text for check in (*check_history(note), *check_fit(fit)) if check.status == "fail"
    ]
    for text, words in zip(failed, ("after unblinding", "badly", "outside its prior"), strict=True):
        assert words in text


def test_no_figure_of_the_validation_shows_the_mocks_amplitude(rng, tmp_path):
    """Mocks and theory that are four times as strong give the same section."""
    grid, theory = footprint(), 1 / BINS.centres
    trends = Trends.of(Tracers(grid, {"x": rng.random(len(grid.pixels))}), ["x"])
    w = {n: theory * rng.normal(1, 0.1, (9, 2, 1, 15)) for n in ("raw", "uniform", "true", "leak")}
    w |= {"true": w["true"][:, 0], "leak": w["leak"][:, :, 0]}
    others = {f"trend_{n}": rng.normal(1, 0.1, (9, 2, 2, 15)) for n in ("uniform", "raw")}
    others["trend_true"] = others["trend_raw"][:, 0]
    rows, nz = [("none", "default"), ("som", "default")], model_of("dense1").setups[0].redshifts
    for k in (1, 4):
        outcome = Outcome(BINS, [("a", "a")], rows, others | {n: k * w[n] for n in w}, {})
        section = validation_section("bright", outcome, trends, nz, k * theory, 2048, 1)
        write_section(tmp_path / str(k), section)
    for path in (tmp_path / "1").glob("*.[pj][ns]*"):
        assert path.read_bytes() == (tmp_path / "4" / path.name).read_bytes()
