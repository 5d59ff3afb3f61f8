"""Redshift bins: their residuals, n(z), and the prior on its shift (V20 Sects. 3.3 and 5.3.1)."""

from dataclasses import dataclass

import numpy as np
from astropy.table import Table
from scipy import optimize, special, stats

from wtheta.errors import InputError
from wtheta.redsequence.colours import as_floats
from wtheta.redsequence.samples import within
from wtheta.redsequence.splines import nmad

MIN_SPECTRA = 30
MIN_PER_SURVEY = 20
"""A survey with fewer spectra in a bin does not count towards the scatter between surveys."""

NU_RANGE = (1.0, 100.0)


@dataclass(frozen=True)
class RedshiftBin:
    """A range of z_red in the sample of that name."""

    sample: str
    z_min: float
    z_max: float

    @property
    def name(self) -> str:
        return f"{self.sample}_{self.z_min:g}_{self.z_max:g}"

    def of(self, members: Table) -> Table:
        """The members that fall in the bin."""
        return members[within(members["z_red"], (self.z_min, self.z_max))]


@dataclass(frozen=True)
class StudentT:
    """The shape ν, centre μ and scale s of V20 Eqs. 2–3."""

    nu: float
    mu: float
    s: float


def scaled_residuals(spectra: Table) -> np.ndarray:
    """(z_spec − z_red) / σ_z."""
    return as_floats((spectra["z_spec"] - spectra["z_red"]) / spectra["sigma_z"])


def scatter(z_red: np.ndarray, z_spec: np.ndarray) -> float:
    """The scaled median absolute deviation of (z_spec − z_red) / (1 + z_spec)."""
    return nmad(as_floats((z_spec - z_red) / (1 + z_spec)))


def fit_student_t(residuals: np.ndarray) -> StudentT:
    """The maximum-likelihood Student t-distribution."""
    fit = optimize.minimize(
        lambda p: -stats.t.logpdf(residuals, np.exp(p[0]), p[1], np.exp(p[2])).mean(),
        [np.log(5), np.median(residuals), np.log(nmad(residuals))],
        bounds=[np.log(NU_RANGE), (None, None), (None, None)],
    )
    return StudentT(float(np.exp(fit.x[0])), float(fit.x[1]), float(np.exp(fit.x[2])))


def redshift_distribution(
    z_red: np.ndarray,
    sigma_z: np.ndarray,
    shape: StudentT,
    edges: np.ndarray,
    *,
    weights: np.ndarray | None = None,
) -> np.ndarray:
    """n(z) between `edges`, of unit integral: the sum of each galaxy's p(z | z_red) (Eqs. 4–6).

    Galaxies are first merged into cells of 0.001 in centre and 5% in scale, at each cell's mean.
    """
    if not len(z_red):
        raise InputError("The redshift bin holds no galaxies. Check its edges and its sample.")
    centre, scale = as_floats(z_red + sigma_z * shape.mu), as_floats(sigma_z * shape.s)
    weights = np.ones(len(centre)) if weights is None else as_floats(weights)
    key = np.round(centre / 0.001) + 1j * np.round(np.log(scale) / 0.05)
    cell = np.unique(key, return_inverse=True)[1]
    count = np.bincount(cell)
    centre, scale = (np.bincount(cell, values) / count for values in (centre, scale))
    # The cumulative distribution is slow to compute, and so is tabulated in arcsinh x.
    stretch = np.linspace(-10, 10, 8001)
    table = special.stdtr(shape.nu, np.sinh(stretch))
    below = np.interp(np.arcsinh((edges[:, None] - centre) / scale), stretch, table)
    share = np.diff(below @ np.bincount(cell, weights))
    return share / share.sum() / np.diff(edges)


def jackknife_error(values: np.ndarray, regions: np.ndarray) -> float:
    """The error on the mean from leaving out each region in turn; NaN with only one region."""
    label = np.unique(regions, return_inverse=True)[1]
    count, total = np.bincount(label), np.bincount(label, values)
    if len(count) < 2:
        return np.nan
    means = (total.sum() - total) / (count.sum() - count)
    return float(np.sqrt((len(count) - 1) * means.var()))


def survey_biases(spectra: Table) -> Table:
    """V20 Table 3, for one bin: `survey, count, bias, bias_err` of the mean z_red − z_spec."""
    offset, rows = as_floats(spectra["z_red"] - spectra["z_spec"]), []
    for name in dict.fromkeys(spectra["survey"]):
        own = offset[spectra["survey"] == name]
        rows.append((name, len(own), own.mean(), stats.sem(own) if len(own) > 1 else np.nan))
    return Table(rows=rows, names=("survey", "count", "bias", "bias_err"))


def shift_prior(spectra: Table) -> dict[str, float]:
    """The width of the prior on δz (Eq. 14), and the two terms that it adds in quadrature."""
    offset = as_floats(spectra["z_red"] - spectra["z_spec"])
    spatial = jackknife_error(offset, np.asarray(spectra["region"]))
    if np.isnan(spatial):
        raise InputError("A bin's spectra all lie in one jackknife region. Use smaller regions.")
    biases = survey_biases(spectra)
    biases = as_floats(biases["bias"][biases["count"] >= MIN_PER_SURVEY])
    between = float(biases.std(ddof=1)) if len(biases) > 1 else 0.0
    width = float(np.hypot(spatial, between))
    return {"sigma_jackknife": spatial, "sigma_surveys": between, "sigma_dz": width}


def summarise_bin(z_bin: RedshiftBin, members: Table, spectra: Table) -> dict[str, float]:
    """A bin's figures in V20 Tables 2 and 4, with the Gaussian fit and the prior on δz.

    Both tables come from `Cut.select`. The spectra should be ones that no fit has seen, and need
    the columns `z_spec`, `survey` and `region`.
    """
    members, spectra = z_bin.of(members), z_bin.of(spectra)
    if len(spectra) < MIN_SPECTRA:
        raise InputError(
            f"Too few spectra in the bin {z_bin.name}: {len(spectra)}, where its n(z) needs "
            f"{MIN_SPECTRA}. Add spectra, hold out a larger share of them, or widen the bin."
        )
    z_red, z_spec = as_floats(spectra["z_red"]), as_floats(spectra["z_spec"])
    residuals = scaled_residuals(spectra)
    magnitudes = {
        f"m_{kind}_{label}": float(np.percentile(as_floats(table["ref_mag"]), level))
        for kind, table in (("phot", members), ("spec", spectra))
        for label, level in (("84", 84), ("9985", 99.85))
    }
    figures = {
        "objects": len(members),
        "spectra": len(spectra),
        "z_mean": float(np.mean(members["z_red"])),
        "scatter": scatter(z_red, z_spec),
        "bias": float(np.median(z_red - z_spec)),
        "gauss_mu": float(residuals.mean()),
        "gauss_s": float(residuals.std()),
    }
    return {**figures, **magnitudes, **vars(fit_student_t(residuals)), **shift_prior(spectra)}
