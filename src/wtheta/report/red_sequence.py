"""The selection of the red samples, and their redshifts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from astropy.table import Table

from wtheta.bands import BANDS
from wtheta.plots import red_sequence as plots
from wtheta.redsequence import published
from wtheta.redsequence.chain import stacked
from wtheta.redsequence.distributions import RedshiftBin, scaled_residuals
from wtheta.redsequence.purity import depth_check
from wtheta.redsequence.spectra import match
from wtheta.report.section import Finding, Listing, Picture, Section, listing
from wtheta.sky.redshifts import Redshifts


@dataclass(frozen=True, eq=False)
class RedResults:
    """What the red-sequence rules wrote. The first three are by sample."""

    members: Mapping[str, Table]
    spectra: Mapping[str, Table]
    masses: Mapping[str, Table]
    surveys: Table
    slices: Table
    summary: Table
    biases: Table
    bins: Sequence[RedshiftBin]
    nz: Sequence[Redshifts]
    stars: np.ndarray
    line: Sequence[float]
    bands: Sequence[str]
    fields: Sequence[str]
    """The spectroscopic surveys that are calibration fields."""
    morphology: Table | None


def red_sequence_section(results: RedResults) -> Section:
    summary, off = results.summary, np.abs(results.slices["density"] / results.slices["target"] - 1)
    counts = ", ".join(f"{np.sum(~t['stellar']):,} {name}" for name, t in results.members.items())
    finding = Finding(
        f"Red-sequence galaxies: {counts}. Held-out spectra give a scatter of "
        f"{summary['scatter'].min():.3f} to {summary['scatter'].max():.3f} in (1 + z), and the "
        f"comoving density is within {off.max():.0%} of its target."
    )
    return Section(
        "Red-sequence samples", [finding], list(_tables(results)), list(_pictures(results))
    )


def _beside_paper(
    caption: str, ours: Table, paper: Table, keys: list[str], formats: dict[str, str]
) -> Listing:
    """Our values, each followed by the paper's in brackets where it has one."""
    formats = dict.fromkeys(keys, "") | formats
    result = listing(
        f"{caption} The paper's values, for the real KiDS, are in brackets.", ours, formats
    )
    theirs = {tuple(str(row[k]) for k in keys): row for row in paper}
    rows = [
        [
            f"{cell} ({other[name]:{spec}})" if other and spec and name in paper.colnames else cell
            for cell, (name, spec) in zip(row, formats.items(), strict=True)
        ]
        for row in result.rows
        for other in [theirs.get(tuple(row[: len(keys)]))]
    ]
    return result._replace(rows=rows)


def _tables(r: RedResults) -> Iterator[Listing]:
    formats = {"objects": ",", "unique": ","} | {
        f"{x}_{p}": f for x, f in (("z", ".2f"), ("m", ".1f")) for p in (16, 50, 84)
    }
    yield _beside_paper(
        "Spectra that match a bright enough object (Vakili et al. 2020, Table 1).",
        r.surveys,
        published.SPECTRA,
        ["survey"],
        formats,
    )
    magnitudes = {
        f"m_{kind}_{level}": ".2f" for kind in ("phot", "spec") for level in ("84", "9985")
    }
    formats = {"objects": ",", "z_mean": ".3f", "scatter": ".3f", **magnitudes}
    yield _beside_paper("Redshift bins (Table 2).", r.summary, published.BINS, ["bin"], formats)
    formats = {"count": ",", "bias": ".4f", "bias_err": ".4f"}
    yield _beside_paper(
        "The mean z_red − z_spec by survey (Table 3).",
        r.biases,
        published.BIASES,
        ["bin", "survey"],
        formats,
    )
    formats = {"nu": ".1f", "mu": ".3f", "s": ".3f", "gauss_s": ".3f", "sigma_dz": ".4f"}
    yield _beside_paper(
        "Fits to the scaled residuals (Table 4), and the prior on δz.",
        r.summary,
        published.BINS,
        ["bin"],
        formats,
    )
    if "true_mean" in r.summary.colnames:
        names = ("true_scatter", "true_bias", "nz_mean", "true_mean", "sigma_dz", "true_purity")
        yield listing(
            "Against the truth of the synthetic survey.",
            r.summary,
            {"bin": ""} | dict.fromkeys(names, ".4f"),
        )
    medians = Table(
        [
            {"sample": n, **{c: np.nanmedian(t[c][~r.members[n]["stellar"]]) for c in t.colnames}}
            for n, t in r.masses.items()
        ]
    )
    yield _beside_paper(
        "Median stellar mass and absolute r magnitude, by kcorrect.",
        medians,
        published.MASSES,
        ["sample"],
        {"log_mass": ".2f", "abs_mag": ".1f"},
    )
    depths = {name: depth_check(t["gaap"], t["limit"], BANDS) for name, t in r.members.items()}
    rows = [[name, *(f"{row['shallow']:.0%}" for row in table)] for name, table in depths.items()]
    yield Listing(
        "The share below a signal-to-noise of 3. Above 5%, a band's depth bounds the sample.",
        ["sample", *BANDS],
        rows,
    )


def _pictures(r: RedResults) -> Iterator[Picture]:
    def picture(name: str, number: str, text: str, figure: plots.Figure) -> Picture:
        return Picture(name, f"{text} (Vakili et al. 2020, {number}).", figure)

    last = list(r.members)[-1]
    field = {name: t[np.isin(t["survey"], r.fields)] for name, t in r.spectra.items()}
    bands = [band for band in BANDS if band in r.bands]
    text = (
        f"Colours of the {last} sample. Stars mark the calibration field, and should follow "
        "the ridge"
    )
    yield picture(
        "colours", "Fig. 1", text, plots.colours_and_redshift(r.members[last], field[last], bands)
    )
    if r.morphology:
        red, shapes = stacked(r.spectra.values()), r.morphology
        rows = match(red["ra"].data, red["dec"].data, shapes["ra"].data, shapes["dec"].data)[1]
        text = f"Sérsic indices of {len(rows)} selected galaxies, which should be high"
        yield picture(
            "sersic", "Fig. 2", text, plots.sersic_indices(shapes["sersic"][rows], shapes["sersic"])
        )
    text = "Selected objects, and contours of confident stars. The line should run through the gap"
    yield picture(
        "stars", "Figs. 3 and 4", text, plots.stars_and_galaxies(r.members, r.stars, r.line)
    )
    text = (
        "The share on the galaxies' side of that line; the density, which should be flat; "
        "and the cut that makes it so"
    )
    yield picture("slices", "Fig. 4", text, plots.slices(r.slices))
    judges = {name: t[t["held_out"]] for name, t in r.spectra.items()}
    text = "Redshifts of spectra that no fit has seen. Look for steps and outliers"
    yield picture("redshifts", "Fig. 5", text, plots.redshift_comparison(judges))
    residuals = [scaled_residuals(b.of(judges[b.sample])) for b in r.bins]
    text = "Their scaled residuals. The Student t should follow the tails"
    yield picture("residuals", "Fig. 6", text, plots.scaled_residuals(residuals, r.summary))
    text = "Each bin's n(z), over the range of z_red that defines it"
    yield picture("nz", "Fig. 7", text, plots.redshift_distributions(r.bins, r.nz))
