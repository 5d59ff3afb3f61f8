"""From a survey's candidates and spectra to its red samples and their redshift bins.

Tables of photometry have `ra, dec, ref_mag`, and arrays over the bands in `mag, mag_err`.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from astropy.table import Table, vstack

from wtheta.magnitudes import to_mag
from wtheta.redsequence import distributions, purity, samples
from wtheta.redsequence.luminosity import pivot_curve
from wtheta.redsequence.model import Model
from wtheta.sky.redshifts import Redshifts
from wtheta.sky.sample import Sample

Z_EDGES = np.linspace(0, 1.3, 261)
"""Of every n(z)."""
MAX_STARS = 20_000


def definitions(settings: Mapping[str, Mapping[str, Any]]) -> list[samples.Definition]:
    """From each sample's `l_min`, `density` and bin `edges`."""
    return [
        samples.Definition(name, s["l_min"], s["density"], (s["edges"][0], s["edges"][-1]))
        for name, s in settings.items()
    ]


def faintest(definitions: Iterable[samples.Definition], m_pivot: tuple) -> float:
    """The total magnitude beyond which no object can be a candidate for any of the samples."""
    curve = pivot_curve(m_pivot)
    last = m_pivot[0][-1]
    return max(
        float(
            curve(np.log(min(d.z_range[1] + samples.Z_SLACK, last)))
            + to_mag(samples.LUMINOSITY_SLACK * d.l_min)
        )
        for d in definitions
    )


@dataclass(frozen=True, eq=False)
class RedSample:
    """One sample, with what the report shows of its selection."""

    cut: samples.Cut
    members: Table
    """All that pass the cut. Those with `stellar` set are on the stars' side of the SVM."""
    spectra: Table
    """The spectroscopic galaxies that pass it."""

    @property
    def galaxies(self) -> Table:
        return self.members[~self.members["stellar"]]


def select_samples(
    model: Model,
    candidates: Table,
    spectra: Table,
    stars: np.ndarray | None,
    definitions: Sequence[samples.Definition],
    rng: np.random.Generator,
    *,
    area: float,
    star_colours: Callable[[Table], np.ndarray],
) -> tuple[purity.StarBoundary, dict[str, RedSample]]:
    """Draw the line against the colours of confident `stars`, and then calibrate each sample.

    Spectra marked `held_out` take no part. Without `stars`, nothing is on their side of the line.
    """
    boundary = purity.StarBoundary(0, 0)
    if stars is not None:
        boundary = purity.fit_star_boundary(star_colours(candidates), stars, rng)
    candidates["stellar"] = boundary.is_star(star_colours(candidates))
    galaxies, spectra = (
        candidates[~candidates["stellar"]],
        spectra[~boundary.is_star(star_colours(spectra))],
    )
    result = {}
    for definition in definitions:
        cut = samples.calibrate(
            model, galaxies, spectra[~spectra["held_out"]], definition, area=area
        )
        result[definition.name] = RedSample(cut, cut.select(candidates), cut.select(spectra))
    return boundary, result


class BinResult(NamedTuple):
    sample: Sample
    """Its `input_row` is the row in the table of members."""
    nz: Redshifts
    row: dict[str, Any]
    """Of V20 Tables 2 and 4."""
    biases: Table
    """Its rows of Table 3."""


def describe_bin(z_bin: distributions.RedshiftBin, members: Table, spectra: Table) -> BinResult:
    """A redshift bin's galaxies, and what the held-out spectra say of them."""
    rows = np.flatnonzero(
        ~members["stellar"] & samples.within(members["z_red"], (z_bin.z_min, z_bin.z_max))
    )
    galaxies, judges = members[rows], spectra[spectra["held_out"]]
    row: dict[str, Any] = {
        "bin": z_bin.name,
        **distributions.summarise_bin(z_bin, galaxies, judges),
    }
    shape = distributions.StudentT(row["nu"], row["mu"], row["s"])
    n = distributions.redshift_distribution(galaxies["z_red"], galaxies["sigma_z"], shape, Z_EDGES)
    nz = Redshifts((Z_EDGES[1:] + Z_EDGES[:-1]) / 2, n, shift_error=float(row["sigma_dz"]))
    row["nz_mean"] = nz.mean
    if "z_true" in galaxies.colnames:
        row |= _against_truth(galaxies)
    biases = distributions.survey_biases(z_bin.of(judges))
    biases.add_column(z_bin.name, 0, "bin")
    columns = {"input_row": rows, "REDSHIFT": galaxies["z_red"].data}
    sample = Sample.from_angles(galaxies["ra"].data, galaxies["dec"].data, columns=columns)
    return BinResult(sample, nz, row, biases)


def slices_table(name: str, sample: RedSample, area: float) -> Table:
    """Comoving density, purity and χ²_max in slices of redshift."""
    members, definition = sample.members, sample.cut.definition
    table = samples.comoving_density(sample.galaxies["z_red"], definition.z_range, area=area)
    table["target"] = definition.density
    table["purity"] = purity.purity(members["z_red"], members["stellar"], definition.z_range)[
        "purity"
    ]
    table["chi2_max"] = np.interp(
        (table["z_min"] + table["z_max"]) / 2, sample.cut.z, sample.cut.chi2_max
    )
    table.add_column(name, 0, "sample")
    return table


def stacked(tables: Iterable[Table]) -> Table:
    return vstack(list(tables), metadata_conflicts="silent")


def _against_truth(members: Table) -> dict[str, float]:
    """For a synthetic survey, in which stars have z_true = 0."""
    galaxies = members[members["z_true"] > 0]
    return {
        "true_scatter": distributions.scatter(galaxies["z_red"], galaxies["z_true"]),
        "true_bias": float(np.median(galaxies["z_red"] - galaxies["z_true"])),
        "true_mean": float(np.mean(galaxies["z_true"], dtype=float)),
        "true_purity": len(galaxies) / len(members),
    }
