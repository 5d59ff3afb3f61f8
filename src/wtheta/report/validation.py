"""The test of the corrections on mocks."""

from collections.abc import Iterator

import numpy as np
from astropy.table import Table

from wtheta.plots import validation as plots
from wtheta.plots.weights import basis
from wtheta.report.section import Finding, Listing, Picture, Section, listing
from wtheta.simulate.lognormal import RESOLVED
from wtheta.sky.pixels import pixel_size
from wtheta.sky.redshifts import Redshifts
from wtheta.validation.recovery import Outcome, against_theory
from wtheta.validation.trends import Trends

TOLERANCE = 0.3
"""In σ: the most that a calibrated recovery may leave, beyond twice its error."""
OVERFIT = 3


def validation_section(
    outcome: Outcome, table: Table, trends: Trends, nz: Redshifts, theory: np.ndarray, nside: int
) -> Section:
    true, bins = outcome.arrays["true"][:, 0], outcome.bins
    resolved = bins.judged & (
        bins.centres >= min(RESOLVED * pixel_size(nside), bins.centres[bins.judged][-1])
    )
    ratio, error = against_theory(true, theory, resolved)
    low, high = bins.centres[resolved][[0, -1]]
    agreement = Finding(
        f"Over {low:.0f}–{high:.0f}′, the mean w(θ) of {len(true)} mocks is {ratio:.3f} ± "
        f"{error:.3f} times the theory's.",
        passed=abs(ratio - 1) < 3 * error,
    )
    default = table[table["recovery"] == "default"]
    findings = [
        recovery_finding("the default correction", default),
        agreement,
        *_overfitting(table),
    ]
    caption = (
        "The mocks' n(z), and their mean w(θ) with the scatter of one mock (Johnston et al. 2021, "
        "Fig. 3). They should follow the theory above "
        f"{RESOLVED * pixel_size(nside):.0f}′, where their "
        "pixels no longer matter."
    )
    theory_picture = Picture(
        "theory", caption, plots.mocks_and_theory(nz, bins.centres, true, theory)
    )
    pictures = [theory_picture, *_recoveries(outcome), *_trends(outcome, trends)]
    return Section("Validation on mocks", findings, [recovery_listing(table)], pictures)


def recovery_finding(what: str, rows: Table) -> Finding:
    worst = rows[np.argmax(rows["recovered_sigma"] - 2 * rows["recovered_sigma_err"])]
    return Finding(
        f"On mocks with systematics of up to {rows['biased_sigma'].max():.1f}σ, {what} leaves "
        f"{rows['recovered_sigma'].mean():.2f}σ on average. Its worst is "
        f"{worst['recovered_sigma']:.2f} "
        f"± {worst['recovered_sigma_err']:.2f}σ, for the bias `{worst['bias']}`.",
        passed=bool(worst["recovered_sigma"] < TOLERANCE + 2 * worst["recovered_sigma_err"]),
    )


def recovery_listing(table: Table, **more: str) -> Listing:
    sizes = ["biased_sigma", "uncalibrated_sigma", "recovered_sigma", "recovered_sigma_err"]
    if np.isfinite(table["paper_biased_sigma"]).any():
        sizes += ["paper_biased_sigma", "paper_recovered_sigma"]
    caption = (
        "The mean absolute deviation of the mocks' mean w(θ) from the truth over 7–100′, in σ of "
        "one mock. The paper's columns are Table 3 of Johnston et al. (2021), for KiDS-Bright."
    )
    result = listing(
        caption, table, {**more, "bias": "", "recovery": "", **dict.fromkeys(sizes, ".2f")}
    )
    return result._replace(header=[name.replace(" sigma", "") for name in result.header])


def _overfitting(table: Table) -> Iterator[Finding]:
    for row in table[table["signed_sigma"] < -OVERFIT]:
        yield Finding(
            f"The set-up {row['recovery']} over-fits: it takes real clustering out of the mocks, "
            f"and leaves w(θ) {-row['signed_sigma']:.1f}σ too low. Do not use it as it is."
        )


def _recoveries(outcome: Outcome) -> Iterator[Picture]:
    for name, default, what in (
        ("default", True, "The default"),
        ("pairs", False, "The paper's recipe"),
    ):
        if rows := [k for k, (_, r) in enumerate(outcome.rows) if (r == "default") == default]:
            caption = (
                f"{what}, for each bias → recovery (Johnston et al. 2021, Figs. 9 and 19). A good "
                "recovery lies on zero; one below zero has removed real clustering."
            )
            yield Picture(name, caption, plots.recoveries(outcome, rows))


def _trends(outcome: Outcome, trends: Trends) -> Iterator[Picture]:
    count, centres = len(trends.basis), trends.centres
    caption = (
        "Trends of density with each tracer that arise by chance, in clean mocks (Johnston et al. "
        "2021, Fig. 15). A trend in the data that is smaller than this means nothing."
    )
    spread = plots.clean_spread(outcome.arrays["trend_true"], trends.names[:count], centres)
    yield Picture("spread", caption, spread)
    caption = "The principal components of the tracers (Johnston et al. 2021, Fig. 16)."
    yield Picture("components", caption, basis(trends))
    papers = [row for row in (("800C", "100A"), ("800Ares2", "800Ares2")) if row in outcome.rows]
    for bias, recovery in papers or outcome.rows[1:2]:
        caption = (
            f"One-point and two-point results for {bias} → {recovery} (Johnston et al. 2021, Figs. "
            "17 and 18). Flat trends do not prove a good w(θ): the lower right panel shows the "
            "share of real clustering that the randoms have copied."
        )
        figure = plots.one_and_two_point(
            outcome, outcome.rows.index((bias, recovery)), trends.names, centres
        )
        yield Picture(f"trends_{bias}_{recovery}", caption, figure)
