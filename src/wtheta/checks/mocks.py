"""What the tests on mocks must show."""

from collections.abc import Iterator, Sequence

import numpy as np
from astropy.table import Table
from scipy.special import stdtrit

from wtheta.simulate.lognormal import RESOLVED
from wtheta.sky.pixels import pixel_size
from wtheta.validation.recovery import DEFAULT, Outcome, against_theory
from wtheta.verdict import FALSE_ALARMS, Check, graded

TOLERANCE = 0.3
"""In σ: the most that a calibrated recovery may leave, beyond twice its error."""
MAX_ERROR = 0.2
"""In σ. A recovery that is known less well than this is inconclusive."""
OVERFIT = 3
"""A set-up that leaves w(θ) this many σ too low has removed real clustering."""
THEORY = 0.03, 0.1
"""How far the mocks' w may be from the theory's, and the largest error at which that is tested."""
ERROR_RANGE = 0.7, 1.4
"""Of quoted errors over the scatter between mocks."""

LEAST_MOCKS = 20
"""To know that scatter well enough."""

STUDIES = {
    "main": "the default",
    "methods": "the other method, calibrated,",
    "halved": "the default, unaware that the clustering is halved,",
    "doubled": "the default, unaware that the clustering is doubled,",
    "tilted": "the default, unaware that the spectrum is tilted,",
    "cross": "the default, for cross-correlated samples,",
}


def check_recoveries(table: Table, among: int) -> Iterator[Check]:
    """For each sample in `Outcome.table`, how well its own correction does on mocks.

    It is one `among` some samples, which share the false alarms.
    """
    own = table[table["recovery"] == DEFAULT]
    for name in dict.fromkeys(map(str, own["first"])):
        check = check_recovery("the correction", own[own["first"] == name], among)
        yield check._replace(samples=(name,))


def check_validated(table: Table, samples: Sequence[str], among: int) -> Iterator[Check]:
    """The same for some `samples` that are fitted, and so must be among them."""
    checks = {check.samples: check for check in check_recoveries(table, among)}
    missing = "The correction was not tried on mocks of it.", "Add it to `validation.samples`."
    for name in samples:
        yield checks.get((name,), Check(missing[0], "inconclusive", missing[1], (name,)))


def check_mocks(outcome: Outcome, theory: np.ndarray, nside: int) -> Iterator[Check]:
    """The mocks against `theory`, and any set-up that is only compared and over-fits."""
    true, bins, table = outcome.arrays["true"][:, 0], outcome.bins, outcome.table()
    smallest = min(RESOLVED * pixel_size(nside), bins.centres[bins.judged][-1])
    resolved = bins.judged & (bins.centres >= smallest)
    ratio, error = against_theory(true, theory, resolved)
    low, high = bins.centres[resolved][[0, -1]]
    failed = abs(ratio - 1) > THEORY[0] + _errors_allowed(len(true), 10) * error
    yield Check(
        f"Over {low:.0f}–{high:.0f}′, the mean w(θ) of {len(true)} mocks of "
        f"`{outcome.pairs[0][0]}` is {ratio:.3f} ± {error:.3f} times the theory's.",
        graded(failed=failed, unsure=error > THEORY[1]),
        "Raise `mocks.nside`, or check FLASK's settings." if failed else "Raise `mocks.count`.",
    )
    for row in table[(table["signed_sigma"] < -OVERFIT) & (table["recovery"] != DEFAULT)]:
        yield Check(
            f"`{row['recovery']}` was tried only for comparison. It over-fits, and leaves the "
            f"mocks' w(θ) {-row['signed_sigma']:.1f}σ too low.",
            samples=(str(row["first"]),),
        )


def check_recovery(what: str, rows: Table, among: int = 1) -> Check:
    left, error = rows["recovered_sigma"], rows["recovered_sigma_err"]
    allowed = _errors_allowed(rows["mocks"][0], among * len(rows))
    failed = (left > TOLERANCE + allowed * error).any()
    vague = error.max() > MAX_ERROR
    unsure = vague or (left > TOLERANCE + 2 * error).any()
    worst = rows[np.argmax(left)]
    return Check(
        f"On {rows['mocks'][0]} mocks with systematics of up to {rows['biased_sigma'].max():.1f}σ, "
        f"{what} leaves {left.mean():.2f}σ on average. Its worst is {worst['recovered_sigma']:.2f} "
        f"± {worst['recovered_sigma_err']:.2f}σ, for the contamination `{worst['bias']}`."
        + f" Errors of up to {error.max():.2f}σ are too large to be sure."
        * bool(vague),
        graded(failed=failed, unsure=unsure),
        "Use the default correction, calibrated, or mask the worst conditions with `keep`."
        if failed
        else "Raise `mocks.count` and `calibration.mocks`.",
    )


def _errors_allowed(mocks: int, tests: int) -> float:
    """How many standard errors chance may give, when some tests share the false alarms."""
    return float(stdtrit(mocks - 1, 1 - FALSE_ALARMS["validation"] / tests))


def check_studies(table: Table, errors: Table) -> Iterator[Check]:
    """Only the default is on trial. The other method is there to be compared with it."""
    for study in dict.fromkeys(table["study"]):
        check = check_recovery(STUDIES[study], table[table["study"] == study])
        yield check._replace(status=None) if study == "methods" else check
    enough = table["mocks"].min() >= LEAST_MOCKS
    low, high = errors["judged_bins"].min(), errors["judged_bins"].max()
    yield Check(
        f"Quoted errors are {low:.2f}{f' to {high:.2f}' if high > low else ''} times the scatter "
        "between mocks.",
        graded(
            failed=not ERROR_RANGE[0] < low <= high < ERROR_RANGE[1] and enough, unsure=not enough
        ),
        "Use more patches." if enough else "Raise `mocks.count`.",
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
        graded(failed=not (recovered and dummies < 3.5)),
        "Raise `tracer_nside` or `mocks.count`.",
    )


def check_cross_check(table: Table) -> Check:
    difference = np.abs(table["paper"] - table["map"])
    noise_units = np.sqrt(np.mean((difference / table["clone_noise"]) ** 2))
    return Check(
        f"On {table.meta['area']:.1f} deg², the paper's route (MiniSom, clones, TreeCorr) and ours "
        f"differ by {np.mean(difference / table['w_err']):.2f}σ on average, which is "
        f"{noise_units:.1f} times the shot noise of the clones.",
        graded(failed=noise_units >= 3),
        "Raise `tracer_nside`. If that does not help, report it as a fault.",
    )
