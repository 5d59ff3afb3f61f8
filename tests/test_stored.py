"""Files of each format, which every later release must open. Never rewrite them."""

from pathlib import Path

import numpy as np
import pytest

import wtheta as wt
from wtheta.inference.blinding import Blinding
from wtheta.io import models, products, store
from wtheta.io.blinding import load_key
from wtheta.io.fitted import read_fit
from wtheta.redsequence import Model

STORED = Path(__file__).parent / "stored/1"
SECOND = STORED.with_name("2")


def test_a_som_still_gives_the_selection_that_was_stored_with_it():
    footprint, tracers = (
        products.read_footprint(STORED / "footprint.fits"),
        products.read_tracers(STORED / "tracers.fits"),
    )
    model = models.read_model(STORED / "som.fits", footprint, tracers)
    selection = model.select(products.read_saved_sample(STORED / "sample.fits"))
    np.testing.assert_allclose(
        selection.values, products.read_selections(STORED / "selection.fits")["a"].values
    )
    assert products.read_patches(STORED / "patches.fits").count == 6


def test_measurements_and_calibrations():
    table, measurement = (
        store.read_table(STORED / "wtheta.ecsv"),
        products.read_measurements(STORED / "covariance.fits")["a", "a"],
    )
    np.testing.assert_allclose([measurement.w, measurement.error], [table["w"], table["w_err"]])
    calibration = models.read_calibrations(STORED / "calibration.fits")["a", "a"]
    assert calibration.shift(calibration.raw, calibration.uniform).shape == (36, 15)


def test_the_red_sequence_model():
    model = Model.from_arrays(store.read_arrays(STORED / "red_sequence.fits")[0])
    estimate = model.estimate(
        [[23.5, 21.4, 19.8, 19.2, 18.8]], [[0.3, 0.02, 0.01, 0.01, 0.01]], [19.6]
    )
    assert estimate["z_red"][0] == pytest.approx(0.38463, abs=1e-4)


def test_a_key_gives_the_shift_that_it_always_has(tmp_path):
    (tmp_path / "key").write_text("not a secret: a key for the tests alone\n")
    key, fit = load_key(tmp_path / "key"), read_fit(STORED / "fit.fits")
    assert key.fingerprint == "50f3a765a300e192"
    assert fit.chain.b.mean() == pytest.approx(1.835308)
    assert Blinding(key)(fit.likelihood).peak.amplitudes[0] == pytest.approx([2.650369], abs=1e-3)


def test_format_2_the_default_correction_and_its_calibration():
    footprint = products.read_footprint(SECOND / "footprint.fits")
    tracers = products.read_tracers(SECOND / "tracers.fits")
    model = models.read_model(SECOND / "som.fits", footprint, tracers)
    selection = model.select(products.read_saved_sample(SECOND / "sample.fits"))
    stored = products.read_selections(SECOND / "selection.fits")["a"]
    np.testing.assert_allclose(selection.values, stored.values, rtol=1e-3)
    assert models.read_calibrations(SECOND / "calibration.fits")["a", "a"].faithful


def test_format_2_a_result_and_its_fit():
    result, table = wt.Result.load(SECOND / "result.fits"), store.read_table(SECOND / "wtheta.ecsv")
    for name in ("w", "w_err", "w_uncalibrated", "w_uniform"):
        np.testing.assert_allclose(result.table[name], table[name])
    assert result.covariance[0, 0] == pytest.approx(1.24434860e-4)
    assert (len(result.weights), len(result.null_tests)) == (2018, 4)
    fit = wt.BiasFit.load(SECOND / "fit.fits")
    assert fit.verdict.status == "inconclusive"
    assert fit.table["b"][0] == pytest.approx(0.953697)


def test_format_2_a_packed_mask():
    pixels = products.read_footprint(SECOND / "packed_footprint.fits").resampled(16384).pixels
    assert (len(pixels), pixels.sum()) == (183, 197986527593)
