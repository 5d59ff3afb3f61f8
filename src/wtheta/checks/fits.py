"""What fits of the bias must show."""

from collections.abc import Iterator, Mapping
from typing import Any

from astropy.table import Table

from wtheta.inference.coverage import ALL
from wtheta.inference.fit import Fit
from wtheta.verdict import FALSE_ALARMS, Check, graded

MAX_MISS = 3
MAX_MEAN_ERROR = 0.2
COVERAGE = 0.68, 0.1
"""The share of intervals that should hold the truth, and how far it may be off."""


def check_fit(fit: Fit, among: int = 1) -> Iterator[Check]:
    """None of these depends on the key. It is one `among` fits that share the false alarms."""
    goodness = fit.goodness
    bad = goodness.p_value < FALSE_ALARMS["fits"] / among
    text = (
        f"The model fits {'badly' if bad else 'acceptably'}: χ² = {goodness.chi2:.1f} for "
        f"{goodness.dof} degrees of freedom (p = {goodness.p_value:.2g})."
    )
    remedy = "Raise `min_scale`, and check the n(z) and the null tests."
    for name, outside, pressed in zip(fit.model.names, *goodness[2:], strict=True):
        yield Check(text, graded(failed=bad), remedy, (name,))
        if pressed:
            yield Check(
                "The bias lies outside its prior."
                if outside
                else "The error on b is large enough for the posterior to press against its prior.",
                graded(failed=outside, unsure=True),
                "Widen the `prior`, or fit more angles or more sky.",
                (name,),
            )


def check_history(note: Mapping[str, Any]) -> Iterator[Check]:
    """`note` is from `io.unblinding.unblinding_note`."""
    if note:
        text = f"This analysis was first unblinded at {note['unblinded_at']}"
        if changed := note["changed_after_unblinding"]:
            yield Check(
                f"{text}. Changed after unblinding: {', '.join(changed)}.",
                "fail",
                "Undo that, or state it wherever the result is reported.",
            )
        else:
            yield Check(f"{text}, with these same settings, code and data.")


def check_truth(summary: Table, truth: Mapping[str, float]) -> Iterator[Check]:
    """For the unblinded fits of a synthetic survey, in the table of `summarise`."""
    known = [row for row in summary if row["sample"] in truth]
    if known:
        miss = max(abs(row["b"] - truth[row["sample"]]) / row["b_err"] for row in known)
        text = f"Every unblinded bias is within {miss:.1f}σ of its true value."
        yield Check(text, graded(failed=miss > MAX_MISS), "Check the n(z) and the scale cut.")


def check_coverage(summary: Table) -> Iterator[Check]:
    """From the table of `coverage`. Its first version is the one that is judged."""
    for k, row in enumerate(summary[summary["sample"] == ALL]):
        biased = abs(row["mean_error"]) > MAX_MEAN_ERROR + 2 * row["mean_error_err"]
        miscovered = abs(row["coverage"] - COVERAGE[0]) > COVERAGE[1] + 2 * row["coverage_err"]
        unsure = row["mean_error_err"] > MAX_MEAN_ERROR or row["coverage_err"] > COVERAGE[1]
        yield Check(
            f"Over {row['fits']} {row['version']} fits to mocks, the bias is off by "
            f"{row['mean_error']:+.2f}σ ± {row['mean_error_err']:.2f}σ on average, and the 68% "
            f"intervals hold the truth {row['coverage']:.0%} of the time.",
            None if k else graded(failed=biased or miscovered, unsure=unsure),
            "Try another `fitting.covariance`." if biased or miscovered else "Raise `mocks.count`.",
        )
