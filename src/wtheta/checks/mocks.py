"""What the tests on mocks must show."""

from collections.abc import Iterator

import numpy as np
from astropy.table import Table

from wtheta.checks.correction import OVERFIT
from wtheta.checks.verdict import Check
from wtheta.simulate.lognormal import RESOLVED
from wtheta.sky.pixels import pixel_size
from wtheta.validation.recovery import DEFAULT, Outcome, against_theory

TOLERANCE = 0.3
"""In σ: the most that a calibrated recovery may leave, beyond twice its error."""
ERROR_RANGE = 0.7, 1.4
"""Of quoted errors over the scatter between mocks."""

STUDIES = {
    "main": "the default",
    "methods": "the other method, calibrated,",
    "halved": "the default, unaware that the clustering is halved,",
    "doubled": "the default, unaware that the clustering is doubled,",
    "tilted": "the default, unaware that the spectrum is tilted,",
    "cross": "the default, for cross-correlated samples,",
}


def check_validation(outcome: Outcome, theory: np.ndarray, nside: int) -> Iterator[Check]:
    """The default's recovery, the mocks against `theory`, and any set-up that over-fits."""
    table = outcome.table()
    yield check_recovery("the default correction", table[table["recovery"] == DEFAULT])
    true, bins = outcome.arrays["true"][:, 0], outcome.bins
    smallest = min(RESOLVED * pixel_size(nside), bins.centres[bins.judged][-1])
    resolved = bins.judged & (bins.centres >= smallest)
    ratio, error = against_theory(true, theory, resolved)
    low, high = bins.centres[resolved][[0, -1]]
    yield Check(
        f"Over {low:.0f}–{high:.0f}′, the mean w(θ) of {len(true)} mocks is {ratio:.3f} ± "
        f"{error:.3f} times the theory's.",
        passed=abs(ratio - 1) < 3 * error,
    )
    for row in table[table["signed_sigma"] < -OVERFIT]:
        yield Check(
            f"The set-up {row['recovery']} over-fits: it takes real clustering out of the mocks, "
            f"and leaves w(θ) {-row['signed_sigma']:.1f}σ too low. Do not use it as it is."
        )


def check_recovery(what: str, rows: Table) -> Check:
    worst = rows[np.argmax(rows["recovered_sigma"] - 2 * rows["recovered_sigma_err"])]
    return Check(
        f"On mocks with systematics of up to {rows['biased_sigma'].max():.1f}σ, {what} leaves "
        f"{rows['recovered_sigma'].mean():.2f}σ on average. Its worst is "
        f"{worst['recovered_sigma']:.2f} ± {worst['recovered_sigma_err']:.2f}σ, for the "
        f"contamination `{worst['bias']}`.",
        passed=bool(worst["recovered_sigma"] < TOLERANCE + 2 * worst["recovered_sigma_err"]),
    )


def check_studies(table: Table, errors: Table) -> Iterator[Check]:
    """Only the default is on trial. The other method is there to be compared with it."""
    for study in dict.fromkeys(table["study"]):
        check = check_recovery(STUDIES[study], table[table["study"] == study])
        yield check._replace(passed=None) if study == "methods" else check
    low, high = errors["judged_bins"].min(), errors["judged_bins"].max()
    yield Check(
        f"Quoted errors are {low:.2f}{f' to {high:.2f}' if high > low else ''} times the scatter "
        "between mocks.",
        passed=bool(ERROR_RANGE[0] < low and high < ERROR_RANGE[1]),
    )


def check_artificial(table: Table) -> Check:
    """From the table of `depletion_table`."""
    real, trend = table[~table["dummy"]], np.abs(table["null_slope"] / table["null_slope_err"])
    paper, ours, dummies = real["response"], real["mapped_response"], trend[table["dummy"]].max()
    recovered = (np.abs(ours - 1) < 0.1 + 3 * real["mapped_response_err"]).all()
    return Check(
        f"A SOM finds {ours.min():.2f} to {ours.max():.2f} of each invented depletion function "
        f"with areas from the maps, and {paper.min():.2f} to {paper.max():.2f} with the paper's "
        "cells, which blur patterns within a tile. The largest trend in a dummy tracer is "
        f"{dummies:.1f} standard errors.",
        passed=bool(recovered and dummies < 3.5),
    )


def check_cross_check(table: Table) -> Check:
    difference = np.abs(table["paper"] - table["map"])
    noise_units = np.sqrt(np.mean((difference / table["clone_noise"]) ** 2))
    return Check(
        f"On {table.meta['area']:.1f} deg², the paper's route (MiniSom, clones, TreeCorr) and ours "
        f"differ by {np.mean(difference / table['w_err']):.2f}σ on average, which is "
        f"{noise_units:.1f} times the shot noise of the clones.",
        passed=bool(noise_units < 3),
    )
