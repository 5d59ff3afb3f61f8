"""An unclustered synthetic survey, taken through the whole red-sequence selection.

Run it with an area in deg² and a seed to print the figures of each bin.
"""

import sys
from functools import cache
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
from astropy.table import Table, vstack

from wtheta.kids.presets import BANDS, RED_SAMPLES
from wtheta.kids.synthetic.photometry import observe
from wtheta.kids.synthetic.populations import BLUE, RED, STAR_DENSITY, Z_MAX, draw_stars
from wtheta.kids.synthetic.spectroscopy import SURVEYS
from wtheta.redsequence import train
from wtheta.redsequence.chain import definitions
from wtheta.redsequence.distributions import (
    RedshiftBin,
    StudentT,
    redshift_distribution,
    scatter,
    summarise_bin,
)
from wtheta.redsequence.purity import fit_star_boundary, star_colours
from wtheta.redsequence.samples import calibrate, find_candidates
from wtheta.seeds import stream

DENSE, LUMINOUS = definitions(RED_SAMPLES)
RED_BINS = [
    RedshiftBin(name, *z) for name, sample in RED_SAMPLES.items() for z in pairwise(sample["edges"])
]
MAIN_BINS, EXTRA_BINS = [*RED_BINS[:3], RED_BINS[5]], RED_BINS[3:5]
TYPICAL_LIMITS = np.array([25.2, 26.2, 26.0, 24.7, 25.3, 24.4, 24.5, 23.9, 23.9])
DEPTH_SCATTER = [0.11, 0.15, 0.15, 0.28, 0.2, 0.2, 0.2, 0.2, 0.2]


def draw_catalogue(area, rng):
    """Observed and true columns of every object. `x`, from 0 to 1, stands for its position."""
    parts = [draw_stars(rng.poisson(STAR_DENSITY * 3600 * area), rng)]
    parts[0]["z"], parts[0]["is_red"] = 0.0, False
    shells = np.linspace(0.01, Z_MAX, 110)
    for population in (RED, BLUE):
        counts = rng.poisson(
            [population.surface_density(*z) * 3600 * area for z in pairwise(shells)]
        )
        z = rng.uniform(np.repeat(shells[:-1], counts), np.repeat(shells[1:], counts))
        parts.append(population.draw(z, rng))
        parts[-1]["z"], parts[-1]["is_red"] = z, population is RED
    true = vstack(parts)
    x = rng.random(len(true))
    tile = (x * area).astype(int)
    limits = rng.normal(TYPICAL_LIMITS, DEPTH_SCATTER, (tile.max() + 1, 9))[tile]
    table = observe(true, limits, rng)
    table.update(true["z", "is_red", "is_star"])
    table["x"], table["region"], table["ref_mag"] = x, (x * 100).astype(int), table["MAG_AUTO"]
    for name, column in (("mag", "MAG_GAAP"), ("mag_err", "MAGERR_GAAP")):
        table[name] = np.column_stack([table[f"{column}_{band}"] for band in BANDS[:5]])
    return table


def draw_spectra(catalogue, area, rng):
    fields = {
        "GAMA": (0, 0.2),
        "SDSS": (0, 0.45),
        "2dFLenS": (0.5, 1),
        "COSMOS": (0.45, 0.45 + 2 / area),
    }
    free, parts = np.ones(len(catalogue), bool), []
    for name, (low, high) in fields.items():
        picks = SURVEYS[name].pick(catalogue, catalogue["z"].data, rng)
        picks = picks[(free & (catalogue["x"] >= low) & (catalogue["x"] < high))[picks["row"]]]
        free[picks["row"]] = False
        parts.append(catalogue[picks["row"]])
        parts[-1]["z_spec"], parts[-1]["survey"] = picks["z_spec"], name
    return vstack(parts)


def colours_of(table):
    return star_colours(*(table[f"MAG_GAAP_{band}"] for band in ("r", "Z", "Ks")))


@cache
def run(area=100, seed=0):
    rng = stream(seed, "red sequence")
    catalogue = draw_catalogue(area, rng)
    spectra = draw_spectra(catalogue, area, rng)
    spectra["held_out"] = rng.random(len(spectra)) < 0.3
    seen = spectra[~spectra["held_out"]]
    model = train(
        seen["mag"], seen["mag_err"], seen["ref_mag"], seen["z_spec"], z_range=(0.05, 0.9)
    )

    def extended(table):
        return table[
            (table["SG_FLAG"] == 1) & (table["SG2DPHOT"] == 0) & (table["IMAFLAGS_ISO"] == 0)
        ]

    with_stars, matched = (
        find_candidates(model, extended(t), l_min=DENSE.l_min) for t in (catalogue, spectra)
    )
    stars = catalogue[catalogue["SG_FLAG"] == 0]
    boundary = fit_star_boundary(colours_of(with_stars), colours_of(stars), rng)
    candidates, matched = (t[~boundary.is_star(colours_of(t))] for t in (with_stars, matched))
    seen, unseen = matched[~matched["held_out"]], matched[matched["held_out"]]
    cuts = {d.name: calibrate(model, candidates, seen, d, area=area) for d in (DENSE, LUMINOUS)}
    members = {name: cut.select(candidates) for name, cut in cuts.items()}
    judges = {name: cut.select(unseen) for name, cut in cuts.items()}
    return SimpleNamespace(**locals())


def judge(survey):
    """Each bin's figures from held-out spectra, and against the truth of all its members."""
    edges, rows = np.linspace(0, 1.2, 241), []
    for z_bin in MAIN_BINS + EXTRA_BINS:
        row = summarise_bin(z_bin, survey.members[z_bin.sample], survey.judges[z_bin.sample])
        members = z_bin.of(survey.members[z_bin.sample])
        shape = StudentT(row["nu"], row["mu"], row["s"])
        nz = redshift_distribution(members["z_red"], members["sigma_z"], shape, edges)
        galaxies = members[~members["is_star"]]
        row["true_scatter"] = scatter(galaxies["z_red"], galaxies["z"])
        row["true_bias"] = np.median(galaxies["z_red"] - galaxies["z"])
        row["galaxies"] = len(galaxies) / len(members)
        row["nz_error"] = np.average(edges[1:] + edges[:-1], weights=nz) / 2 - galaxies["z"].mean()
        rows.append({"bin": z_bin.name} | row)
    return Table(rows)


if __name__ == "__main__":
    table = judge(run(*map(int, sys.argv[1:])))
    table.round(4)
    table["bin", "objects", "true_scatter", "true_bias", "nz_error", "sigma_dz"].pprint_all()
