"""The default correction on one mock of the wide survey, and its calibration from one."""

import numpy as np
from wide import ANGLES, MOCKS, USUAL, Case, default, each, effect, kept, mock, sky

from wtheta.calibration.mocks import Calibrator
from wtheta.calibration.regression import Calibration
from wtheta.checks.correction import assess
from wtheta.clustering.estimator import Measurement
from wtheta.clustering.fields import Correlation
from wtheta.clustering.map_engine import measure
from wtheta.config.analysis import Calibration as Settings

PAIR = ("4", "4")


@kept
def corrected(case: Case, index: int) -> tuple[np.ndarray, float]:
    """w(θ) with the true selection, the default's and none; and the rms error of the map."""
    own, galaxies, truth = sky(case.small), mock(case, index).galaxies, effect(case).selection
    found = default(case.small, case.tracers).select(galaxies)
    grid = own.tracers.grid
    error = found.values - own.survey.grid.expected(truth, grid.nside) / grid.values
    w = own.estimator([Correlation.auto(galaxies, s) for s in (truth, found, None)])
    return w, float(np.sqrt(np.average(error**2, weights=grid.values)))


@kept
def measured(case: Case, index: int, use: str) -> list[Measurement]:
    """With jackknife errors: corrected, and not."""
    own, galaxies = sky(case.small), mock(case, index, use).galaxies
    found = default(case.small, case.tracers).select(galaxies)
    wanted = [Correlation.auto(galaxies, selection) for selection in (found, None)]
    return measure(wanted, own.footprint, own.patches, ANGLES)


@kept
def calibrated(case: Case, index: int, use: str) -> tuple[Calibration, str]:
    """The calibration that a survey like this mock would get, and the verdict on it."""
    method, (raw, uniform) = default(case.small, case.tracers), measured(case, index, use)
    calibrator = Calibrator(method, method.footprint, ANGLES, index, use, str(case))
    likenesses = calibrator.likenesses({"4": mock(case, index, use).galaxies}, {PAIR: raw})
    tables = calibrator.calibrations(likenesses, Settings().mocks)
    return tables[PAIR], assess(tables, {PAIR: raw}, {PAIR: uniform})["problem"][0]


def curves(case: Case) -> np.ndarray:
    """The true, corrected and uncorrected w(θ), by mock and bin."""
    return np.stack([w for w, _ in each(corrected, ((case, k) for k in range(MOCKS)))], axis=1)


def sigma(cases: list[Case] = USUAL) -> np.ndarray:
    """The scatter of one survey's true w(θ), pooled over some selections."""
    return np.sqrt(np.mean([curves(case)[0].var(axis=0, ddof=1) for case in cases], axis=0))
