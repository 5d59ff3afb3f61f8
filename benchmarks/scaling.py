"""Ten times KiDS-Bright's galaxies, by density and by area, from a catalogue to w(θ)."""

import tempfile

import healpy as hp
import numpy as np
from common import measure_command, row, run, workflow_command

from wtheta.calibration.spectra import PIECES
from wtheta.io import products, store
from wtheta.simulate.lognormal import Fields, poisson_points
from wtheta.sky.maps import Footprint, SkyMap
from wtheta.sky.sample import Sample

CASES = {"base": (900, 0.36), "10× density": (900, 3.6), "10× area": (9000, 0.36)}
"""Unmasked deg², and galaxies per arcmin²."""
TRACERS = ("depth", "seeing", "dust")


def write_survey(folder: str, area: float, density: float) -> None:
    """A cap with an nside 4096 mask that loses 15% to holes, and tracers that vary by 1° tile."""
    rng, provenance = np.random.default_rng(0), store.Provenance()
    radius = np.arccos(1 - np.radians(1) ** 2 * area / 0.85 / (2 * np.pi))
    pixels = np.sort(hp.query_disc(2048, hp.ang2vec(0, -30, lonlat=True), radius, nest=True))
    pixels = pixels[rng.random(len(pixels)) < 0.85]
    footprint = Footprint(2048, pixels, np.ones(len(pixels), np.float32))
    (field,) = Fields(footprint.resampled(2048)).lognormal(0.2 * PIECES.sum(0)[None, None], rng)
    galaxies = Sample.from_points(poisson_points(footprint, field, density, rng))
    store.write_table(f"{folder}/galaxies.fits", products.sample_table(galaxies), provenance)
    products.write_map(
        f"{folder}/mask.fits", footprint.resampled(4096), products.FRACTION, provenance
    )
    tiles = footprint.resampled(64).pixels
    for name in TRACERS:
        products.write_map(
            f"{folder}/{name}.fits", SkyMap(64, tiles, rng.random(len(tiles))), name, provenance
        )


if __name__ == "__main__":
    base = {}
    for case, size in CASES.items():
        with tempfile.TemporaryDirectory() as folder:
            write_survey(folder, *size)
            survey = {"catalogue": f"{folder}/galaxies.fits", "mask": f"{folder}/mask.fits"}
            corrected = {
                "tracers": {n: f"{folder}/{n}.fits" for n in TRACERS},
                "calibration": {"mocks": 0},
            }
            commands = {
                "command": measure_command(survey["catalogue"], folder, "--mask", survey["mask"]),
                "workflow, with a SOM": workflow_command(folder, survey=survey, **corrected),
            }
            for interface, command in commands.items():
                seconds, memory = run(command)
                row(
                    case,
                    interface,
                    f"{seconds:.0f} s",
                    f"{seconds / base.setdefault(interface, seconds):.1f}×",
                    f"{memory:.1f} GB",
                )
