"""Galaxies and their mask or randoms must describe the same sky, and sound ones must pass."""

import healpy as hp
import numpy as np
import pytest
import skies
from real_skies import Catwise

from wtheta.calibration.spectra import PIECES
from wtheta.clustering.bins import Bins
from wtheta.clustering.fields import Correlation
from wtheta.clustering.map_engine import measure
from wtheta.clustering.point_engine import measure_with_randoms
from wtheta.errors import InputError
from wtheta.io.catalogues import read_sample
from wtheta.io.maps import read_footprint
from wtheta.simulate.haloes import halo_points
from wtheta.simulate.lognormal import Fields, poisson_points
from wtheta.sky.coverage import footprint_of, on_footprint
from wtheta.sky.maps import Footprint
from wtheta.sky.patches import make_patches
from wtheta.sky.sample import Sample

TRUE = skies.box(20, -10, 10, 6)


def ragged(rng):
    """Overlapping round fields, with holes."""
    discs = (
        skies.disc(*rng.uniform([40, 0], [48, 5]), rng.uniform(0.5, 1.2), 1024) for _ in range(16)
    )
    return skies.with_holes(skies.joined(*discs), rng, per_deg2=5)


def clean_mock(seed):
    """From 10 to 5,000 galaxies per deg², with w(10′) from 0.002 to 1."""
    rng = np.random.default_rng(seed)
    footprint = [TRUE, ragged(rng), ragged(rng).resampled(256), skies.box(0, 50, 14, 5, 64)][
        seed % 4
    ]
    spectrum = 10 ** rng.uniform(-1, 1.7) * PIECES.sum(axis=0)[None, None]
    (field,) = Fields(footprint.resampled(512)).lognormal(spectrum, rng)
    draw = halo_points if seed % 3 == 0 else poisson_points
    points = draw(footprint, field, 10 ** rng.uniform(1, 3.7) / 3600, rng)
    return Sample.from_points(points), footprint


@pytest.mark.parametrize("first", range(0, 100, 25))
def test_no_clean_mock_is_refused(first):
    for seed in range(first, first + 25):
        galaxies, footprint = clean_mock(seed)
        assert len(on_footprint(galaxies, footprint, f"mock {seed}")) == len(galaxies)
        if len(galaxies) < 30_000:
            count = 5 * len(galaxies) / footprint.values.mean()
            randoms = skies.galaxies(footprint, int(count), np.random.default_rng(seed))
            assert len(
                on_footprint(galaxies, footprint_of(randoms), f"mock {seed}", randoms=randoms)
            )


def test_no_real_survey_is_refused(real_data):
    cmass = (
        read_sample(real_data / "cmass/galaxies.fits"),
        read_footprint(real_data / "cmass/mask.fits.gz"),
    )
    catwise = Catwise(real_data)
    for galaxies, footprint in (cmass, (catwise.quasars, catwise.footprint)):
        assert len(on_footprint(galaxies, footprint, "real")) > 0.99 * len(galaxies)
    galaxies, randoms = (
        read_sample(real_data / f"2dflens/{name}.parquet", weight="wei")
        for name in ("galaxies", "randoms")
    )
    assert len(on_footprint(galaxies, footprint_of(randoms), "real", randoms=randoms)) == 21_875


@pytest.fixture(scope="module")
def galaxies():
    return skies.galaxies(TRUE, 60_000, np.random.default_rng(5), clustered=0.1)


def binary(footprint, nside, least):
    coarse = footprint.resampled(nside)
    kept = coarse.pixels[coarse.values > least]
    return Footprint(nside, kept, np.ones(len(kept)))


@pytest.mark.parametrize(
    "mask",
    [
        skies.box(20, -10, 10.5, 6.5),
        skies.box(20, -10, 10.1, 6.1),
        skies.box(24, -10, 18, 6),
        binary(TRUE, 64, 0),
        binary(TRUE, 128, 0.5),
        binary(TRUE, 256, 0),
        Footprint(8, np.arange(768), np.ones(768)),
    ],
    ids=["border", "thin border", "twice as long", "coarse", "rounded", "touched", "whole sky"],
)
def test_a_mask_that_is_too_large_is_refused(galaxies, mask):
    with pytest.raises(InputError, match=r"holds none of the galaxies.*`mask`"):
        on_footprint(galaxies, mask, "cat")


@pytest.mark.parametrize(
    "gone",
    [
        lambda ra, dec: (abs(ra - 19) < 0.5) & (abs(dec + 9) < 0.5),
        lambda ra, dec: np.hypot(ra - 22, dec + 11) < 0.3,
        lambda ra, dec: abs(ra - 20 - dec / 5 - 2) < 0.12,
        lambda ra, dec: dec > -8,
    ],
    ids=["tile", "bright star", "strip", "cut on Dec"],
)
@pytest.mark.parametrize("with_randoms", [False, True])
def test_missing_galaxies_are_refused(galaxies, gone, with_randoms, rng):
    randoms = skies.galaxies(TRUE, 300_000, rng) if with_randoms else None
    footprint = footprint_of(randoms) if with_randoms else TRUE
    with pytest.raises(InputError, match="such as at RA"):
        on_footprint(galaxies[~gone(*galaxies.angles)], footprint, "cat", randoms=randoms)


def test_a_hole_too_small_to_matter_passes(rng):
    footprint = skies.box(20, -10, 20, 12, 512)
    galaxies = skies.galaxies(footprint, 400_000, rng, clustered=0.4)
    ra, dec = galaxies.angles
    kept = galaxies[np.hypot(ra - 22, dec + 11) > 0.15]
    assert len(on_footprint(kept, footprint, "cat")) == len(kept)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda g, r: g, "on top of them"),
        (lambda g, r: Sample.from_points(np.repeat(g.points, 10)), "on top of them"),
        (lambda g, r: Sample.from_points(np.r_[g.points, r.points]), "on top of them"),
        (lambda g, r: r[np.arange(0, len(r), 20)], "random points for each galaxy"),
        (lambda g, r: r[r.angles[0] < 24], "no random points"),
        (lambda g, r: r[np.hypot(r.angles[0] - 20, r.angles[1] + 10) > 0.4], "no random points"),
    ],
    ids=["the same", "repeated", "included", "too few", "shorter", "with a hole"],
)
def test_randoms_that_cannot_stand_for_the_sky_are_refused(galaxies, spoil, message, rng):
    randoms = spoil(galaxies, skies.galaxies(TRUE, 300_000, rng))
    with pytest.raises(InputError, match=message):
        on_footprint(galaxies, footprint_of(randoms), "cat", randoms=randoms)


def test_rounded_positions_are_not_taken_for_copies(galaxies, rng, caplog):
    ours, randoms = (
        Sample.from_angles(*np.round(s.angles, 2))
        for s in (galaxies, skies.galaxies(TRUE, 300_000, rng))
    )
    assert len(on_footprint(ours, footprint_of(randoms), "cat", randoms=randoms)) == len(ours)
    assert "adds 20% to the shot noise" in caplog.text


def test_angles_that_holes_within_pixels_spoil_are_withheld(rng, caplog):
    fine = skies.with_holes(TRUE, rng, per_deg2=25)
    galaxies, bins = skies.galaxies(fine, 60_000, rng, clustered=0.2), Bins(3, 100, 8)
    right, found, unguarded = (
        measure([Correlation.auto(galaxies)], mask, make_patches(mask, 20), bins, withhold=wanted)[
            0
        ]
        for mask, wanted in (
            (fine, True),
            (fine.resampled(256), True),
            (fine.resampled(256), False),
        )
    )
    assert right.reported.all()
    assert (unguarded.w - right.w)[0] > 3 * right.error[0]
    assert found.reported[bins.edges[:-1] > 3 * 13.7].all()
    assert np.isnan(found.error[~found.reported]).all()
    # At larger angles the holes add only noise, which the jackknife sees.
    assert (np.abs(found.w - right.w) < found.error)[found.reported].all()
    assert "smaller than the mask's pixels" in caplog.text


def test_an_empty_bin_has_the_error_of_its_shot_noise(rng):
    footprint = skies.box(0, 0, 10, 10, 256)
    grid = hp.pix2ang(32, np.unique(footprint.pixels >> 6), nest=True, lonlat=True)
    apart = Sample.from_angles(*grid)
    apart = apart[footprint.index(apart.points) >= 0]
    randoms, patches = skies.galaxies(footprint, 20_000, rng), make_patches(footprint, 4)
    bins = Bins(5, 40, 3)
    pairs = len(apart) ** 2 / 2 * np.pi * np.diff(bins.edges**2) / (footprint.area * 3600)
    for (found,) in (
        measure([Correlation.auto(apart)], footprint, patches, bins),
        measure_with_randoms([(apart, apart, randoms, randoms)], patches, bins),
    ):
        np.testing.assert_allclose(found.error, pairs**-0.5, rtol=0.1)
