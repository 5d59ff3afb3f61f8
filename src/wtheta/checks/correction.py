"""How large the systematic was, what the calibration did, and whether to trust the result."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
from astropy.table import Table

from wtheta.calibration.regression import Calibration
from wtheta.checks.verdict import Check
from wtheta.clustering.estimator import Measurement, Pair, label_of
from wtheta.clustering.withheld import why_withheld

MAX_ABSORBED = 0.35
"""A set-up that removes more than this share of the clustering from mocks over-fits."""
MAX_TRIM = 1
"""In σ: the most that a method which should be right as it stands may be shifted."""
DETECTED = 3
"""In σ."""
MAX_MODEL_DEPENDENCE = 0.5
"""In σ: the most that the result may owe to the shape of w, or to the calibration's noise."""
OVERFIT = 3
"""A set-up that leaves w(θ) this many σ too low has removed real clustering."""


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
        problems = {
            "the set-up over-fits": absorbed > MAX_ABSORBED,
            "the data lie outside the calibration mocks": calibration.leverage(*measured) > 1,
            "the correction needs more than a trim": (
                calibration.faithful and abs(row["calibration"]) > MAX_TRIM
            ),
            "it depends on the shape of w": row["shape_dependence"] > MAX_MODEL_DEPENDENCE,
            "the calibration needs more mocks": row["calibration_noise"] > MAX_MODEL_DEPENDENCE,
        }
        problem = "; ".join(text for text, found in problems.items() if found) or "none"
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
    setup = " and ".join(dict.fromkeys(setups.values()))
    if setup and (bare := {name for pair in measurements for name in pair} - setups.keys()):
        yield Check(f"There are no tracers, and so no correction, for {', '.join(sorted(bare))}.")
    if not setup:
        yield Check("w(θ) is not corrected for observing conditions, which takes tracers.")
    elif not len(assessment):
        yield Check("The correction is not calibrated, so its own error is not known.", False)
    else:
        labels = [label_of((row["first"], row["second"])) for row in assessment]
        moved, added = assessment["systematic"], assessment["calibration"]
        worst, rows = int(np.argmax(np.abs(moved))), zip(labels, assessment["problem"], strict=True)
        problems = [f"{label} ({problem})" for label, problem in rows if problem != "none"]
        trust = f"Do not trust {', '.join(problems)}." if problems else "The result can be trusted."
        size, shift = f"{moved[0]:+z.1f}σ", f"{added[0]:+z.1f}σ"
        if len(labels) > 1:
            size = f"{moved.mean():+z.1f}σ on average, and {labels[worst]} by {moved[worst]:+z.1f}σ"
            shift = f"{added.min():+z.1f}σ to {added.max():+z.1f}σ"
        yield Check(
            f"Observing conditions moved w(θ) by {size}. The `{setup}` correction removed that, "
            f"and calibration moved w by {shift}. {trust}",
            passed=not problems,
        )


def check_compared(
    measurements: Mapping[Pair, Measurement], compared: Mapping[str, Mapping[Pair, Measurement]]
) -> Iterator[Check]:
    """On other set-ups, beside a calibrated w(θ)."""
    for name, version in compared.items():
        deficit = max(m.mean_sigma(m.w - version[pair].w) for pair, m in measurements.items())
        if deficit > OVERFIT:
            yield Check(f"The set-up {name} over-fits: its w(θ) is {deficit:.0f}σ too low.", False)


def _absorbed(calibration: Calibration, data: Measurement) -> float:
    """The share of an autocorrelation that the correction takes out of the mocks.

    Clustering that is too weak to detect counts as if it were `DETECTED`.
    """
    judged = data.judged
    true, raw = (w[:, judged].mean() for w in (calibration.true, calibration.raw))
    return float((true - raw) / max(true, DETECTED * data.error[judged].mean()))
