"""Other codes' w(θ), each as its users would run it. Angles are in degrees, and bins in arcmin."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

EDGES = np.geomspace(3, 300, 31)
PATCHES, THREADS = 31, 2
BINNING = {"min_sep": 3, "max_sep": 300, "nbins": 30, "sep_units": "arcmin"}
JACKKNIFE = {"var_method": "jackknife", "cross_patch_weight": "match", "num_threads": THREADS}
DEGREES = {"ra_units": "deg", "dec_units": "deg"}


def treecorr_randoms(galaxies: object, randoms: object) -> np.ndarray:
    """At its defaults, from two of its catalogues that have patches."""
    import treecorr

    dd, dr, rr = (treecorr.NNCorrelation(**BINNING, **JACKKNIFE) for _ in range(3))
    dd.process(galaxies)
    dr.process(galaxies, randoms)
    rr.process(randoms)
    return dd.calculateXi(rr=rr, dr=dr)[0]


def treecorr_pixels(pixels: object) -> np.ndarray:
    """At its defaults, from a catalogue of pixels with their contrast and unmasked fraction."""
    import treecorr

    kk = treecorr.KKCorrelation(**BINNING, **JACKKNIFE)
    kk.process(pixels)
    kk.estimate_cov("jackknife", cross_patch_weight="match")
    return kk.xi


def treecorr_files(galaxies: str, randoms: str, output: str) -> None:
    """The whole of a script that starts from FITS files."""
    import treecorr
    from astropy.table import Table

    d, r = ({"ra": t["RA"], "dec": t["DEC"]} for t in map(Table.read, (galaxies, randoms)))
    data = treecorr.Catalog(**d, **DEGREES, npatch=PATCHES, rng=np.random.default_rng(0))
    random = treecorr.Catalog(**r, **DEGREES, patch_centers=data.patch_centers)
    np.save(output, treecorr_randoms(data, random))


def corrfunc(points: Path) -> dict | None:
    """The seconds and counts of a catalogue's own pairs, if CORRFUNC names a Python with it."""
    if python := os.environ.get("CORRFUNC"):
        command = [python, __file__, "corrfunc_pairs", str(points)]
        return json.loads(
            subprocess.run(command, check=True, capture_output=True).stdout.splitlines()[-1]
        )
    return None


def corrfunc_pairs(points: str) -> None:
    from time import perf_counter

    from Corrfunc.mocks import DDtheta_mocks

    (ra, dec), start = np.load(points), perf_counter()
    pairs = DDtheta_mocks(1, THREADS, EDGES / 60, ra, dec)["npairs"]
    print(json.dumps({"seconds": perf_counter() - start, "pairs": pairs.tolist()}))


if __name__ == "__main__":
    {"corrfunc_pairs": corrfunc_pairs, "treecorr_files": treecorr_files}[sys.argv[1]](*sys.argv[2:])
