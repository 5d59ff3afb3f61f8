"""How often the verdict on the wide survey raises a false alarm, and how often it finds a fault.

Give `tuning` to use other seeds than those that judge.
"""

import sys
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from common import row
from wide import CLEAN, TYPICAL, UNUSUAL, USUAL, Case, each, effect, kept, mock, signed, sky
from wide_jobs import PAIR, calibrated, measured

import wtheta as wt
from wtheta.clustering.estimator import Measurement
from wtheta.clustering.fields import Correlation
from wtheta.config.wide import TRACERS
from wtheta.sky.tracers import Tracers

USE, MOCKS = ("tuning", 4) if "tuning" in sys.argv else ("judging", 20)


class Trial(NamedTuple):
    case: Case
    culprit: str = ""
    structure: float = 0
    """The rms of the true density in the culprit, over its own. With none, it is left out."""

    def __str__(self) -> str:
        fault = f"with {self.structure:.1%} of real structure" if self.structure else "left out"
        return f"{self.case}; `{self.culprit}` {fault}" if self.culprit else str(self.case)


SOUND = [Trial(case) for case in (CLEAN, TYPICAL, USUAL[4], USUAL[7], UNUSUAL[0])]
FAULTY = [
    Trial(Case("smooth", 0.18), "ebv"),
    Trial(Case("steps", 0.22), "seeing_z"),
    Trial(Case("stars", 0.085), "stars"),
    Trial(TYPICAL, "ebv", 0.03),
    Trial(TYPICAL, "sky_z", 0.05),
]


@lru_cache(maxsize=1)
def trained(left_out: str) -> tuple[wt.Survey, wt.Method]:
    return survey_with(sky(False).tracers.maps, left_out)


def survey_with(maps: dict[str, np.ndarray], left_out: str = "") -> tuple[wt.Survey, wt.Method]:
    own = sky(False)
    tracers = Tracers(own.tracers.grid, {name: maps[name] for name in TRACERS})
    survey = wt.Survey(own.footprint, tracers=tracers)
    return survey, wt.train(survey, {"tracers": [name for name in TRACERS if name != left_out]})


@kept
def judged(trial: Trial, index: int, use: str) -> tuple[float, str, bool]:
    """What is left in w(θ) in σ, the verdict, and whether a failed check names the culprit.

    A separate mock gives the calibration and the jackknife.
    """
    own, drawn = sky(False), mock(trial.case, index, use)
    if trial.structure:
        maps, culprit = own.tracers.maps, own.tracers.maps[trial.culprit]
        density = Tracers(own.survey.grid, {"": drawn.field.values}).coarsened(1024).maps[""]
        mixed = culprit + trial.structure * culprit.std() * density / density.std()
        survey, method = survey_with(maps | {trial.culprit: mixed})
    else:
        survey, method = trained(trial.culprit)
    galaxies = {"4": wt.Galaxies(survey, "4", drawn.galaxies)}
    correction = wt.correct(galaxies, method)
    selections = effect(trial.case).selection, correction.selections["4"], None
    true, *curves = own.estimator([Correlation.auto(drawn.galaxies, s) for s in selections])
    shared = TYPICAL if trial.culprit else trial.case
    raw, uniform = (
        {PAIR: Measurement(m.bins, w, m.resamplings - m.w + w)}
        for w, m in zip(curves, measured(shared, 0, "separate"), strict=True)
    )
    tables = {PAIR: calibrated(shared, 0, "separate")[0]}
    result = wt.Result.of(galaxies, uniform).corrected({"4": "som"}, raw, tables)
    verdict = result.tested(wt.null_tests(galaxies, raw, correction, seed=index)).verdict
    named = any(f"`{trial.culprit}`" in c.text for c in verdict.checks if c.status == "fail")
    print(trial, index, verdict.lines[:-1], file=sys.stderr)
    return signed(result.w - true, result.error), verdict.status, named


each(calibrated, ((trial.case, 0, "separate") for trial in SOUND))
row("Selection", "Mocks", "Left in w(θ), in σ", "Pass", "Inconclusive", "Fail", "Named")
row(*["---"] * 7)
for trial in SOUND + FAULTY:
    left, statuses, named = zip(*each(judged, ((trial, k, USE) for k in range(MOCKS))), strict=True)
    counts = (statuses.count(status) for status in ("pass", "inconclusive", "fail"))
    row(trial, MOCKS, f"{np.mean(left):+z.2f}", *counts, sum(named) if trial.culprit else "")
