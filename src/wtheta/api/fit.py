"""From a result to a blinded galaxy bias."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from astropy.table import Table

from wtheta.api.cores import repeatable
from wtheta.api.result import Result
from wtheta.checks.fits import check_fits
from wtheta.checks.verdict import Verdict
from wtheta.config import analysis, checked
from wtheta.config.analysis import CosmologyLike, as_cosmology
from wtheta.errors import InputError
from wtheta.inference import fit as fitting
from wtheta.inference.blinding import Blinding, Scheme
from wtheta.inference.model import Model, Setup, build_model
from wtheta.io import fitted, store
from wtheta.io.blinding import load_key

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class BiasFit:
    """What `fit_bias` found. If it is blinded, nothing in it holds the true posterior."""

    fit: fitting.Fit
    """The chain and the likelihood."""
    provenance: store.Provenance = field(default_factory=store.Provenance)

    def __repr__(self) -> str:
        row, state = self.table[0], "blinded" if self.fit.blinded else "unblinded"
        return (
            f"<BiasFit of {self.fit.setup.name}: {state} b = {self.b:.3f} ± {self.error:.3f}, "
            f"χ² = {row['chi2']:.1f} for {row['dof']} degrees of freedom>"
        )

    @cached_property
    def table(self) -> Table:
        """One row, as in V20's Table 5."""
        return fitting.summarise([self.fit])

    @property
    def b(self) -> float:
        """The posterior's median."""
        return float(self.table["b"][0])

    @property
    def error(self) -> float:
        """Half of its 16–84% range."""
        return float(self.table["b_err"][0])

    @property
    def verdict(self) -> Verdict:
        return Verdict(check_fits(self.table))

    def plot(self) -> "Figure":
        """The posterior."""
        from wtheta.report.fits import posteriors

        return posteriors([self.fit])

    def save(self, path: Path | str) -> None:
        """As `.ecsv`, the table; as `.sacc`, the likelihood; or as `.fits`, all, for `load`."""
        suffix = store.suffix_among(path, ".ecsv", ".sacc", ".fits")
        if suffix == ".ecsv":
            store.write_table(path, self.table, self.provenance)
        elif suffix == ".sacc":
            fitted.write_likelihood(path, [self.fit], self.provenance)
        else:
            fitted.write_fit(path, self.fit, self.provenance)

    @classmethod
    def load(cls, path: Path | str) -> Self:
        return cls(fitted.read_fit(path), store.read_provenance(path))


@repeatable
def fit_bias(
    result: Result,
    *,
    blinding: Path | str | None,
    prior: tuple[float, float] = (0.3, 4),
    dz: float | None = None,
    min_scale: float = 8,
    cosmology: CosmologyLike = None,
    scheme: Scheme = "shift",
    family: str = "",
    seed: int = 1,
) -> BiasFit:
    """Sample the linear bias of one autocorrelation.

    Args:
        result: From `measure`, for a sample with an n(z). Of several, give `result[name]`.
        blinding: The file of the secret key, which is made on first use; or `None` for the true
            bias. It has no default, so that nothing is unblinded by omission.
        prior: The range of the flat prior on b.
        dz: The width of the prior on a shift of n(z). By default a red bin's own estimate, else 0.
        min_scale: The smallest comoving separation that is fitted, in Mpc/h.
        cosmology: Any of the config's parameters. By default J21's.
        scheme: Of the blinding: `shift`, or the paper's `v20`.
        family: Samples of one family share a fit of passive evolution.
    """
    settings: dict[str, Any] = {"prior": prior, "dz": dz, "min_scale": min_scale, "family": family}
    model = bias_model(result, cosmology=cosmology, **settings)
    if scheme not in ("shift", "v20"):
        raise InputError(f"There is no blinding scheme `{scheme}`. Give `shift` or `v20`.")
    blinder = None if blinding is None else Blinding(load_key(blinding), scheme)
    (measurement,) = result.measurements.values()
    fit = fitting.fit_bias(model, measurement, blinding=blinder, seed=seed)
    settings |= {"cosmology": vars(as_cosmology(cosmology)), "origin": result.provenance.settings}
    return BiasFit(fit, store.Provenance(settings, seed, result.provenance.synthetic))


def bias_model(
    result: Result, *, cosmology: CosmologyLike = None, family: str = "", **settings: object
) -> Model:
    """The model that `fit_bias` fits, for the same settings."""
    (name, other), *more = result.measurements
    if more or name != other:
        raise InputError("A fit takes one autocorrelation. Pick it, as in `result[name]`.")
    if name not in result.nz or name not in result.windows:
        raise InputError(f"Fitting `{name}` needs its n(z). Give the sample `redshift` or `nz`.")
    fit, nz = checked(analysis.Fit, settings, "fit_bias"), result.nz[name]
    width = nz.shift_error if fit.dz is None else fit.dz
    setup = Setup(name, nz, fit.prior or (0.3, 4), width, fit.min_scale, family)
    bins = result.measurements[name, name].bins
    return build_model(
        setup, bins, result.windows[name], as_cosmology(cosmology), result.pixels.get(name)
    )
