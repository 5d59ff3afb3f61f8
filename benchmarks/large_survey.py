"""A synthetic survey of DES Y6's size, and a tenth of it, from its files to a checked w(θ)."""

import json
import tempfile
from itertools import pairwise
from pathlib import Path

import healsparse as hsp
import numpy as np
from astropy.table import Table, vstack
from common import row, run, snakemake_command

from wtheta.io.store import read_table
from wtheta.simulate.exposures import draw_conditions
from wtheta.simulate.lenses import LensBin
from wtheta.simulate.lognormal import Fields, poisson_points
from wtheta.simulate.systematics import systematic
from wtheta.sky.maps import Footprint, SkyMap
from wtheta.sky.pixels import FINEST, centres, children, parents, sky_angles
from wtheta.theory import Cosmology, matter_spectra

AREA, GALAXIES, TRACERS = 4000, 9_000_000, 20
EDGES = (0.2, 0.4, 0.55, 0.7, 0.85, 0.95, 1.05)
MASK_NSIDE, TRACER_NSIDE = 16384, 4096
HOLES = {16384: 0.02, 8192: 0.02, 4096: 0.02, 1024: 0.02}
"""The share of the pixels of each nside that is masked."""


def write_survey(folder: Path, share: float, seed: int = 1) -> None:
    """galaxies.fits, mask.hsp, the tracers, and a config.json that names them."""
    rng = np.random.default_rng(seed)
    sky = np.arange(12 * 128**2)
    ra, dec = sky_angles(centres(128, sky))
    distance = np.maximum(np.abs((ra + 150) % 360 - 180) / 2.4, np.abs(dec + 38))
    count = int(share * AREA / np.prod([1 - p for p in HOLES.values()]) / 41253 * len(sky))
    region = np.sort(np.argsort(distance)[:count])

    mask = hsp.HealSparseMap.make_empty(32, MASK_NSIDE, bool, bit_packed=True)
    for part in np.array_split(region, 1 + count // 2000):
        pixels, nside = part, 128
        for finer, masked in sorted(HOLES.items()):
            pixels, nside = children(pixels, nside, finer), finer
            pixels = pixels[rng.random(len(pixels), np.float32) > masked]
        mask[pixels] = True
    mask.write(folder / "mask.hsp")

    grid = Footprint(128, region, np.ones(count)).resampled(1024)
    maps, fine = draw_conditions(grid, rng), children(region, 128, TRACER_NSIDE)
    names = [*list(maps)[: TRACERS - 2], "ebv", "stars"]
    for name in names:
        values = maps[name].repeat(len(fine) // len(grid.pixels))
        tracer = hsp.HealSparseMap.make_empty(32, TRACER_NSIDE, np.float32)
        tracer[fine] = values + 0.1 * values.std() * rng.standard_normal(len(fine), np.float32)
        tracer.write(folder / f"{name}.hsp", nocompress=True)

    density = GALAXIES / (len(EDGES) - 1) / (AREA * 3600)
    bins = [LensBin(low, high, density, 1) for low, high in pairwise(EDGES)]
    spectra = 1.8**2 * matter_spectra(Cosmology(), [own.redshifts for own in bins])
    selection, tables = systematic("smooth", 0.08, grid, maps).selection, []
    for own, field in zip(bins, Fields(grid.resampled(2048)).lognormal(spectra, rng), strict=True):
        seen = SkyMap(2048, field.pixels, field.values * selection.at(field.pixels, 2048))
        points = poisson_points(grid, seen, density, rng)
        ra, dec = sky_angles(centres(FINEST, points[mask[parents(points, FINEST, MASK_NSIDE)]]))
        tables.append(Table({"RA": ra, "DEC": dec, "Z": rng.uniform(own.low, own.high, len(ra))}))
    table = vstack(tables)
    table[rng.permutation(len(table))].write(folder / "galaxies.fits")

    survey = {"catalogue": "galaxies.fits", "mask": "mask.hsp", "redshift": "Z"}
    config = {
        "name": "large",
        "survey": survey | {"redshift_error": 0.03},
        "samples": {str(k + 1): f"{b.low} <= Z < {b.high}" for k, b in enumerate(bins)},
        "tracers": {name: f"{name}.hsp" for name in names},
        "measure": {"theta": [2.5, 250], "bins": 20},
    }
    (folder / "config.json").write_text(json.dumps(config))


if __name__ == "__main__":
    row("Share", "Time", "Over the tenth's", "Memory", "Verdict")
    times = []
    for share in (0.1, 1):
        with tempfile.TemporaryDirectory() as folder:
            write_survey(Path(folder), share)
            seconds, memory = run(snakemake_command(folder, "wtheta", f"{folder}/config.json"))
            verdict = read_table(f"{folder}/results/large/bright/wtheta.ecsv").meta["verdict"][0]
        times.append(seconds)
        row(share, f"{seconds:.0f} s", f"{seconds / times[0]:.1f}", f"{memory:.1f} GB", verdict)
