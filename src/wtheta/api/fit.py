"""From a result to a blinded galaxy bias."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from astropy.table import Table

from wtheta.api.cores import repeatable
from wtheta.api.inputs import described, map_settings
from wtheta.api.result import Result
from wtheta.checks.fits import check_fit
from wtheta.config import analysis, checked
from wtheta.config.analysis import CosmologyLike, as_cosmology
from wtheta.covariance.joint import CovarianceKind
from wtheta.errors import InputError, suggestion
from wtheta.inference import fit as fitting
from wtheta.inference.blinding import Blinding, Scheme
from wtheta.inference.data import Data
from wtheta.inference.model import Model, joint_model
from wtheta.inference.number_counts import NO_MAGNIFICATION, Physics
from wtheta.inference.setup import PRIOR, Setup
from wtheta.io import fitted, store
from wtheta.io.blinding import load_key
from wtheta.io.data_vectors import read_data_vector
from wtheta.io.maps import MapLike, read_footprint
from wtheta.verdict import Check, Verdict

if TYPE_CHECKING:
    from matplotlib.figure import Figure

type BySample[T] = T | Mapping[str, T]
"""One value for all samples, or a dict of some samples' own."""


@dataclass(frozen=True, eq=False, repr=False)
class BiasFit:
    """What `fit_bias` found. If it is blinded, nothing in it holds the true posterior."""

    fit: fitting.Fit
    """The chain and the likelihood."""
    verdict: Verdict
    """The measurement's, with the checks on the fit."""
    provenance: store.Provenance = field(default_factory=store.Provenance)

    def __repr__(self) -> str:
        state, goodness = "blinded" if self.fit.blinded else "unblinded", self.fit.goodness
        values = ", ".join(f"{row['b']:.3f} ± {row['b_err']:.3f}" for row in self.table)
        return (
            f"<BiasFit of {self.fit.model.label}: {state} b = {values}, χ² = {goodness.chi2:.1f} "
            f"for {goodness.dof} degrees of freedom; {self.verdict.status}>"
        )

    @cached_property
    def table(self) -> Table:
        """A row for each sample, as in V20's Table 5."""
        return fitted.judged_table([self.fit], self.verdict)

    @property
    def b(self) -> Any:
        """The posterior's median: a number, or for several samples an array."""
        return self.table["b"].data.squeeze()[()]

    @property
    def error(self) -> Any:
        """Half of its 16–84% range."""
        return self.table["b_err"].data.squeeze()[()]

    def plot(self) -> Figure:
        """The posteriors."""
        from wtheta.report.fits import posteriors

        return posteriors([self.fit])

    def save(self, path: Path | str) -> None:
        """As `.ecsv`, the table; `.sacc`, the likelihood; `.txt`, the chain; or `.fits`, all."""
        suffix = store.suffix_among(path, *fitted.SUFFIXES)
        provenance = self.provenance.judged(self.verdict)
        if suffix == ".ecsv":
            store.write_table(path, self.table, provenance)
        elif suffix == ".sacc":
            fitted.write_likelihood(path, [self.fit], provenance)
        elif suffix == ".txt":
            fitted.write_chain(Path(path).with_suffix(""), self.fit, provenance)
        else:
            fitted.write_fit(path, self.fit, provenance, self.verdict)

    @classmethod
    def load(cls, path: Path | str) -> Self:
        return cls(fitted.read_fit(path), fitted.read_verdict(path), store.read_provenance(path))


@repeatable
def fit_bias(
    result: Result | Path | str,
    *,
    blinding: Path | str | None,
    samples: Sequence[str] | None = None,
    cross: bool = False,
    prior: BySample[tuple[float, float]] = PRIOR,
    dz: BySample[float | None] = None,
    stretch: BySample[float] = 0,
    magnification: BySample[float] = NO_MAGNIFICATION,
    min_scale: BySample[float] = 8,
    family: BySample[str] = "",
    cosmology: CosmologyLike = None,
    physics: Physics = "full",
    covariance: CovarianceKind = "auto",
    mask: MapLike | None = None,
    scheme: Scheme = "shift",
    among: int = 1,
    seed: int = 1,
) -> BiasFit:
    """Sample the linear bias of one sample, or of several together with their joint covariance.

    Args:
        result: From `measure`, or a file: a saved result, SACC, or CosmoSIS's two-point FITS.
        blinding: The file of the secret key, which is made on first use; or `None` for the true
            bias. It has no default, so that nothing is unblinded by omission.
        samples: Those to fit. By default all.
        cross: Whether any cross-correlations between them are fitted too.
        prior: The range of the flat prior on b. This and the next five are one value for all
            samples, or a dict by name.
        dz: The width of the prior on a shift of n(z). By default a red bin's own estimate, else 0.
        stretch: The width of the prior on ln of the factor by which n(z) is widened.
        magnification: The slope s = d log₁₀ N / dm of the counts at the sample's limit.
        min_scale: The smallest comoving separation that is fitted, in Mpc/h.
        family: Samples of one family share a fit of passive evolution.
        cosmology: Any of the config's parameters. By default J21's.
        physics: `full`, or V20's `limber`, without distortions or magnification.
        covariance: Of a result, another kind than `hybrid`.
        mask: The footprint, for the integral constraint of a data vector from another code.
        scheme: Of the blinding: `shift`, or the paper's `v20`.
        among: The number of fits in the whole run, which share its false alarms.
    """
    shared = {"physics": physics, "covariance": covariance, "cross": cross}
    checked(analysis.Fitting, shared, "fit_bias")
    if scheme not in ("shift", "v20"):
        raise InputError(f"There is no blinding scheme `{scheme}`. Give `shift` or `v20`.")
    data = fitted_data(result, samples, cross=cross, covariance=covariance, mask=mask)
    own: dict[str, Any] = {"prior": prior, "dz": dz, "stretch": stretch}
    own |= {"magnification": magnification, "min_scale": min_scale, "family": family}
    model = bias_model(data, cosmology, physics, **own)
    blinder = None if blinding is None else Blinding(load_key(blinding), scheme)
    fit = fitting.fit_bias(model, data, blinding=blinder, seed=seed)
    origin = result.provenance if isinstance(result, Result) else store.Provenance({"file": result})
    settings = (
        own | shared | {"cosmology": vars(as_cosmology(cosmology)), "origin": origin.settings}
    )
    verdict = Verdict([*data.checks, *check_fit(fit, among)], data.entries.correlations)
    return BiasFit(fit, verdict, store.Provenance(described(settings), seed, origin.synthetic))


def fitted_data(
    source: Result | Path | str,
    samples: Sequence[str] | None = None,
    *,
    cross: bool = False,
    covariance: CovarianceKind = "auto",
    mask: MapLike | None = None,
) -> Data:
    """What `fit_bias` fits, for the same settings."""
    if not isinstance(source, Result) and store.holds_arrays(source):
        source = Result.load(source)
    if isinstance(source, Result):
        # A jackknife's fits are too low and too narrow, whichever patches it has.
        usual: CovarianceKind = "hybrid" if source.kinship else "jackknife"
        data = source.data(usual if covariance == "auto" else covariance)
    elif covariance == "auto":
        data = read_data_vector(source)
    else:
        raise InputError(f"{source} has only its own covariance. Leave `covariance` out.")
    names = list(data.samples if samples is None else samples)
    for name in set(names) - set(data.samples):
        raise InputError(f"`{name}` has no autocorrelation. {suggestion(name, data.samples)}")
    if not names:
        raise InputError("A fit needs an autocorrelation. Give the whole result, and `cross=True`.")
    pairs = [(a, b) for a, b in data.entries.correlations if {a, b} <= {*names}]
    data = data.only([(a, b) for a, b in pairs if cross or a == b])
    checks = [check for check in data.checks if {*check.samples} <= {*names}]
    checks = [check for check in checks if cross or len(check.samples) < 2]
    if mask is not None:
        footprint = read_footprint(**map_settings(mask, None, "`mask`"))
        data = replace(data, windows=dict.fromkeys(names, footprint))
    if not data.windows:
        checks.append(Check("The model has no integral constraint, which takes a `mask`."))
    return replace(data, checks=checks)


def bias_model(data: Data, cosmology: CosmologyLike, physics: Physics, **settings: Any) -> Model:
    """The model of some data. The `settings` are those that `fit_bias` takes by sample."""
    by_name = {key: value for key, value in settings.items() if isinstance(value, Mapping)}
    for key, values in by_name.items():
        for name in values.keys() - set(data.samples):
            known = suggestion(str(name), data.samples)
            raise InputError(f"`{key}` names `{name}`, which is not fitted. {known}")
    setups = []
    for name in data.samples:
        own = {key: value for key, value in settings.items() if key not in by_name}
        own |= {key: values[name] for key, values in by_name.items() if name in values}
        family, nz = own.pop("family", ""), data.redshifts.get(name)
        if not nz or nz.unknown_errors:
            raise InputError(
                f"Fitting `{name}` needs its true n(z). Give the sample an `nz` table, or its "
                "`redshift` with a `redshift_error`: a column, a number that is multiplied by "
                "1 + z, or 0 for spectra."
            )
        fit = checked(analysis.Fit, own, f"The fit of `{name}`")
        width = nz.shift_error if fit.dz is None else fit.dz
        setups.append(
            Setup(name, nz, fit.prior, width, fit.min_scale, family, fit.stretch, fit.magnification)
        )
    sky = data.windows, data.pixels
    return joint_model(setups, data.entries, as_cosmology(cosmology), physics, *sky)
