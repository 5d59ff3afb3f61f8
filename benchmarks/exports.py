"""The exported weights, clones and map of the wide survey, read back and measured by others' code.

Points are put in pixels of nside 1024 by healpy, and TreeCorr counts the pairs of pixels.
"""

import tempfile
from pathlib import Path

import healpy as hp
import numpy as np
import treecorr
from astropy.table import Table
from common import row
from peers import DEGREES
from wide import (
    ANGLES,
    LENS,
    MOCKS,
    TYPICAL,
    USUAL,
    Case,
    default,
    each,
    effect,
    kept,
    mock,
    sky,
    with_error,
)
from wide_jobs import curves, sigma

import wtheta as wt
from wtheta.seeds import stream
from wtheta.sky.pixels import sky_angles
from wtheta.sky.sample import Sample

NSIDE, CLONES, FEW = 1024, 10, 4
EDGES = ANGLES.edges[np.flatnonzero(ANGLES.judged)[0] :][: ANGLES.judged.sum() + 1]
BANDS = [2, 50, 100, 200, 400]

treecorr.set_max_omp_threads(1)  # More would hang a forked worker.


def counts(ra: np.ndarray, dec: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    pixels = hp.ang2pix(NSIDE, ra, dec, nest=True, lonlat=True)
    return np.bincount(pixels, weights, 12 * NSIDE**2)[sky(False).tracers.grid.pixels]


def contrast(data: np.ndarray, randoms: np.ndarray) -> treecorr.Catalog:
    """Whose weighted correlation is Landy–Szalay's."""
    used = randoms > 0
    ra, dec = sky_angles(sky(False).tracers.grid.xyz[used])
    delta = data[used] / randoms[used] * randoms.sum() / data.sum() - 1
    return treecorr.Catalog(ra=ra, dec=dec, **DEGREES, k=delta, w=randoms[used])


def correlation(*catalogues: treecorr.Catalog) -> np.ndarray:
    pairs = treecorr.KKCorrelation(
        min_sep=EDGES[0],
        max_sep=EDGES[-1],
        nbins=len(EDGES) - 1,
        sep_units="arcmin",
        bin_slop=1,
        angle_slop=1,
        verbose=0,
    )
    pairs.process(*catalogues)
    return pairs.xi


def band_powers(data: np.ndarray) -> list[float]:
    grid, full = sky(False).tracers.grid, np.zeros(12 * 256**2)
    np.add.at(full, grid.pixels // 16, data / data.sum() - grid.values / grid.values.sum())
    power = hp.anafast(hp.reorder(full, n2r=True), lmax=BANDS[-1] - 1, iter=0)
    return np.add.reduceat(power * (2 * np.arange(len(power)) + 1), BANDS[:-1])


def through_files(galaxies: Sample, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    """By pixel: the galaxies, their total weight, the clones, and 1 + δ_OR."""
    method = default(False, TYPICAL.tracers)
    galaxies = galaxies.with_columns(input_row=np.arange(len(galaxies)))
    found = wt.correct(wt.Galaxies(wt.Survey(method.footprint), "4", galaxies), method)
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{name}.fits") for name in ("weights", "clones", "selection")]
        found.save_weights(paths[0])
        found.save_clones(paths[1], CLONES, seed=int(rng.integers(2**31)))
        found.save_selections(paths[2])
        weights, clones = map(Table.read, paths[:2])
        return (
            counts(weights["RA"], weights["DEC"]),
            counts(weights["RA"], weights["DEC"], weights["TOTAL_WEIGHT"]),
            counts(clones["RA"], clones["DEC"]),
            1 + hp.read_map(paths[2], nest=True, partial=True)[method.tracers.grid.pixels],
        )


@kept
def read_back(case: Case, index: int) -> dict[str, np.ndarray]:
    own, drawn, rng = sky(False), mock(case, index), stream(1, "exports", str(case), index)
    area, truth = own.tracers.grid.values, own.survey.grid.expected(effect(case).selection, NSIDE)
    data, weighted, clones, selection = through_files(drawn.galaxies, rng)
    versions = [contrast(data, truth), contrast(weighted, area), contrast(data, clones)]
    result = {"auto": np.array([correlation(version) for version in versions])}
    if case == TYPICAL:
        other = own.survey.parent(drawn.field, LENS.density, rng).thinned()
        clean = contrast(counts(*other.angles), area)
        result["cross"] = np.array([correlation(version, clean) for version in versions])
        maps = counts(*drawn.parent.thinned().angles), weighted, data / selection, data
        result["power"] = np.array([band_powers(m) for m in maps])
    return result


def stacked(case: Case, key: str, count: int) -> np.ndarray:
    return np.stack([read_back(case, k)[key] for k in range(count)], axis=1)


each(read_back, ((case, k) for case in USUAL for k in range(MOCKS if case == TYPICAL else FEW)))
scale = sigma()[ANGLES.judged]
print("The error of the map estimator on all mocks, plus the files' difference from it on some.\n")
row("Selection", "Mocks read back", "Weights", "Clones")
row(*["---"] * 4)
for case in USUAL:
    count, (true, raw, _) = MOCKS if case == TYPICAL else FEW, curves(case)
    ours = ((raw - true)[:, ANGLES.judged] / scale).mean(axis=1)
    truth, *files = stacked(case, "auto", count)
    excess = [((w - truth) / scale).mean(axis=1) - ours[:count] for w in files]
    row(case, count, *(with_error(ours.mean() + e, ours.std(ddof=1) / MOCKS**0.5) for e in excess))

truth, *files = stacked(TYPICAL, "cross", MOCKS)
errors = (with_error(((w - truth) / truth.std(axis=0, ddof=1)).mean(axis=1)) for w in files)
print("\nCross-correlation with a clean sample, for weights and clones:", *errors, "\n")
clean, *others = stacked(TYPICAL, "power", MOCKS).mean(axis=1)
row("Pseudo-C_ℓ over the clean catalogue's", *(f"ℓ < {edge}" for edge in BANDS[1:]))
row(*["---"] * len(BANDS))
for name, power in zip(("Weights", "Map", "Uncorrected"), others, strict=True):
    row(name, *(f"{ratio:.3f}" for ratio in power / clean))
