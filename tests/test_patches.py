"""Jackknife patches that are shared with other codes."""

import numpy as np
import pytest
import skies
import treecorr
from astropy.table import Table

import wtheta as wt
from wtheta.api.patches import patches_for
from wtheta.cli import main

BINS = wt.Bins(4, 60, 6)


@pytest.fixture(scope="module")
def sky():
    rng, mask = np.random.default_rng(5), skies.box(0, -30, 14, 10, 256)
    galaxies = skies.galaxies(mask, 4000, rng, clustered=0.5, weighted=True)
    return mask, skies.table(galaxies), skies.table(skies.galaxies(mask, 20_000, rng))


def catalogue(table, **options):
    return treecorr.Catalog(**table, ra_units="deg", dec_units="deg", **options)


def measured(sky, **options):
    galaxies = wt.Survey(randoms=sky[2], patch=options.pop("patch", None)).sample(
        sky[1], weight="w"
    )
    return wt.measure(galaxies, BINS, **options)


@pytest.mark.parametrize(
    ("jackknife", "weighting", "as_file"),
    [("match", "match", True), ("delete_one", "simple", False)],
)
def test_treecorrs_centres_give_treecorrs_covariance(sky, jackknife, weighting, as_file, tmp_path):
    randoms, path = (
        catalogue(sky[2], npatch=20, rng=np.random.default_rng(0)),
        tmp_path / "centres.txt",
    )
    if as_file:
        randoms.write_patch_centers(str(path))
    given = path if path.exists() else randoms.patch_centers
    data, randoms = (catalogue(t, patch_centers=randoms.patch_centers) for t in sky[1:])
    binning = {"min_sep": 4, "max_sep": 60, "nbins": 6, "sep_units": "arcmin", "metric": "Arc"}
    dd, dr, rr = (treecorr.NNCorrelation(**binning, bin_slop=0, angle_slop=1) for _ in range(3))
    dd.process(data), dr.process(data, randoms), rr.process(randoms)
    w = dd.calculateXi(rr=rr, dr=dr)[0]
    theirs = dd.estimate_cov("jackknife", cross_patch_weight=weighting)

    result = measured(sky, patches=given, jackknife=jackknife)
    ours, errors = result.covariance, np.sqrt(np.diag(theirs))
    assert np.abs((result.w - w) / errors).max() < 0.1
    np.testing.assert_allclose(result.error, errors, rtol=0.05)
    coefficients = ours / np.outer(result.error, result.error), theirs / np.outer(errors, errors)
    np.testing.assert_allclose(*coefficients, atol=0.05)


def test_treecorr_reads_our_centres_and_a_column_gives_the_same(sky, tmp_path):
    ours = measured(sky, patches=12)
    ours.save_patches(path := tmp_path / "centres.txt")
    # Any increasing numbers will do, and 99 is one.
    labelled = [t | {"JK": 9 * catalogue(t, patch_centers=str(path)).patch} for t in sky[1:]]
    by_column = measured([None, *labelled], patch="JK")
    np.testing.assert_allclose(by_column.resamplings, ours.resamplings, rtol=1e-9)

    for survey in (wt.Survey(sky[0], patch="JK"), wt.Survey(randoms=sky[2], patch="JK")):
        galaxies = survey.sample(labelled[0])
        by_cell = patches_for({"g": galaxies})
        assert (by_cell.labels is None) == (galaxies.randoms is not None)
        same = 9 * by_cell.by_cell.of(galaxies.sample) == galaxies.sample.columns["PATCH"]
        assert same.mean() > 0.97
        assert wt.measure(galaxies, BINS).table.meta["patches"] == 12


def test_centres_beyond_the_sky_keep_their_rows(sky):
    own = measured(sky, patches=8, jackknife="delete_one")
    wider = measured(
        sky, patches=np.vstack([-own.centres[:3], own.centres]), jackknife="delete_one"
    )
    np.testing.assert_allclose(wider.resamplings[3:], own.resamplings, rtol=1e-9)
    np.testing.assert_allclose(wider.resamplings[:3], [own.w] * 3, rtol=1e-9)
    assert wider.table.meta["patches"] == 8


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (lambda n: np.arange(n) % 10, "mixed all over"),
        (np.zeros, "from 2 to"),
        (np.random.default_rng(0).random, "whole number"),
    ],
)
def test_a_column_that_holds_no_patches_is_refused(sky, values, message):
    with pytest.raises(wt.InputError, match=message):
        measured([None, sky[1] | {"JK": values(len(sky[1]["ra"]))}, sky[2]], patch="JK")


def test_the_command_takes_and_writes_centres_and_edges(sky, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, table in zip("gr", sky[1:], strict=True):
        Table(table).write(f"{name}.fits")
    start = ["measure", "g.fits", "--randoms", "r.fits", "-o"]
    linear = ["--theta", "5", "25", "2", "--linear"]
    assert main([*start, "a.ecsv", *linear, "--patches", "6", "--save-patches", "c.txt"]) == 0
    assert main([*start, "b.ecsv", "--edges", "5", "15", "25", "--patches", "c.txt"]) == 0
    first, second = (Table.read(f"{name}.ecsv") for name in "ab")
    assert list(first["theta"]) == [10, 20]
    np.testing.assert_allclose(first["w_err"], second["w_err"])
