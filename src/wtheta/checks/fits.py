"""What fits of the bias must show. Each table is from `summarise`, unless it says otherwise."""

from collections.abc import Iterator, Mapping
from typing import Any

from astropy.table import Table

from wtheta.checks.verdict import Check
from wtheta.inference.coverage import ALL

MIN_P_VALUE = 0.01
MAX_MISS = 3
MAX_MEAN_ERROR = 0.2
COVERAGE = (0.58, 0.78)


def check_fits(summary: Table) -> list[Check]:
    texts = [
        f"The model fits {r['sample']} badly: χ² = {r['chi2']:.1f} for {r['dof']} degrees of "
        f"freedom (p = {r['p_value']:.1g}). Check the scale cut, the n(z) and the systematics."
        for r in summary[summary["p_value"] < MIN_P_VALUE]
    ] + [
        f"The posterior of {r['sample']} is pressed against its prior on b, which therefore "
        "shapes the value and its error."
        for r in summary[summary["pressed"]]
    ]
    fine = Check("Every fit has an acceptable χ² and lies clear of its prior's ends.", True)
    return [Check(text, passed=False) for text in texts] or [fine]


def check_history(note: Mapping[str, Any]) -> Iterator[Check]:
    """`note` is from `io.unblinding.unblinding_note`."""
    if note:
        text = f"This analysis was first unblinded at {note['unblinded_at']}"
        if changed := note["changed_after_unblinding"]:
            yield Check(f"{text}. Changed after unblinding: {', '.join(changed)}.", passed=False)
        else:
            yield Check(f"{text}, with these same settings.")


def check_truth(summary: Table, truth: Mapping[str, float]) -> Iterator[Check]:
    """For the unblinded fits of a synthetic survey."""
    known = [row for row in summary if row["sample"] in truth]
    if known:
        miss = max(abs(row["b"] - truth[row["sample"]]) / row["b_err"] for row in known)
        text = f"Every unblinded bias is within {miss:.1f}σ of its true value."
        yield Check(text, passed=bool(miss < MAX_MISS))


def check_coverage(summary: Table) -> Iterator[Check]:
    """From the table of `coverage`. Its first version is the one that is judged."""
    for k, row in enumerate(summary[summary["sample"] == ALL]):
        unbiased = abs(row["mean_error"]) < max(MAX_MEAN_ERROR, 2 * row["mean_error_err"])
        yield Check(
            f"Over {row['fits']} {row['version']} fits to mocks, the bias is off by "
            f"{row['mean_error']:+.2f}σ ± {row['mean_error_err']:.2f}σ on average, and the 68% "
            f"intervals hold the truth {row['coverage']:.0%} of the time.",
            None if k else bool(unbiased and COVERAGE[0] <= row["coverage"] <= COVERAGE[1]),
        )
