"""The default correction where a SOM of all the tracers goes wrong. Errors are in σ of one mock."""

from functools import cache

import healpy as hp
import numpy as np
import pytest
import reference
import skies
from astropy.table import Table
from real_skies import Catwise, Cmass

import wtheta as wt
from wtheta.calibration.mocks import LEAST_MOCKS, Calibrator
from wtheta.calibration.spectra import PIECES
from wtheta.checks.correction import assess
from wtheta.clustering.bins import Bins
from wtheta.clustering.fields import Correlation
from wtheta.clustering.map_engine import GridEstimator, measure
from wtheta.errors import InputError
from wtheta.io import models
from wtheta.io.store import Provenance
from wtheta.selection import organised
from wtheta.selection.organised import OrganisedRandoms, Recipe
from wtheta.simulate.lognormal import Fields, Parent
from wtheta.sky.maps import Selection, SkyMap
from wtheta.sky.patches import make_patches
from wtheta.sky.tracers import Tracers, from_map

PAIR, MOCKS = ("a", "a"), 12


class World:
    """A box of sky with 50 correlated maps, each of them part smooth and part tiles."""

    def __init__(self, width, height, nside, bins):
        rng, self.bins = np.random.default_rng(5), bins
        self.footprint = footprint = skies.box(0, -20, width, height, nside)
        xyz, fields = skies.centres(footprint), Fields(footprint)
        self.patches, self.sketch = make_patches(footprint, 20), GridEstimator(footprint, bins)

        def pattern():
            tile = hp.vec2pix(64, *(xyz @ np.linalg.qr(rng.standard_normal((3, 3)))[0]).T)
            waves = np.sin(xyz @ rng.normal(0, 40, (3, 4)) + rng.uniform(0, 6, 4)).sum(axis=1)
            return rng.standard_normal(12 * 64**2)[tile] + waves / 2

        shared = pattern()
        self.maps = {f"t{k}": (pattern() + 0.6 * shared) / 1.4 for k in range(50)}
        spectrum = 0.25 * PIECES.sum(axis=0)[None, None]
        self.parents = [
            Parent.drawn(footprint, fields.lognormal(spectrum, rng)[0], 0.1, rng)
            for _ in range(3 * MOCKS)
        ]
        clean = self.sketch([Correlation.auto(parent.thinned()) for parent in self.parents])
        self.sigma = clean.std(axis=0, ddof=1)

    def method(self, count, **changed):
        maps = dict(list(self.maps.items())[:count]) | changed
        tracers, rng = Tracers(self.footprint, maps), np.random.default_rng(1)
        return OrganisedRandoms.train(Recipe(list(maps)), self.footprint, tracers, rng)

    def truth(self, rms, pattern=None):
        t = self.maps
        pattern = (
            np.tanh(t["t0"]) - 0.4 * t["t1"] + 0.5 * (t["t2"] > 0.4) if pattern is None else pattern
        )
        return Selection.normalised(self.footprint, (1 + rms * pattern / pattern.std()).clip(0.05))

    def curves(self, method, truth):
        """w(θ) with the true selection, the method's and none, by mock and bin."""
        samples = [parent.thinned(truth) for parent in self.parents[:MOCKS]]
        wanted = [
            [Correlation.auto(g, s) for s in (truth, method.select(g), None)] for g in samples
        ]
        return np.stack([self.sketch(three) for three in wanted], axis=1)

    def errors(self, method, truth):
        """Corrected, and not."""
        true, *others = self.curves(method, truth)
        return [np.mean((w - true) / self.sigma) for w in others]

    def measured(self, galaxies, *selections):
        wanted = [Correlation.auto(galaxies, selection) for selection in selections]
        return measure(wanted, self.footprint, self.patches, self.bins)


@cache
def world():
    """260 deg²."""
    return World(20, 13.5, 256, Bins(20, 100, 5))


def test_22_tracers_cost_neither_clustering_nor_error_bars():
    method, truth = world().method(22), world().truth(0.12)
    corrected, uncorrected = world().errors(method, truth)
    assert abs(corrected) < 0.35 < 1.2 < uncorrected

    galaxies = world().parents[0].thinned(truth)
    ours, true = world().measured(galaxies, method.select(galaxies), truth)
    assert np.mean(ours.error / true.error) == pytest.approx(1, abs=0.15)


def test_a_clean_sky_is_left_alone():
    assert abs(world().errors(world().method(22), world().truth(0))[0]) < 0.25


def test_12_tracers_leave_the_bias_as_it_is():
    true, corrected, _ = world().curves(world().method(12), world().truth(0.08))
    assert np.sqrt(corrected.sum() / true.sum()) == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("kind", [99, -9999, "heavy tail", "50 tracers", "tiny units"])
def test_a_strong_systematic_goes_whatever_its_map_is_like(kind, rng):
    footprint, depth, count = world().footprint, 23 + 0.3 * world().maps["t0"], 3
    if kind == "heavy tail":
        depth = np.exp(2 * depth / 0.3 - 150)
    elif kind == "tiny units":
        depth = 1e-25 * depth
    elif kind == "50 tracers":
        count = 50
    else:
        depth = np.where(rng.random(len(depth)) < 0.01, kind, depth)
    depth = from_map(SkyMap(256, footprint.pixels, depth), footprint, 256, "t0")
    truth = world().truth(0.4, np.tanh(world().maps["t0"]))
    corrected, uncorrected = world().errors(world().method(count, t0=depth), truth)
    assert abs(corrected) < 0.6 < 10 < uncorrected


def test_calibration_does_not_overshoot_a_strong_systematic_on_80_square_degrees():
    small = World(10, 8, 1024, Bins(4, 60, 7))
    method, truth = small.method(4), small.truth(0.4, np.tanh(small.maps["t0"]))
    galaxies = small.parents[-1].thinned(truth)
    raw, uniform = ({PAIR: m} for m in small.measured(galaxies, method.select(galaxies), None))
    calibrator = Calibrator(method, small.footprint, small.bins, 1)
    tables = calibrator.calibrations(calibrator.likenesses({"a": galaxies}, raw), 24)
    true, corrected, uncorrected = small.curves(method, truth)
    final = corrected + tables[PAIR].shift(corrected, uncorrected)
    assert np.abs((final - true).mean(axis=0) / small.sigma).max() < 0.5
    assert assess(tables, raw, uniform)["problem"][0] == "none"


def test_calibration_stops_early_and_does_not_depend_on_threads():
    method, galaxies = world().method(3), world().parents[0].thinned()
    raw = {PAIR: world().measured(galaxies, method.select(galaxies))[0]}
    one, two = (
        c.calibrations(c.likenesses({"a": galaxies}, raw), 200)[PAIR]
        for c in (Calibrator(method, world().footprint, world().bins, 1, threads=n) for n in (1, 2))
    )
    assert LEAST_MOCKS <= len(one.raw) < 100
    np.testing.assert_array_equal(one.raw, two.raw)


def test_it_says_which_tracers_it_used_and_a_stored_model_uses_the_same(tmp_path):
    method, galaxies = world().method(22), world().parents[1].thinned(world().truth(0.25))
    selection, terms = method.explained(galaxies)
    assert {"t0", "t1", "t2"} <= {name for term in terms for name in term.tracers.split()}
    assert 3 < sum(term.parameters for term in terms) < 40

    models.write_model(tmp_path / "som.fits", method, Provenance())
    stored = models.read_model(tmp_path / "som.fits", method.footprint, method.tracers)
    np.testing.assert_array_equal(stored.select(galaxies).values, selection.values)


def test_clusters_take_up_what_no_curve_or_product_can():
    t = world().maps
    board = np.sign(np.sin(1.5 * t["t0"]) * np.sin(1.5 * t["t1"]))
    method, truth = world().method(5), world().truth(0.3, board + 0.7 * (t["t0"] + t["t1"]))
    galaxies = world().parents[0].thinned(truth)
    trend = method.fit(galaxies)
    assert trend.used[-1].term.kind == "clusters"
    corrected, uncorrected = world().errors(method, truth)
    assert abs(corrected) < 0.4 < 8 < uncorrected
    carried = method.carrier(np.random.default_rng(0)).select(galaxies)
    assert carried.values.std() == pytest.approx(truth.values.std(), rel=0.25)


def test_a_noisy_map_is_smoothed_before_it_is_followed(rng):
    gradient = skies.centres(world().footprint)[:, 1]
    stars = rng.poisson(8 + 3 * gradient / gradient.std()).astype(float)
    corrected, uncorrected = world().errors(
        world().method(0, stars=stars), world().truth(0.12, gradient)
    )
    assert abs(corrected) < 0.1 * uncorrected


def test_constant_tracers_are_ignored_unless_there_is_no_other():
    flat, galaxies = (
        np.ones(len(world().footprint.pixels)),
        world().parents[0].thinned(world().truth(0.2)),
    )
    assert "flat" not in world().method(3, flat=flat).fit(galaxies).tracers
    with pytest.raises(InputError, match="constant"):
        world().method(0, flat=flat)


def test_exported_weights_randoms_and_map_are_right_as_they_stand(tmp_path, rng):
    footprint, method, truth = world().footprint, world().method(22), world().truth(0.15)
    xyz, bins = skies.centres(footprint), world().bins

    def counts(table, weights=None):
        pixels = hp.ang2pix(256, table["RA"], table["DEC"], nest=True, lonlat=True)
        return np.bincount(pixels, weights, 12 * 256**2)[footprint.pixels]

    def w(data, randoms):
        excess, randoms = data / data.sum() - randoms / randoms.sum(), randoms / randoms.sum()
        pairs = (reference.pair_counts(xyz, f, xyz, f, bins.edges) for f in (excess, randoms))
        return np.divide(*pairs)

    errors = []
    for parent in world().parents[:4]:
        galaxies = parent.thinned(truth)
        galaxies = galaxies.with_columns(input_row=np.arange(len(galaxies)))
        found = wt.correct(wt.Galaxies(wt.Survey(footprint), "a", galaxies), method)
        files = [tmp_path / f"{k}.fits" for k in range(3)]
        found.save_weights(files[0])
        found.save_clones(files[1], 10)
        found.save_selections(files[2])
        weights, clones = Table.read(files[0]), Table.read(files[1])
        contrast = hp.read_map(files[2], nest=True, partial=True)[footprint.pixels]
        data = counts(weights)
        versions = [
            w(counts(weights, weights["TOTAL_WEIGHT"]), footprint.values),
            w(data, counts(clones)),
            w(data, 1 + contrast),
        ]
        errors.append(((versions - w(data, truth.values)) / world().sigma).mean(axis=1))
        assert np.std(1 + contrast - truth.values) < 0.06
    assert np.abs(np.mean(errors, axis=0)).max() < 0.5


def test_each_samples_clones_follow_its_own_selection(rng):
    method, truth, galaxies = world().method(3), world().truth(0.3), world().parents[0].thinned()
    sensitive = rng.random(len(galaxies)) < truth.at(galaxies.points) / 3
    sample = galaxies[sensitive]
    found = method.select(sample)
    parent, points = np.hstack(list(method.clones(galaxies, 20, rng, samples=[(sample, found)])))
    assert (np.bincount(parent) == 20).all()
    counts = np.bincount(found.index(points[sensitive[parent]]), minlength=len(found.pixels))
    expected = found.values * counts.mean()
    assert np.mean((counts - expected) ** 2 / expected) == pytest.approx(1, abs=0.08)


def test_the_trend_of_cmass_with_stars_goes(real_data):
    cmass = Cmass(real_data, 512)
    before, after = (cmass.against_stars(s) for s in (None, cmass.method.select(cmass.galaxies)))
    assert before[0] - before[-1] > 0.12
    assert abs(after[0] - after[-1]) < 0.04


@pytest.mark.parametrize(
    ("names", "slope", "dipole"),
    [(["unwisescan"], 0.01, (0.85 * 0.0156, 1.15 * 0.0156)), (Catwise.MAPS, 0.015, (0.011, 0.018))],
)
def test_catwise_loses_its_ecliptic_trend_and_keeps_its_dipole(real_data, names, slope, dipole):
    catwise = Catwise(real_data, 256)
    assert catwise.slope_and_dipole(None)[0] == pytest.approx(-0.05, abs=0.002)
    found = catwise.slope_and_dipole(catwise.method(names).select(catwise.quasars))
    assert abs(found[0]) < slope
    assert dipole[0] < found[1] < dipole[1]


def test_coarse_maps_are_fitted_in_their_own_pixels_with_the_same_result(monkeypatch):
    coarse, galaxies = (
        world().method(3),
        world().parents[0].thinned(world().truth(0.2, world().maps["t0"])),
    )
    grid = coarse.tracers.grid.resampled(4 * coarse.nside)
    maps = {name: values.repeat(16) for name, values in coarse.tracers.maps.items()}
    monkeypatch.setattr(organised, "MAX_CELLS", len(coarse.tracers.grid.pixels))
    fine = OrganisedRandoms(coarse.recipe, coarse.footprint, Tracers(grid, maps), coarse.seed)
    assert fine.for_mocks(galaxies).nside == coarse.nside < fine.nside
    np.testing.assert_allclose(
        fine.select(galaxies).values, coarse.select(galaxies).values.repeat(16), rtol=1e-3
    )
