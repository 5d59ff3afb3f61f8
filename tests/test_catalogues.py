"""Other surveys' data through the workflow, by config alone."""

import re

import healpy as hp
import numpy as np
import sacc
import skies
import yaml
from astropy.table import Table
from runs import ROOT, Run
from sklearn.ensemble import HistGradientBoostingRegressor

import wtheta as wt
from wtheta.redsequence.distributions import scatter
from wtheta.sky.maps import Selection


def example(page, word):
    blocks = re.findall(r"```yaml\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    return next(block for block in blocks if word in block)


def test_a_catalogue_and_a_map_of_counts_on_their_own_skies(tmp_path, rng, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, ra in (("lens", 30), ("qso", 33)):
        mask = skies.box(ra, -30, 8, 6, 256)
        _, y, z = skies.centres(mask).T
        depth = Selection.normalised(mask, 1 + 0.4 * np.sin(150 * y) * np.cos(110 * z))
        points = skies.galaxies(mask, 15_000, rng, selection=depth)
        Table(skies.table(points, z=rng.uniform(0.2, 0.6, len(points)))).write(f"{name}.fits")
        maps = {"mask": mask.values, "depth": depth.values, "counts": points.counts(mask)}
        for kind, values in maps.items():
            sky = np.full(12 * 256**2, hp.UNSEEN)
            sky[mask.pixels] = values
            hp.write_map(f"{name}_{kind}.fits", sky, nest=True)
    config = {
        "name": "two",
        "survey": {"catalogue": "lens.fits", "mask": "lens_mask.fits", "redshift": "z"},
        "tracers": {"depth": {"map": "lens_depth.fits", "keep": [None, "99%"]}},
        "tracer_nside": 256,
        "catalogues": {
            "qso": {
                "survey": {"counts": "qso_counts.fits", "mask": "qso_mask.fits"},
                "tracers": {"scan": "qso_depth.fits"},
                "compare": [],
            }
        },
        "cross": [["total", "qso"]],
        "measure": {"edges": [10, 15, 30, 60], "patches": 16},
        "calibration": {"mocks": 20},
        "compare": [],
    }
    run = Run(tmp_path, config)
    run.snakemake("wtheta")
    assert {"recover", "null_tests_figures", "joint_figures"} <= run.planned()

    keep = {"depth": [None, "99%"]}
    lens = wt.Survey(
        "lens_mask.fits", tracers={"depth": "lens_depth.fits"}, tracer_nside=256, keep=keep
    )
    qso = wt.Survey("qso_mask.fits", tracers={"scan": "qso_depth.fits"}, tracer_nside=256)
    samples = [lens.sample("lens.fits", redshift="z"), qso.counts("qso_counts.fits", name="qso")]
    bins, options = (
        wt.Bins.from_edges([10, 15, 30, 60]),
        {"mocks": 20, "patches": 16, "compare": []},
    )
    expected = wt.measure(samples, bins, cross=[("total", "qso")], **options)
    found = wt.Result.load(run.results / "bright/data_vector.fits")
    assert np.isnan(found.w).sum() == 2
    np.testing.assert_allclose(found.w / found.error, expected.w / expected.error, atol=1e-3)
    written = sacc.Sacc.load_fits(str(run.results / "bright/data_vector.sacc"))
    np.testing.assert_array_equal(written.mean, found.w[np.isfinite(found.w)])

    centres = {"measure": config["measure"] | {"patches": "centres.txt"}}
    (tmp_path / "centres.txt").write_text((run.results / "qso/patch_centres.txt").read_text())
    assert "measure" in run.planned("wtheta", changes=centres)


def test_catwise_needs_at_most_fifteen_lines(real_data, tmp_path):
    text = example("docs/your-survey.md", "counts:")
    assert len(text.splitlines()) <= 15
    (tmp_path / "catwise").symlink_to(real_data / "catwise")
    run = Run(tmp_path, yaml.safe_load(text) | {"calibration": {"mocks": 0}, "compare": []})
    run.snakemake("wtheta")
    result = wt.Result.load(run.results / "bright/data_vector.fits")
    assert ((result.w_uniform - result.w) > 2 * result.error).all()


def test_des_photometry_gives_redshifts_like_gradient_boostings(real_data, tmp_path):
    (tmp_path / "grizY.fits.gz").symlink_to(real_data / "des_spectra/grizY.fits.gz")
    run = Run(tmp_path, yaml.safe_load(example("docs/red-sequence.md", "photometry:")))
    assert "Stars are not removed" in run.snakemake()

    spectra = Table.read(run.results / "lrg/spectra.fits")
    judges = Table.read(run.results / "lrg/redshifts_of_spectra.fits")
    red = judges[judges["held_out"] & (judges["chi2"] < 6) & (judges["z_red"] > 0.15)]

    def features(table):
        mag = np.where(np.abs(table["gaap"]) < 90, table["gaap"], np.nan)
        return np.c_[np.diff(mag), table["ref_mag"]]

    training = spectra[~spectra["held_out"]]
    rival = HistGradientBoostingRegressor(loss="absolute_error", max_iter=300, random_state=0)
    theirs = rival.fit(features(training), training["z_spec"]).predict(features(red))
    assert len(red) > 500
    ours, theirs = (scatter(z, red["z_spec"]) for z in (red["z_red"], theirs))
    print(f"Scatter {ours:.4f} on {len(red)} galaxies; gradient boosting {theirs:.4f}")
    assert ours < 1.1 * theirs
