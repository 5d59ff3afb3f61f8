"""What the null tests on the data must show. docs/checks.md explains each."""

from collections.abc import Iterator, Sequence

import numpy as np
from astropy.table import Table

from wtheta.verdict import FALSE_ALARMS, Check, graded, listed, worst

SHARES = {"checked": 0.65, "tracer": 0.15, "sample": 0.15, "scale": 0.05}
"""In which the kinds of test that a sample has share its false alarms. Position is `checked`."""
MAX_CHANCE = 0.25
"""In σ of w. If chance implies more, a systematic of 1σ would not stand out by two errors."""
MAX_CROSS = 1
"""The same for the error of two samples' cross-correlation: 0.7σ if they are alike."""
MOST_NAMED = 5

SUBJECTS = {
    "tracer": "the maps that the correction was offered",
    "checked": "the maps that are only checked",
    "position": "position on the sky",
    "sample": "the samples at other redshifts",
}
REMEDIES = {
    "tracer": "Mask that map's extremes with `keep`, give a finer map, or try another set-up.",
    "checked": "Offer the map that is named first to the correction too.",
    "position": "Look for a map of conditions that has this pattern, or check the mask.",
    "sample": "They share a systematic that no map follows, or some redshifts. Add maps, or check "
    "for stars and for outliers in redshift.",
}


def judged(table: Table, samples: int) -> Table:
    """The rows ranked by what they imply, with a `verdict` and a `scale_verdict` for each.

    The `samples` of a whole run share its false alarms equally.
    """
    order = list(dict.fromkeys(table["sample"]))
    table = table[np.lexsort((-table["implied_before"], list(map(order.index, table["sample"]))))]
    family = np.where(table["kind"] == "position", "checked", table["kind"])
    is_map = np.isin(table["kind"], ("tracer", "checked"))
    verdicts = []
    for row, kind, mapped in zip(table, family, is_map, strict=True):
        own = table["sample"] == row["sample"]
        chance = FALSE_ALARMS["null tests"] / samples
        chance /= sum(SHARES[name] for name in {*family[own], "scale"})
        limit = chance * SHARES[kind] / np.sum(own & (family == kind))
        # A map has two tests. Two samples have one between them.
        limit *= 2 if kind == "sample" else 0.5
        follows = np.fmin(row["p_trend_after"], row["p_cross_after"]) < limit
        # A noisy map is shallower on small scales, which does no harm.
        large, small = row["slope_large"], row["slope_small"]
        diluted = -2 * row["slope_change_err"] <= small * np.sign(large) <= abs(large)
        steeper = mapped and row["p_scale"] < chance * SHARES["scale"] / np.sum(own & is_map)
        structure = steeper and not diluted
        # Galaxies should follow a map that holds real structure, so that proves nothing.
        unsure = structure or row["implied_err"] > (MAX_CROSS if kind == "sample" else MAX_CHANCE)
        trend = graded(failed=follows and not structure, unsure=unsure)
        scale = graded(failed=structure and kind == "tracer", unsure=structure)
        verdicts.append((trend, scale if mapped else "-"))
    table["verdict"], table["scale_verdict"] = np.transpose(verdicts)
    return table


def check_null_tests(table: Table, samples: Sequence[str]) -> Iterator[Check]:
    """From the table of `judged`, which may lack some samples."""
    for name in samples:
        rows = table[table["sample"] == name] if len(table) else table
        if not (len(rows) and np.isin(rows["kind"], ("tracer", "checked")).any()):
            yield Check(
                "It was not tested against any map of observing conditions.",
                "inconclusive",
                "Give `tracers` that vary over the sky, and calibration `mocks` to judge by.",
                (name,),
            )
        for check in _checks(rows) if len(rows) else ():
            yield check._replace(samples=(name,))


def _checks(rows: Table) -> Iterator[Check]:
    sound = rows[np.isin(rows["scale_verdict"], ("pass", "-"))]
    for kind in SUBJECTS:
        if len(own := sound[sound["kind"] == kind]):
            yield _follows(own, kind)
    if len(maps := rows[rows["scale_verdict"] != "-"]):
        yield _scales(maps)


def _follows(rows: Table, kind: str) -> Check:
    status, p = worst(rows["verdict"]), np.fmin(rows["p_trend_after"], rows["p_cross_after"])
    if status == "pass":
        return Check(f"The density does not follow {SUBJECTS[kind]}.", status)
    if status == "inconclusive" and kind == "sample":
        text = (
            f"Some of {SUBJECTS[kind]} have far more clustering or shot noise, so a shared "
            "systematic of 1σ could hide in their cross-correlation."
        )
        return Check(text, status, "More sky would not help. Test against every map that you have.")
    if status == "inconclusive":
        text = (
            f"The sky is too small to tell whether the density follows {SUBJECTS[kind]}: a "
            "systematic of 1σ could hide in the scatter."
        )
        return Check(text, status, "Only more sky helps. Allow for it in your errors.")
    ranked = rows[np.argsort(p)]
    failed = ranked[ranked["verdict"] == "fail"]
    text = (
        f"The density follows {_named(failed['map'])} (p = {p.min():.1g}). By the "
        f"cross-correlation, that adds {np.abs(failed['implied_after']).max():.1f}σ to w(θ)."
    )
    return Check(text, status, REMEDIES[kind])


def _scales(rows: Table) -> Check:
    status = worst(rows["scale_verdict"])
    if status == "pass":
        return Check("No map's slope grows towards small scales.", status)
    odd = rows[rows["scale_verdict"] != "pass"]
    odd.sort("p_scale")
    text = (
        f"The slope against {_named(odd['map'])} changes with scale (p = {odd['p_scale'][0]:.1g}), "
        "as when a map holds real structure. Correcting for such a map biases w(θ), and a trend "
        "with it proves nothing."
    )
    remedy = "Replace it by a map made without the galaxies' light, or leave it out."
    if len(odd) > 1:
        remedy += " Related maps are named together: suspect sky, dust and stars first."
    return Check(text, status, remedy)


def _named(names: Sequence[str]) -> str:
    more = len(names) - MOST_NAMED
    return listed(names[:MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
