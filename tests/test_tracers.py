"""Tracer maps as they come: with gaps, in other frames, and with extremes to mask."""

import healpy as hp
import numpy as np
import pytest
import skies
from astropy.io import fits
from astropy.table import Table
from hypothesis import given
from hypothesis import strategies as st
from runs import Run

from wtheta.config import load
from wtheta.errors import InputError
from wtheta.io import products
from wtheta.io.maps import read_map
from wtheta.sky.gaps import find_markers
from wtheta.sky.maps import Selection, SkyMap
from wtheta.sky.tracers import Gaps, Tracers, from_map
from wtheta.sky.veto import find_veto

FOOTPRINT = skies.box(30, -30, 8, 6, 256)
SIZE = len(FOOTPRINT.pixels)
DEPTH = 23 + 0.3 * np.sin(150 * skies.centres(FOOTPRINT)[:, 1])


def write_partial(path, values, **cards):
    hdu = fits.table_to_hdu(Table({"PIXEL": FOOTPRINT.pixels, "SIGNAL": values}))
    hdu.header.update({"NSIDE": 256, "ORDERING": "NESTED", **cards})
    hdu.writeto(path)
    return path


@pytest.mark.parametrize(
    ("dtype", "marker", "cards", "options"),
    [
        (np.float32, 31.7, {"BAD_DATA": 31.7}, {}),
        (np.int32, 25, {"TNULL2": 25}, {}),
        (np.int32, -(2**31), {"TNULL2": -(2**31), "BAD_DATA": -(2**31)}, {}),
        (np.uint16, 25, {"TNULL2": 25 - 2**15}, {}),
        (np.float64, 0.1, {}, {"missing": [0.1]}),
    ],
)
def test_values_that_a_file_or_a_user_calls_missing_are_gaps(
    tmp_path, dtype, marker, cards, options
):
    values = (10 + 10 * (np.arange(SIZE) % 5)).astype(dtype)
    values[::100] = marker
    source, gaps = read_map(write_partial(tmp_path / "m.fits", values, **cards), **options), Gaps()
    assert set(from_map(source, FOOTPRINT, 256, "t", gaps)) == {10, 20, 30, 40, 50}
    assert gaps.share == pytest.approx(len(values[::100]) / SIZE)


@pytest.mark.parametrize("markers", [[99], [-9999], [0], [-9999, -99, 99], [1e20], [-32.123]])
@pytest.mark.parametrize("nside", [128, 256, 512])
def test_a_repeated_value_far_from_all_others_is_a_gap_and_is_reported(markers, nside, caplog):
    values, gaps = DEPTH.copy(), Gaps()
    for k, marker in enumerate(markers):
        values[k::20] = marker
    found = from_map(SkyMap(256, FOOTPRINT.pixels, values), FOOTPRINT, nside, "depth", gaps)
    assert 22.7 <= found.min() < found.max() <= 23.3
    assert gaps.markers == markers
    assert f"`depth` is {markers[0]:g} in {len(values[::20])} places" in caplog.text


@given(st.integers(0, 2**32))
def test_flags_counts_and_heavy_tails_are_data(seed):
    rng = np.random.default_rng(seed)
    rare = rng.random(3000) < 0.01
    for values in (
        rare,
        99 * rare,
        rng.choice([0, 1, 2, 1024, 32768], 3000, p=[0.8, 0.1, 0.08, 0.01, 0.01]),
        np.where(rare, 0, rng.poisson(300, 3000)),
        np.where(rare, 400, rng.poisson(5, 3000)),
        rng.integers(100, size=3000),
        np.where(rare, rng.uniform(0.5, 1, 3000), 0),
        np.repeat(rng.standard_cauchy(100), 30),
    ):
        assert not find_markers(values.astype(float))
        if 0 <= values.min() < values.max() < 1000:
            assert find_markers(np.r_[values, -9999, -9999]) == [-9999]


def test_a_frame_in_the_card_coord_is_honoured(tmp_path):
    sky = np.random.default_rng(0).random(12 * 32**2)
    for card in ("COORD", "COORDSYS"):
        hp.write_map(tmp_path / f"{card}.fits", sky, extra_header=[(card, "G")])
    old, new = (read_map(tmp_path / f"{card}.fits").values for card in ("COORD", "COORDSYS"))
    np.testing.assert_array_equal(old, new)
    assert not np.array_equal(old, hp.reorder(sky, r2n=True))


def test_limits_are_values_or_percentiles():
    tracers = Tracers(FOOTPRINT, {"depth": DEPTH, "rank": np.arange(SIZE)})
    assert len(find_veto(tracers, {"depth": [22.8, None]}).pixels) == np.sum(DEPTH < 22.8)
    assert len(find_veto(tracers, {"rank": ["5%", "90%"]}).pixels) == pytest.approx(
        0.15 * SIZE, abs=2
    )
    with pytest.raises(InputError, match=r"`depth`, most of the footprint .* 22\.7 to 23\.3"):
        find_veto(tracers, {"depth": [None, 1]})
    survey = {"catalogue": "a", "mask": "b"}
    with pytest.raises(InputError, match="keep"):
        load({"name": "a", "survey": survey, "tracers": {"t": {"map": "c", "keep": [0, "120%"]}}})


@pytest.mark.parametrize("sky", [{"mask": "mask.fits"}, {"randoms": "randoms.fits"}])
def test_gaps_limits_and_ids_through_the_workflow(tmp_path, rng, sky):
    write_partial(tmp_path / "mask.fits", FOOTPRINT.values)
    write_partial(tmp_path / "depth.fits", np.where(np.arange(SIZE) % 100, DEPTH, 23.05))
    truth = Selection.normalised(FOOTPRINT, DEPTH - 22.3)
    for name, count, selection in (("randoms", 60_000, None), ("galaxies", 8000, truth)):
        ra, dec = skies.galaxies(FOOTPRINT, count, rng, selection=selection).angles
        table = Table({"ra": ra, "dec": dec})[rng.permutation(len(ra))]
        if selection:
            table["w"], table["NUMBER"] = rng.uniform(1, 2, len(ra)), 2**62 + np.arange(len(ra))
        table.write(tmp_path / f"{name}.fits")
    config = {
        "name": "own",
        "survey": {"catalogue": "galaxies.fits", "weight": "w", "id": "number", **sky},
        "tracers": {"depth": {"map": "depth.fits", "missing": 23.05, "keep": ["10%", None]}},
        "tracer_nside": 256,
        "measure": {"theta": [20, 60], "bins": 3, "patches": 12},
        "calibration": {"mocks": 0},
        "clones": 2,
    }
    run = Run(tmp_path, config)
    run.snakemake("wtheta", "randoms", "results/own/figures/survey")

    veto = products.read_footprint(run.results / "sky/veto.fits")
    left = products.read_footprint(run.results / "sky/footprint.fits")
    assert veto.area / (veto.area + left.area) == pytest.approx(0.1, abs=0.01)
    weights = Table.read(run.results / "bright/randoms/som/weights.fits")
    for rows in (weights, Table.read(run.results / "bright/randoms/som/clones.fits")):
        pixels = hp.ang2pix(256, rows["RA"], rows["DEC"], nest=True, lonlat=True)
        assert not np.isin(pixels, veto.pixels).any()
    source = table[weights["NUMBER"] - 2**62]
    np.testing.assert_allclose(weights["DEC"], source["dec"], atol=1e-6)
    np.testing.assert_allclose(weights["TOTAL_WEIGHT"], source["w"] * weights["PHOTOMETRIC_WEIGHT"])
    result = Table.read(run.results / "bright/wtheta.ecsv")
    assert np.abs(result["w"]).max() < 0.2 * result["w_uniform"][0]
    assert (
        "Gaps were filled in: depth." in (run.results / "figures/survey/section.json").read_text()
    )
