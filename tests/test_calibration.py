from dataclasses import replace

import numpy as np
import pytest
import skies
from hypothesis import given
from hypothesis import strategies as st

from wtheta.calibration import mocks
from wtheta.calibration.regression import Calibration
from wtheta.calibration.spectra import PIECES, Matcher
from wtheta.checks.correction import assess
from wtheta.clustering.bins import Bins
from wtheta.clustering.estimator import Measurement
from wtheta.clustering.survey import measure_survey
from wtheta.io import models
from wtheta.io.store import Provenance
from wtheta.selection.organised import OrganisedRandoms, Recipe
from wtheta.simulate.lognormal import Fields, Parent
from wtheta.sky.maps import Selection
from wtheta.sky.patches import make_patches
from wtheta.sky.tracers import Tracers
from wtheta.validation.recovery import Outcome
from wtheta.validation.study import RecoveryStudy

BINS = Bins(20, 150, 8)
PAIR = ("a", "a")


def toy(rng, count, absorbed=0.2, noise=1e-4):
    """Mocks from which a correction takes a share of w, and leaves 3% of the systematic."""
    amplitude, systematic = rng.uniform(0.5, 2, (count, 1)), rng.uniform(0, 0.02, (count, 1))
    true = amplitude * 0.3 / BINS.centres
    raw = (1 - absorbed) * true + 0.03 * systematic + rng.normal(0, noise, true.shape)
    return Calibration(
        BINS, true, raw, true + systematic, np.ones(count), np.ones(BINS.count, bool)
    )


@given(st.integers(0, 2**32), st.floats(0, 0.6))
def test_a_linear_error_is_undone_at_any_amplitude(seed, absorbed):
    rng = np.random.default_rng(seed)
    table, test = toy(rng, 30, absorbed, 1e-9), toy(rng, 5, absorbed, 0)
    np.testing.assert_allclose(test.raw + table.shift(test.raw, test.uniform), test.true, atol=1e-6)


def test_the_quoted_noise_is_the_scatter_between_tables(rng):
    test, tables = toy(rng, 1, noise=0), [toy(rng, 40) for _ in range(300)]
    point = test.raw[0], test.uniform[0]
    quoted = np.sqrt(np.mean([np.diag(t.covariance(*point)) for t in tables], axis=0))
    np.testing.assert_allclose(quoted, np.std([t.shift(*point) for t in tables], axis=0), rtol=0.25)


def measured(w, rng):
    return Measurement(BINS, w, w * (1 + rng.normal(0, 0.02, (30, 1))))


def test_errors_get_the_response_and_the_calibrations_noise(rng):
    table, test = toy(rng, 60, absorbed=0.25, noise=1e-6), toy(rng, 1, absorbed=0.25, noise=0)
    raw = measured(test.raw[0], rng)
    uniform = Measurement(BINS, test.uniform[0], test.uniform[0] + (raw.resamplings - raw.w) / 0.75)
    final = table.calibrated(raw, uniform)
    np.testing.assert_allclose(final.error[:3], raw.error[:3] / 0.75, rtol=0.05)
    assert (np.diag(final.added_covariance) > 0).all()


@pytest.mark.parametrize(
    ("absorbed", "scale", "problem"),
    [(0.1, 1, "none"), (0.7, 1, "over-fits"), (0.1, 30, "outside")],
)
def test_the_verdict_names_the_problem(rng, absorbed, scale, problem):
    table, test = toy(rng, 60, absorbed, 1e-5), toy(rng, 1, absorbed, 0)
    raw, uniform = ({PAIR: measured(scale * w[0], rng)} for w in (test.raw, test.uniform))
    assert problem in assess({PAIR: table}, raw, uniform)["problem"][0]


def test_clustering_too_weak_to_detect_is_not_said_to_be_absorbed(rng):
    true = 1e-7 + rng.normal(0, 1e-7, (40, BINS.count))
    table = Calibration(BINS, true, true - 1e-5, true, np.ones(40), np.ones(BINS.count, bool))
    data = {PAIR: Measurement(BINS, table.raw[0], rng.normal(0, 2e-5, (30, BINS.count)))}
    assert 0 < assess({PAIR: table}, data, data)["absorbed"][0] < 0.1


def test_a_faithful_methods_shift_is_the_mean_error_however_unlike_the_mocks_the_data_are(rng):
    table = replace(toy(rng, 30, absorbed=0.3), faithful=True)
    np.testing.assert_allclose(
        table.shift(9 * table.raw[0], table.uniform[0]), (table.true - table.raw).mean(axis=0)
    )
    data = {PAIR: measured(table.raw[0], rng)}
    assert "more than a trim" in assess({PAIR: table}, data, data)["problem"][0]


def test_tables_of_unequal_length_are_stored_whole(rng, tmp_path):
    tables = {
        PAIR: replace(toy(rng, 24), faithful=True),
        ("b", "b"): replace(toy(rng, 40), faithful=True),
    }
    models.write_calibrations(tmp_path / "c.fits", tables, Provenance())
    for pair, table in models.read_calibrations(tmp_path / "c.fits").items():
        point = table.raw[0], table.uniform[0]
        np.testing.assert_array_equal(table.raw, tables[pair].raw)
        np.testing.assert_array_equal(table.shift(*point), tables[pair].shift(*point))


def test_matching_finds_the_spectrum():
    bins = Bins(3, 300, 20)
    matcher, truth = Matcher(skies.box(0, 0, 30, 10, 128), bins), np.array([0.5, 0.7, 0.8, 0.6])
    w = truth @ matcher.shapes
    found = matcher.amplitudes(w, 0.01 * w)
    np.testing.assert_allclose(found @ matcher.shapes, w, rtol=0.01)
    # The last node lies mostly below 3′, so the prior has a say in it.
    np.testing.assert_allclose(found[:-1], truth[:-1], rtol=0.01)


@pytest.fixture(scope="module")
def world():
    """A SOM with so many clusters that it takes about a σ of clustering out of a clean sky."""
    rng = np.random.default_rng(3)
    footprint = skies.box(0, 0, 24, 10, 128)
    _, y, z = skies.centres(footprint).T
    tracers = Tracers(
        footprint, {"a": np.sin(70 * y) * np.cos(50 * z), "b": np.sin(110 * z + 40 * y)}
    )
    recipe = Recipe(["a", "b"], 160, 25, densities="counted")
    method = OrganisedRandoms.train(recipe, footprint, tracers, rng)
    truth = Selection.normalised(footprint, 1 + 0.15 * np.tanh(2 * tracers.maps["a"]))
    fields = Fields(footprint.resampled(256))

    def parent():
        return Parent.drawn(
            footprint, fields.lognormal(0.4 * PIECES.sum(0)[None, None], rng)[0], 0.03, rng
        )

    data = {"a": parent().thinned(truth)}
    found = {"a": method.select(data["a"])}
    raw = measure_survey(
        data, [PAIR], footprint, make_patches(footprint, 20), BINS, selections=found
    )
    return footprint, method, truth, parent, data, raw


def test_calibration_removes_the_over_correction(world):
    footprint, method, truth, parent, data, raw = world
    calibrator = mocks.Calibrator(method, footprint, BINS, 1)
    tables = calibrator.calibrations(calibrator.likenesses(data, raw), 90)
    rows = [("none", "default"), ("known", "default")]
    known, methods = {"known": {"a": truth}}, {"default": method}
    study = RecoveryStudy(footprint, [PAIR], rows, known, methods, BINS)
    results = [study.run({"a": parent()}) for _ in range(30)]
    arrays = {key: np.array([r[key] for r in results]) for key in results[0]}
    table = Outcome(BINS, [PAIR], rows, arrays, {"default": tables}).table()

    assert table["biased_sigma"][1] > 1
    assert (table["uncalibrated_sigma"] > 0.6).all()
    assert (table["recovered_sigma"] < 0.15 + 2 * table["recovered_sigma_err"]).all()
    mean, sigma = (
        (arrays["uniform"][:, 1, 0] - arrays["true"][:, 0]).mean(0),
        arrays["true"][:, 0].std(0, ddof=1),
    )
    assert table["biased_sigma"][1] == pytest.approx(
        np.abs(mean / sigma)[BINS.centres < 100].mean()
    )


def test_tables_do_not_depend_on_threads(world):
    footprint, method, _, _, data, raw = world
    one, other = (mocks.Calibrator(method, footprint, BINS, 1, threads=n) for n in (1, 2))
    first = one.calibrations(one.likenesses(data, raw), 5)[PAIR]
    np.testing.assert_array_equal(
        first.raw, other.calibrations(other.likenesses(data, raw), 5)[PAIR].raw
    )


def test_mocks_share_galaxies_as_the_samples_do(world):
    footprint, method, _, _, data, raw = world
    samples = data | {"half": data["a"][data["a"].points % 2 == 0]}
    raw = raw | {pair: replace(raw[PAIR]) for pair in (("half", "half"), ("a", "half"))}
    calibrator = mocks.Calibrator(method, footprint, BINS, 1)
    (likeness,) = calibrator.likenesses(samples, raw)
    (mock,) = calibrator.injections(likeness, "test", 0)
    whole, half, *_ = mock.correlations(likeness.pairs)[2]
    assert half.self_pairs(whole).sum() == len(half) == pytest.approx(len(whole) / 2, rel=0.05)
