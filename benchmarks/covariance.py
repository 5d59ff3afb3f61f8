"""The covariances of five bins and their neighbours' crosses, against mocks of `wide`.

There are two sets of 200, since the scatter of one is itself uncertain by 5%.
This takes about 25 core-minutes, and goes on where it was if it is stopped.
"""

from functools import cache
from itertools import pairwise

import numpy as np
from common import row
from wide import CONFIG, each, kept, sky

import wtheta as wt
from wtheta.clustering.bins import Bins
from wtheta.clustering.map_engine import GridEstimator
from wtheta.clustering.survey import correlations
from wtheta.covariance.joint import MEANINGS
from wtheta.inference.likelihood import hartlap
from wtheta.inference.model import minimum_angle
from wtheta.seeds import stream
from wtheta.simulate.lenses import BINS
from wtheta.simulate.lognormal import Fields, poisson_points
from wtheta.sky.sample import Sample
from wtheta.theory import Cosmology, matter_spectra

ANGLES, MOCKS, SURVEYS, PATCHES = Bins(2.5, 250, 20), 200, 4, 100
PAIRS = [*((name, name) for name in BINS), *pairwise(BINS)]


@cache
def tools() -> tuple[np.ndarray, Fields, GridEstimator]:
    footprint = sky(False).footprint
    spectra = matter_spectra(Cosmology(), [lens.redshifts for lens in BINS.values()])
    return (
        CONFIG["synthetic"]["bias"] ** 2 * spectra,
        Fields(footprint.resampled(1024)),
        GridEstimator(footprint.resampled(2048), ANGLES, steps=20),
    )


def galaxies(index: int, use: str) -> dict[str, Sample]:
    (spectra, fields, _), rng = tools(), stream(CONFIG["seed"], "covariance", use, index)
    return {
        name: Sample.from_points(poisson_points(sky(False).footprint, field, lens.density, rng))
        for (name, lens), field in zip(BINS.items(), fields.lognormal(spectra, rng), strict=True)
    }


@kept
def mock_w(index: int) -> np.ndarray:
    return tools()[2](correlations(galaxies(index, "judging"), PAIRS)).ravel()


@kept
def analysed(index: int) -> dict[str, np.ndarray]:
    """Each covariance of one more survey, measured as a user would."""
    survey, samples = wt.Survey(sky(False).footprint), {}
    for name, points in galaxies(index, "judged surveys").items():
        table = dict(zip(("ra", "dec"), points.angles, strict=True))
        samples[name] = survey.sample(table, nz=BINS[name].redshifts)
    result = wt.measure(samples, ANGLES, cross=PAIRS, patches=PATCHES, threads=1)
    return {kind: result.covariance_of(kind) for kind in MEANINGS}


def chi2(offsets: np.ndarray, covariance: np.ndarray, entries: np.ndarray, kind: str) -> float:
    """The mean for each degree of freedom. The jackknife gets its Hartlap factor."""
    count, given = entries.sum(), offsets[:, entries]
    if kind == "jackknife" and count + 2 >= PATCHES:
        return np.nan
    weighted = np.linalg.solve(covariance[np.ix_(entries, entries)], given.T).T
    return np.mean(weighted * given) * (hartlap(PATCHES, count) if kind == "jackknife" else 1)


def compare(w: np.ndarray, surveys: list[dict[str, np.ndarray]], label: str) -> None:
    """A row for each kind, with the range over the surveys, and one for their mean."""
    offsets = (w - w.mean(axis=0)) * np.sqrt(len(w) / (len(w) - 1))
    cuts = {name: minimum_angle(8, lens.redshifts.mean, Cosmology()) for name, lens in BINS.items()}
    linear = np.concatenate([ANGLES.between(max(cuts[a], cuts[b]), np.inf) for a, b in PAIRS])
    parts = [linear & (np.arange(len(linear)) // ANGLES.count == k) for k in range(len(PAIRS))]
    for kind in MEANINGS:
        own = [survey[kind] for survey in surveys]
        for name, covariances in (("each", own), ("mean", [np.mean(own, axis=0)])):
            errors = np.sqrt([np.diag(c) for c in covariances])
            ratios = errors / offsets.std(axis=0)
            figures = (
                [ratios[:, part].mean(axis=1) for part in parts],
                ratios[:, linear],
                [np.mean((np.abs(offsets) < e)[:, linear]) for e in errors],
                [chi2(offsets, c, linear, kind) for c in covariances],
                [np.mean([chi2(offsets, c, part, kind) for part in parts]) for c in covariances],
            )
            row(label, kind, name, *(f"{np.min(x):.2f}–{np.max(x):.2f}" for x in figures))


if __name__ == "__main__":
    mocks = np.array(each(mock_w, [(k,) for k in range(2 * MOCKS)]))
    measured = each(analysed, [(k,) for k in range(SURVEYS)])
    row("Mocks", "Kind", "Survey", "By correlation", "By entry", "Within 1σ", "χ²: all", "χ²: one")
    row(*["---"] * 8)
    for label, chosen in (("first", mocks[:MOCKS]), ("second", mocks[MOCKS:]), ("both", mocks)):
        compare(chosen, measured, label)
