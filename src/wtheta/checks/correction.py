"""How large the systematic was, what the calibration did, and whether to trust the result."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import compress

import numpy as np
from astropy.table import Table

from wtheta.calibration.regression import Calibration
from wtheta.clustering.estimator import Measurement, Pair
from wtheta.clustering.withheld import why_withheld
from wtheta.verdict import Check, Status, label_of

MAX_ABSORBED = 0.35
"""A set-up that removes more than this share of the clustering from mocks over-fits."""
MAX_TRIM = 1
"""In σ: the most that a method which should be right as it stands may be shifted."""
DETECTED = 3
"""In σ."""
MAX_MODEL_DEPENDENCE = 0.5
"""In σ: the most that the result may owe to the shape of w, or to the calibration's noise."""

PROBLEMS: dict[str, tuple[Status, str]] = {
    "the set-up over-fits": ("fail", "Use the default correction, or fewer clusters or tracers."),
    "the data lie outside the calibration mocks": ("fail", "Use the default correction."),
    "the correction needs more than a trim": (
        "fail",
        "Mask the worst conditions with `keep`, or give fewer or finer maps.",
    ),
    "it depends on the shape of w": ("fail", "Use the default correction."),
    "the calibration needs more mocks": ("inconclusive", "Raise the calibration's `mocks`."),
}
"""What `assess` can find, in the order of its tests, with the verdict and the remedy."""


def assess(
    calibrations: Mapping[Pair, Calibration],
    raw: Mapping[Pair, Measurement],
    uniform: Mapping[Pair, Measurement],
) -> Table:
    """One row for each correlation. Sizes are means over the judged angles, in its final σ."""
    rows = []
    for pair, calibration in calibrations.items():
        final = calibration.calibrated(raw[pair], uniform[pair])
        measured = raw[pair].w, uniform[pair].w
        changes = {
            "systematic": uniform[pair].w - final.w,
            "calibration": final.w - raw[pair].w,
            "calibration_noise": np.sqrt(np.diag(calibration.covariance(*measured))),
            "shape_dependence": np.abs(
                replace(calibration, shape=False).shift(*measured) - calibration.shift(*measured)
            ),
        }
        row = {name: final.mean_sigma(change) for name, change in changes.items()}
        absorbed = max(_absorbed(calibrations[name, name], raw[name, name]) for name in pair)
        found = (
            absorbed > MAX_ABSORBED,
            calibration.leverage(*measured) > 1,
            calibration.faithful and abs(row["calibration"]) > MAX_TRIM,
            row["shape_dependence"] > MAX_MODEL_DEPENDENCE,
            row["calibration_noise"] > MAX_MODEL_DEPENDENCE,
        )
        problem = "; ".join(compress(PROBLEMS, found)) or "none"
        rows.append(
            {"first": pair[0], "second": pair[1], **row, "absorbed": absorbed, "problem": problem}
        )
    return Table(rows) if rows else Table(names=("first", "second"), dtype=(str, str))


def check_correction(
    measurements: Mapping[Pair, Measurement], setups: Mapping[str, str], assessment: Table
) -> Iterator[Check]:
    """On a final w(θ), given each sample's correction and the table of `assess`."""
    limits = [m.bins.edges[m.reported.argmax()] for m in measurements.values() if not m.reported[0]]
    if limits:
        reason = why_withheld(measurements.values())
        yield Check(f"Some angles below {max(limits):.3g}′ are withheld. {reason}")
    if setups and (bare := {name for pair in measurements for name in pair} - setups.keys()):
        yield Check(f"There are no tracers, and so no correction, for {', '.join(sorted(bare))}.")
    if not setups:
        yield Check("w(θ) is not corrected for observing conditions.")
    elif not len(assessment):
        text = "The correction is not calibrated, so its own error is not known."
        for name in setups:
            yield Check(text, "inconclusive", "Give the calibration some `mocks`.", (name,))
    else:
        yield _sizes(assessment)
    for row in assessment:
        samples = tuple(dict.fromkeys(map(str, row["first", "second"])))
        if row["problem"] == "none":
            yield Check("The correction's own error is small and known.", "pass", "", samples)
        for problem in filter(PROBLEMS.__contains__, row["problem"].split("; ")):
            yield Check(f"On mocks like the data, {problem}.", *PROBLEMS[problem], samples)


def check_compared(
    measurements: Mapping[Pair, Measurement], compared: Mapping[str, Mapping[Pair, Measurement]]
) -> Iterator[Check]:
    """How far w(θ) moves under other set-ups. They are uncalibrated, so that decides nothing."""
    for name, version in compared.items():
        shifts = {pair: m.mean_sigma(version[pair].w - m.w) for pair, m in measurements.items()}
        yield Check(f"With `{name}` instead, uncalibrated, w(θ) would move by {_spread(shifts)}.")


def _sizes(assessment: Table) -> Check:
    pairs = list(zip(assessment["first"], assessment["second"], strict=True))
    moved, added = (
        _spread(dict(zip(pairs, assessment[name], strict=True)))
        for name in ("systematic", "calibration")
    )
    return Check(
        f"Without a correction, w(θ) would be off by {moved}. Calibration moved it by {added}."
    )


def _spread(sizes: Mapping[Pair, float]) -> str:
    low, high = (extreme(sizes, key=sizes.__getitem__) for extreme in (min, max))
    ends = (f"{sizes[pair]:+z.1f}σ ({label_of(pair)})" for pair in dict.fromkeys((low, high)))
    return " to ".join(ends)


def _absorbed(calibration: Calibration, data: Measurement) -> float:
    """The share of an autocorrelation that the correction takes out of the mocks.

    Clustering that is too weak to detect counts as if it were `DETECTED`.
    """
    judged = data.judged
    true, raw = (w[:, judged].mean() for w in (calibration.true, calibration.raw))
    return float((true - raw) / max(true, DETECTED * data.error[judged].mean()))
