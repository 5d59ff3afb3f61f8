"""The test of the corrections on mocks."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from astropy.table import Table
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wtheta.checks.mocks import check_validation
from wtheta.report import style
from wtheta.report.clustering import THETA_W
from wtheta.report.section import Listing, Picture, Section, listing, titled
from wtheta.simulate.lognormal import RESOLVED
from wtheta.sky.pixels import pixel_size
from wtheta.sky.redshifts import Redshifts
from wtheta.validation.recovery import DEFAULT, Outcome
from wtheta.validation.trends import Trends


def validation_section(
    analysis: str, outcome: Outcome, trends: Trends, nz: Redshifts, theory: np.ndarray, nside: int
) -> Section:
    """`nz` and `theory` are the first sample's, which the figures show."""
    true, bins = outcome.arrays["true"][:, 0], outcome.bins
    findings = list(check_validation(outcome, theory, nside))
    caption = (
        "The mocks' n(z), and their mean w(θ) with the scatter of one mock (Johnston et al. 2021, "
        "Fig. 3). They should follow the theory above "
        f"{RESOLVED * pixel_size(nside):.0f}′, where their "
        "pixels no longer matter."
    )
    theory_picture = Picture("theory", caption, mocks_and_theory(nz, bins.centres, true, theory))
    pictures = [theory_picture, *_recoveries(outcome), *_trends(outcome, trends)]
    table = recovery_listing(outcome.table(), **{"correlation": ""} if outcome.pairs[1:] else {})
    return Section(titled("Validation", analysis), findings, [table], pictures)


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


def _recoveries(outcome: Outcome) -> Iterator[Picture]:
    for name, default, what in (
        ("default", True, "The default"),
        ("pairs", False, "The paper's recipe"),
    ):
        if rows := [k for k, (_, r) in enumerate(outcome.rows) if (r == DEFAULT) == default]:
            caption = (
                f"{what}, for each contamination → recovery (Johnston et al. 2021, Figs. 9 and "
                "19). A good recovery lies on zero; one below it has removed real clustering."
            )
            curves = {"{} → {}".format(*outcome.rows[k]): outcome.deviations(k) for k in rows}
            yield Picture(name, caption, recoveries(outcome.bins.centres, curves))


def _trends(outcome: Outcome, trends: Trends) -> Iterator[Picture]:
    count, centres = len(trends.basis), trends.centres
    caption = (
        "Trends of density with each tracer that arise by chance, in clean mocks (Johnston et al. "
        "2021, Fig. 15). A trend in the data that is smaller than this means nothing."
    )
    spread = clean_spread(outcome.arrays["trend_true"], trends.names[:count], centres)
    yield Picture("spread", caption, spread)
    papers = [row for row in (("800C", "100A"), ("800Ares2", "800Ares2")) if row in outcome.rows]
    for contamination, recovery in papers or outcome.rows[1:2]:
        caption = (
            f"One-point and two-point results for {contamination} → {recovery} (Johnston et al. "
            "2021, Figs. 17 and 18). Flat trends do not prove a good w(θ): the lower right panel "
            "shows the share of real clustering that the randoms have copied."
        )
        figure = one_and_two_point(
            outcome, outcome.rows.index((contamination, recovery)), trends.names, centres
        )
        yield Picture(f"trends_{contamination}_{recovery}", caption, figure)


def recoveries(theta: np.ndarray, deviations: Mapping[str, np.ndarray]) -> Figure:
    """J21 Figs. 9 and 19, from `Outcome.deviations` by title."""
    figure, axes = style.panels(len(deviations), columns=4, height=2.2)
    for ax, (title, curves) in zip(axes, deviations.items(), strict=True):
        _deviations(ax, theta, curves, title)
    for ax in axes[::4]:
        ax.set_ylabel(r"$(w - w_\mathrm{true})\,/\,\sigma$")
    style.shared_legend(figure, axes[0])
    return figure


def _deviations(ax: Axes, theta: np.ndarray, curves: np.ndarray, title: str) -> None:
    uniform, raw, recovered = curves
    ax.fill_between(theta, -1, 1, color="#eeeeee", label=r"$\pm 1\sigma$")
    ax.axhline(0, color=style.GREY, lw=0.5)
    ax.plot(theta, uniform, "^-", color=style.GREY, lw=0.6, label="biased")
    if np.isfinite(raw).any():
        ax.plot(theta, raw, "--", color=style.RED, label="uncalibrated")
    ax.plot(theta, recovered, "o-", color=style.BLUE, label="recovered")
    ax.set_title(title)
    style.angle_axis([ax])


def mocks_and_theory(nz: Redshifts, theta: np.ndarray, w: np.ndarray, theory: np.ndarray) -> Figure:
    """J21 Fig. 3."""
    figure, (left, right) = style.panels(2, height=3)
    left.plot(nz.z, nz.n)
    left.set(xlabel="$z$", ylabel="$n(z)$")
    right.plot(theta, theta * theory, label="theory, less the integral constraint")
    right.errorbar(
        theta, theta * w.mean(0), theta * w.std(0, ddof=1), fmt="o", lw=0.6, label="mocks"
    )
    right.set(ylabel=THETA_W)
    right.legend(loc="lower left")
    style.angle_axis([right])
    return figure


def one_and_two_point(
    outcome: Outcome, row: int, names: Sequence[str], centres: np.ndarray
) -> Figure:
    """A row's four strongest trends, its w(θ), and what its randoms copy (J21 Figs. 17, 18)."""
    arrays = outcome.arrays
    before, after = (arrays[f"trend_{key}"][:, row] for key in ("uniform", "raw"))
    figure, axes = style.panels(6, height=2.3)
    strongest = np.argsort(-before.mean(axis=0).std(axis=1))[:4]
    places = [*axes[:2], *axes[3:5]]
    for spare in places[len(strongest) :]:
        spare.remove()
    for ax, k in zip(places, strongest, strict=False):
        spread = arrays["trend_true"][:, k].std(axis=0)
        ax.fill_between(
            centres[k],
            1 - spread,
            1 + spread,
            color=style.PURPLE,
            alpha=0.25,
            lw=0,
            label="clean mocks",
        )
        for values, label, marker in (
            (before, "uniform randoms", "^"),
            (after, "organised randoms", "o"),
        ):
            ax.errorbar(
                centres[k],
                values[:, k].mean(0),
                values[:, k].std(0),
                fmt=marker,
                lw=0.6,
                label=label,
            )
        ax.set(xlabel=names[k], ylabel=r"$N_\mathrm{gal}/N_\mathrm{rand}$")
    title = "{} → {}".format(*outcome.rows[row])
    _deviations(axes[2], outcome.bins.centres, outcome.deviations(row), title)
    axes[2].set_ylabel(r"$(w - w_\mathrm{true})\,/\,\sigma$")
    axes[2].legend(fontsize=6)
    theta, shown = outcome.bins.centres, outcome.bins.judged
    axes[5].plot(
        theta[shown], (arrays["leak"][:, row].mean(0) / arrays["true"][:, 0].mean(0))[shown], "o-"
    )
    axes[5].set(ylabel=r"$w_\mathrm{true \times randoms}\,/\,w_\mathrm{true}$")
    axes[5].axhline(0, color=style.GREY, lw=0.5)
    style.angle_axis(axes[5:])
    style.shared_legend(figure, axes[0])
    return figure


def clean_spread(trends: np.ndarray, names: Sequence[str], centres: np.ndarray) -> Figure:
    """The chance spread of N_gal / N_rand, from mocks by (mock, name, bin) (J21 Fig. 15)."""
    figure, axes = style.panels(len(names), columns=6, height=1.6, sharey=True)
    for k, ax in enumerate(axes):
        for tail, label, line in ((16, r"$1\sigma$", "-"), (2.5, r"$2\sigma$", "--")):
            low, high = np.percentile(trends[:, k], [tail, 100 - tail], axis=0)
            ax.plot(centres[k], (high - low) / 2, line, label=label)
        ax.set(xlabel=names[k])
        ax.locator_params(axis="x", nbins=2)
    figure.supylabel(r"spread of $N_\mathrm{gal}/N_\mathrm{rand}$", fontsize=9)
    style.shared_legend(figure, axes[0])
    return figure
