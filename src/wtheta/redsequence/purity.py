"""Stars among the candidates, and the reach of the photometry (V20 Sect. 3.2)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from astropy.table import Table
from sklearn.svm import LinearSVC

from wtheta.errors import InputError
from wtheta.magnitudes import NON_DETECTION, to_mag
from wtheta.redsequence.afterburner import COVERAGE_WIDTH
from wtheta.redsequence.colours import as_floats, is_magnitude
from wtheta.redsequence.splines import slices

MIN_PER_CLASS = 50
MAX_PER_CLASS = 20_000

DEPTH_SIGNAL = 3.0
MAX_SHALLOW_SHARE = 0.05
"""A band bounds a sample if more than this share is below a signal-to-noise of `DEPTH_SIGNAL`."""


def star_colours(r: np.ndarray, z: np.ndarray, ks: np.ndarray) -> np.ndarray:
    """(r − Z, r − Ks), of shape (N, 2), with NaN for a colour that was not measured."""
    mag = np.column_stack([as_floats(band) for band in (r, z, ks)])
    mag[~is_magnitude(mag)] = np.nan
    return mag[:, :1] - mag[:, 1:]


@dataclass(frozen=True)
class StarBoundary:
    """Stars lie below the line r − Ks = intercept + slope (r − Z)."""

    intercept: float
    slope: float

    def is_star(self, colours: np.ndarray) -> np.ndarray:
        """Whether objects fall on the stars' side. Those that lack a colour do not."""
        return colours[:, 1] < self.intercept + self.slope * colours[:, 0]


def fit_star_boundary(
    candidates: np.ndarray, stars: np.ndarray, rng: np.random.Generator
) -> StarBoundary:
    """A linear SVM between the `star_colours` of red-sequence candidates and confident stars."""
    classes = []
    for name, colours in (("red-sequence candidates", candidates), ("confident stars", stars)):
        measured = colours[np.isfinite(colours).all(axis=1)]
        if len(measured) < MIN_PER_CLASS:
            raise InputError(
                f"Only {len(measured)} {name} have all three `star_bands`; telling stars from "
                f"galaxies needs {MIN_PER_CLASS}. Use a larger area, or check those columns."
            )
        classes.append(rng.choice(measured, min(len(measured), MAX_PER_CLASS), replace=False))
    is_galaxy = np.repeat([True, False], [len(colours) for colours in classes])
    svm = LinearSVC(class_weight="balanced", dual=False).fit(np.vstack(classes), is_galaxy)
    by_z, by_ks = svm.coef_[0]
    if by_ks <= 0:
        raise InputError(
            "The stars are no bluer in r − Ks than the galaxies. Check the order of the bands, "
            "and the condition for a confident `star`."
        )
    return StarBoundary(float(-svm.intercept_[0] / by_ks), float(-by_z / by_ks))


def purity(z_red: np.ndarray, is_star: np.ndarray, z_range: tuple[float, float]) -> Table:
    """`z_min, z_max, count, purity`: the share on the galaxies' side in each slice (V20 Fig. 4)."""
    count, edges = np.histogram(z_red, slices(*z_range, COVERAGE_WIDTH))
    share = 1 - np.histogram(z_red[is_star], edges)[0] / np.where(count, count, np.nan)
    return Table({"z_min": edges[:-1], "z_max": edges[1:], "count": count, "purity": share})


def depth_check(mag: np.ndarray, limits: np.ndarray, bands: Sequence[str]) -> Table:
    """`band, undetected, shallow, bounded`: whether the survey's depth cuts into a sample.

    `mag` and the 1σ `limits` have shape (N, bands). `undetected` and `shallow` are the shares of
    the sample with no detection, and with none or a weak one.
    """
    mag = as_floats(mag)
    shallow = np.mean(mag > as_floats(limits) + to_mag(DEPTH_SIGNAL), axis=0)
    return Table(
        [list(bands), np.mean(mag == NON_DETECTION, axis=0), shallow, shallow > MAX_SHALLOW_SHARE],
        names=("band", "undetected", "shallow", "bounded"),
    )
