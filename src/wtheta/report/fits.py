"""The fits of galaxy bias, blinded and unblinded, and their test on mocks."""

from collections.abc import Mapping, Sequence
from typing import Any

from astropy.table import Row, Table

from wtheta.clustering.estimator import Measurement
from wtheta.inference.blinding import shifted
from wtheta.inference.coverage import ALL
from wtheta.inference.evolution import passive_evolution
from wtheta.inference.fit import Fit, summarise
from wtheta.inference.likelihood import Likelihood
from wtheta.plots import fits as plots
from wtheta.plots.wtheta import correlation_matrices
from wtheta.report.section import Finding, Listing, Picture, Section
from wtheta.theory import Cosmology

PAPER = "Vakili et al. 2020"
TABLE_5 = (
    ("dense", 0.15, 0.3, "1.70 +0.18 −0.17", "0.00 ± 0.002"),
    ("dense", 0.3, 0.45, "1.72 +0.14 −0.13", "0.00 ± 0.003"),
    ("dense", 0.45, 0.6, "1.74 +0.06 −0.06", "0.00 ± 0.002"),  # misprinted as 0.45–0.8
    ("luminous", 0.6, 0.8, "2.01 +0.08 −0.08", "0.00 +0.005 −0.004"),
)
"""The family, the redshift range, b and δz."""

MIN_P_VALUE = 0.01
MAX_MISS = 3
MAX_MEAN_ERROR = 0.2
COVERAGE = (0.58, 0.78)


def fits_section(
    fits: Sequence[Fit],
    measurements: Mapping[str, Measurement],
    cosmology: Cosmology,
    note: Mapping[str, Any],
) -> Section:
    """Table 5 and Figs. 13 to 16. `note` is from `io.unblinding.unblinding_note`."""
    summary = summarise(fits)
    blinded, passive = summary.meta["blinded"], passive_evolution(summary, cosmology)
    section = Section(f"Galaxy bias{' (blinded)' if blinded else ''}", tables=[_table_5(summary)])
    section.findings = [_headline(summary), *_history(note), *_warnings(summary)]
    bands = "posterior predictions"
    if blinded:
        section.pictures.append(_illustration(fits[-1], measurements[fits[-1].setup.name]))
        bands = "model scaled to them, since the blinded posterior would show which way it moved"
    caption = (
        f"The measurements, and the {bands} ({PAPER}, Fig. 14). The error bars are the "
        "jackknife's, and neighbouring points are correlated."
    )
    section.pictures.append(Picture("predictions", caption, plots.predictions(fits, measurements)))
    caption = (
        f"The 68% and 95% regions of the bias and the redshift shift ({PAPER}, Fig. 15), or the "
        "bias alone where the shift is fixed."
    )
    section.pictures.append(Picture("posteriors", caption, plots.posteriors(fits)))
    if len(passive):
        section.tables.append(_passive_table(passive, blinded))
        caption = f"Bias against redshift, and passive evolution ({PAPER}, Fig. 16)."
        figure = plots.evolution(fits, passive, cosmology)
        section.pictures.append(Picture("evolution", caption, figure))
    return section


def unblinding_section(
    blinded: Sequence[Fit], unblinded: Sequence[Fit], truth: Mapping[str, float]
) -> Section:
    """Figs. 17 and 13, and the recovery of each bias in `truth`. Both lists are in one order."""
    before, after = summarise(blinded), summarise(unblinded)
    rows, misses = [], []
    for old, new in zip(before, after, strict=True):
        true = truth.get(new["sample"])
        moved = f"{(old['b'] - new['b']) / new['b_err']:+.2f}σ"
        known = "–" if true is None else f"{true:.3f}"
        rows.append([str(new["sample"]), _bias(old), _bias(new), moved, known])
        if true is not None:
            misses.append(abs(new["b"] - true) / new["b_err"])
    header = ["sample", "blinded b", "unblinded b", "shift", "true b"]
    caption = f"Posteriors and 68% intervals before and after unblinding ({PAPER}, Fig. 17)."
    picture = Picture("unblinding", caption, plots.unblinding(blinded, unblinded))
    section = Section("Unblinding", [], [Listing("What blinding did.", header, rows)], [picture])
    section.pictures.append(_covariances(blinded[-1], unblinded[-1]))
    if misses:
        text = f"Every unblinded bias is within {max(misses):.1f}σ of its true value."
        section.findings.append(Finding(text, passed=bool(max(misses) < MAX_MISS)))
    return section


def coverage_section(summary: Table) -> Section:
    """From the table that `coverage` returns. Its first version is the one that is judged."""
    section = Section("Bias fits on mocks")
    for k, row in enumerate(summary[summary["sample"] == ALL]):
        unbiased = abs(row["mean_error"]) < max(MAX_MEAN_ERROR, 2 * row["mean_error_err"])
        passed = bool(unbiased and COVERAGE[0] <= row["coverage"] <= COVERAGE[1])
        text = (
            f"Over {row['fits']} {row['version']} fits to mocks, the bias is off by "
            f"{_mean_error(row)} on average, and the 68% intervals hold the truth "
            f"{row['coverage']:.0%} of the time."
        )
        section.findings.append(Finding(text, None if k else passed))
    header = ["version", "sample", "mean error", "coverage", "χ²/dof"]
    rows = [
        [*map(str, r["version", "sample"]), _mean_error(r), f"{r['coverage']:.0%}", f"{chi2:.2f}"]
        for r, chi2 in zip(summary, summary["chi2_per_dof"], strict=True)
    ]
    section.tables.append(Listing("Grid fits to mocks of known bias.", header, rows))
    caption = (
        "Fits to mocks of known bias. The lines mark a perfect method, and the error bars are "
        "standard errors from the scatter between mocks."
    )
    section.pictures.append(Picture("coverage", caption, plots.coverage(summary)))
    return section


def _mean_error(row: Row) -> str:
    return f"{row['mean_error']:+.2f}σ ± {row['mean_error_err']:.2f}σ"


def _bias(row: Row) -> str:
    return f"{row['b']:.3f} +{row['b_84'] - row['b']:.3f} −{row['b'] - row['b_16']:.3f}"


def _headline(summary: Table) -> Finding:
    values = ", ".join(f"{r['b']:.2f} ± {r['b_err']:.2f} ({r['sample']})" for r in summary)
    if summary.meta["blinded"]:
        return Finding(f"Blinded biases, each moved by a secret amount: {values}.")
    return Finding(f"Unblinded biases: {values}.")


def _history(note: Mapping[str, Any]) -> list[Finding]:
    if not note:
        return []
    text = f"This analysis was first unblinded at {note['unblinded_at']}"
    if changed := note["changed_after_unblinding"]:
        return [Finding(f"{text}. Changed after unblinding: {', '.join(changed)}.", passed=False)]
    return [Finding(f"{text}, with these same settings.")]


def _warnings(summary: Table) -> list[Finding]:
    texts = [
        f"The model fits {r['sample']} badly: χ² = {r['chi2']:.1f} for {r['dof']} degrees of "
        f"freedom (p = {r['p_value']:.1g}). Check the scale cut, the n(z) and the systematics."
        for r in summary[summary["p_value"] < MIN_P_VALUE]
    ] + [
        f"The posterior of {r['sample']} is pressed against its prior on b, which therefore "
        "shapes the value and its error."
        for r in summary[summary["pressed"]]
    ]
    fine = Finding("Every fit has an acceptable χ² and lies clear of its prior's ends.", True)
    return [Finding(text, passed=False) for text in texts] or [fine]


def _published(row: Row) -> list[str]:
    for family, low, high, *values in TABLE_5:
        if row["family"] == family and low <= row["z_mean"] < high:
            return values
    return ["–", "–"]


def _table_5(summary: Table) -> Listing:
    b = "blinded b" if summary.meta["blinded"] else "b"
    header = ["sample", "mean z", "cut", b, "δz", "χ²/dof", "p", "paper's b", "paper's δz"]
    rows = [
        [
            str(r["sample"]),
            f"{r['z_mean']:.3f}",
            f"{r['theta_min']:.1f}′",
            _bias(r),
            f"{r['dz']:+.4f} ± {r['dz_err']:.4f}" if r["dz_err"] else "fixed",
            f"{r['chi2']:.1f}/{r['dof']}",
            f"{r['p_value']:.2g}",
            *_published(r),
        ]
        for r in summary
    ]
    caption = f"Medians and 68% intervals, beside those for KiDS DR4 in {PAPER}, Table 5."
    return Listing(caption, header, rows)


def _passive_table(passive: Table, blinded: bool) -> Listing:
    caption = (
        f"Passive evolution ({PAPER}, Eq. 20). Fitting all bins, the paper finds χ²/dof = 0.17/2 "
        "for its dense sample and 0.04/2 for its luminous one."
    )
    if blinded:
        caption += " Blinding moves each bin separately, which raises χ² here."
    rows = [
        [str(family), str(fitted_to), f"{b0:.3f} ± {error:.3f}", f"{chi2:.2f}/{dof}"]
        for family, fitted_to, b0, error, chi2, dof in passive.iterrows()
    ]
    return Listing(caption, ["family", "bins fitted", "b₀", "χ²/dof of all bins"], rows)


def _illustration(fit: Fit, measurement: Measurement) -> Picture:
    """Fig. 13 for a public shift: beside the residuals, the real pair would show the sign of k."""
    true = Likelihood.of(fit.likelihood.model, measurement)
    matrices = {"jackknife": true.covariance, "example of blinding": shifted(true, 1).covariance}
    caption = (
        f"Correlations between the fitted bins of {fit.setup.name}, and an example of blinding "
        f"that raises b² by 1σ ({PAPER}, Fig. 13). The real change is shown after unblinding."
    )
    return Picture("blinding", caption, correlation_matrices(matrices))


def _covariances(blinded: Fit, true: Fit) -> Picture:
    matrices = {"jackknife": true.likelihood.covariance, "blinded": blinded.likelihood.covariance}
    caption = f"Correlations between the fitted bins of {true.setup.name} ({PAPER}, Fig. 13)."
    return Picture("covariances", caption, correlation_matrices(matrices))
