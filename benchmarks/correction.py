"""The default correction's error on the wide survey, before and after calibration."""

import numpy as np
from common import row
from wide import ANGLES, CLEAN, MOCKS, TYPICAL, UNUSUAL, USUAL, Case, each, signed, with_error
from wide_jobs import calibrated, corrected, curves, measured, sigma

HALOES = [CLEAN._replace(haloes=True), TYPICAL._replace(haloes=True)]
SMALL = [TYPICAL._replace(small=True), Case("smooth", 0.4, small=True)]
GROUPS = [[*USUAL, *UNUSUAL, TYPICAL._replace(tracers=50), Case("smooth", 0.4)], HALOES, SMALL]
"""The cases of a group share their σ."""
WITH_ERRORS = 3
SINGLY = [TYPICAL]

cases = [case for group in GROUPS for case in group]
each(corrected, ((case, k) for case in cases for k in range(MOCKS)))
each(measured, ((case, k, "judging") for case in USUAL + UNUSUAL for k in range(WITH_ERRORS)))
separate = dict(zip(cases, each(calibrated, ((c, 0, "separate") for c in cases)), strict=True))

row("Selection", "Uncorrected", "Corrected", "Calibrated", "Scatter", "Map", "Problem")
row(*["---"] * 7)
quoted, seen = [], []
for group in GROUPS:
    scale = sigma(USUAL if CLEAN in group else group)
    for case in group:
        (true, raw, uniform), (table, problem) = curves(case), separate[case]
        final, weights = (
            raw + table.shift(raw, uniform),
            ANGLES.judged / ANGLES.judged.sum() / scale,
        )
        noise = np.sqrt(weights @ table.covariance(raw.mean(0), uniform.mean(0)) @ weights)
        error = signed(final - true, scale)
        row(
            case,
            f"{signed(uniform - true, scale).mean():.1f}",
            with_error(signed(raw - true, scale)),
            with_error(error, noise),
            f"{error.std(ddof=1):.2f}",
            f"{np.mean([corrected(case, k)[1] for k in range(MOCKS)]):.3f}",
            problem,
        )
        if case in USUAL + UNUSUAL:
            pairs = [measured(case, k, "judging") for k in range(WITH_ERRORS)]
            quoted += [table.calibrated(*pair).error ** 2 for pair in pairs]
            seen.append(final.var(axis=0, ddof=1))
ratio = np.sqrt(np.mean(quoted, axis=0) / np.mean(seen, axis=0))[ANGLES.judged]
print(f"\nQuoted errors over scatter: {ratio.mean():.2f}, {ratio.min():.2f} to {ratio.max():.2f}\n")

row("Selection", "Five mocks, each with its own calibration", "Mean", "With the separate one")
row(*["---"] * 4)
each(calibrated, ((case, k, "judging") for case in SINGLY for k in range(5)))
for case in SINGLY:
    tables = [calibrated(case, k, "judging")[0] for k in range(5)]
    true, raw, uniform = curves(case)[:, :5]
    shifts = np.array([table.shift(w, u) for table, w, u in zip(tables, raw, uniform, strict=True)])
    errors = signed(raw + shifts - true, sigma())
    shared = signed(raw + separate[case][0].shift(raw, uniform) - true, sigma())
    row(case, ", ".join(f"{e:+z.2f}" for e in errors), with_error(errors), with_error(shared))
