"""The test of the corrections on mocks."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from astropy.table import Table
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wtheta.checks.mocks import check_mocks, check_recoveries
from wtheta.report import style
from wtheta.report.section import Listing, Picture, Section, listing, titled
from wtheta.simulate.lognormal import RESOLVED
from wtheta.sky.pixels import pixel_size
from wtheta.sky.redshifts import Redshifts
from wtheta.validation.recovery import DEFAULT, Outcome
from wtheta.validation.trends import Trends


def validation_section(
    analysis: str,
    outcome: Outcome,
    trends: Trends,
    nz: Redshifts,
    theory: np.ndarray,
    nside: int,
    among: int,
) -> Section:
    """`nz` and `theory` are the first sample's, which the figures show. The run validates `among`.

    No amplitude of a mock is shown: beside the measured w(θ), it would give the bias.
    """
    true, bins, table = outcome.arrays["true"][:, 0], outcome.bins, outcome.table()
    findings = [*check_recoveries(table, among), *check_mocks(outcome, theory, nside)]
    caption = (
        f"The n(z) of the mocks of `{outcome.pairs[0][0]}`, and their mean w(θ) less the theory's "
        "(after Johnston et al. 2021, Fig. 3). Their pixels matter below "
        f"{RESOLVED * pixel_size(nside):.0f}′."
    )
    theory_picture = Picture("theory", caption, mocks_and_theory(nz, bins.centres, true, theory))
    pictures = [theory_picture, *_recoveries(outcome), *_trends(outcome, trends)]
    tables = [recovery_listing(table, first="Sample")]
    return Section(titled("Validation", analysis), findings, tables, pictures)


def recovery_listing(table: Table, **more: str) -> Listing:
    """With `more` columns at the left, by their headings."""
    names = more | {"bias": "Imprinted", "recovery": "Corrected by"}
    sizes = {
        "biased_sigma": "Uncorrected",
        "uncalibrated_sigma": "Corrected",
        "recovered_sigma": "After any calibration",
        "recovered_sigma_err": "±",
    }
    caption = (
        "How far the mocks' mean w(θ) is from the truth over 7–100′, in σ of one mock, when a "
        "set-up's estimate of the selection is imprinted on them. `default` is this run's "
        "correction."
    )
    caption += " `survey` is the synthetic survey's own systematic." * ("survey" in table["bias"])
    if np.isfinite(table["paper_biased_sigma"]).any():
        sizes |= {"paper_biased_sigma": "Paper, before", "paper_recovered_sigma": "Paper, after"}
        caption += " The paper's columns are Table 3 of Johnston et al. (2021), for KiDS-Bright."
    columns = {n: (h, "") for n, h in names.items()} | {n: (h, ".2f") for n, h in sizes.items()}
    return listing(caption, table, columns)


def _recoveries(outcome: Outcome) -> Iterator[Picture]:
    for name, default, what in (
        ("default", True, "This run's correction"),
        ("pairs", False, "Set-ups that are only compared"),
    ):
        if rows := [k for k, (_, r) in enumerate(outcome.rows) if (r == DEFAULT) == default]:
            caption = (
                f"{what}: the error in w(θ) of `{outcome.pairs[0][0]}`, for each imprint → "
                "correction (Johnston et al. 2021, Figs. 9 and 19)."
            )
            curves = {"{} → {}".format(*outcome.rows[k]): outcome.deviations(k) for k in rows}
            yield Picture(name, caption, recoveries(outcome.bins.centres, curves))


def _trends(outcome: Outcome, trends: Trends) -> Iterator[Picture]:
    count, centres = len(trends.basis), trends.centres
    caption = (
        "Trends of density with each tracer that arise by chance, in clean mocks (Johnston et al. "
        "2021, Fig. 15)."
    )
    spread = clean_spread(outcome.arrays["trend_true"], trends.labels[:count], centres)
    yield Picture("spread", caption, spread)
    papers = [row for row in (("800C", "100A"), ("800Ares2", "800Ares2")) if row in outcome.rows]
    for contamination, recovery in papers or outcome.rows[1:2]:
        caption = (
            f"One-point and two-point results for {contamination} → {recovery} (Johnston et al. "
            "2021, Figs. 17 and 18). On the right are the error in w(θ), and the share of real "
            "clustering that the randoms have copied."
        )
        figure = one_and_two_point(
            outcome, outcome.rows.index((contamination, recovery)), trends.labels, centres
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
    ax.fill_between(theta, -1, 1, color=style.BAND, label=r"$\pm 1\sigma$")
    ax.axhline(0, color=style.GREY, lw=0.5)
    stages = {"corrected": raw, "calibrated": recovered} if np.isfinite(raw).any() else {}
    for name, curve in {"uncorrected": uniform, "corrected": recovered, **stages}.items():
        ax.plot(theta, curve, lw=0.6, ms=2.5, label=name, **style.CURVES[name])
    ax.set_title(style.plain(title))
    style.angle_axis([ax])


def mocks_and_theory(nz: Redshifts, theta: np.ndarray, w: np.ndarray, theory: np.ndarray) -> Figure:
    """J21 Fig. 3, without the amplitude."""
    figure, (left, right) = style.panels(2, height=3)
    left.plot(nz.z, nz.n)
    left.set(xlabel="$z$", ylabel="$n(z)$")
    right.errorbar(theta, (w.mean(0) - theory) / w.std(0, ddof=1), len(w) ** -0.5, fmt="o", lw=0.6)
    right.axhline(0, color=style.GREY, lw=0.5)
    right.set(ylabel=r"(mocks − theory) / $\sigma$ of one mock")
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
            color=style.BAND,
            lw=0,
            label="clean mocks",
        )
        for values, label in ((before, "uncorrected"), (after, "corrected")):
            ax.errorbar(
                centres[k],
                values[:, k].mean(0),
                values[:, k].std(0),
                ls="",
                lw=0.6,
                label=label,
                **style.CURVES[label],
            )
        ax.set(xlabel=style.plain(names[k]), ylabel="relative density")
    title = "{} → {}".format(*outcome.rows[row])
    _deviations(axes[2], outcome.bins.centres, outcome.deviations(row), title)
    axes[2].set_ylabel(r"$(w - w_\mathrm{true})\,/\,\sigma$")
    axes[2].legend(fontsize=6)
    theta, shown = outcome.bins.centres, outcome.bins.judged
    axes[5].plot(
        theta[shown], (arrays["leak"][:, row].mean(0) / arrays["true"][:, 0].mean(0))[shown], "k.-"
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
            ax.plot(centres[k], (high - low) / 2, line, color="black", label=label)
        ax.set(xlabel=style.plain(names[k]))
        ax.xaxis.label.set_fontsize(7)
        ax.locator_params(axis="x", nbins=2)
    figure.supylabel("spread of relative density", fontsize=9)
    style.shared_legend(figure, axes[0])
    return figure
