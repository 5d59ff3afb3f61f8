"""w(θ), with all that is needed to judge it, fit it and hand it on."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from astropy.table import Table, vstack

from wtheta.api.cores import repeatable
from wtheta.api.galaxies import Galaxies
from wtheta.calibration.regression import Calibration
from wtheta.checks.correction import assess, check_correction
from wtheta.checks.null_tests import check_null_tests
from wtheta.clustering.bins import Bins
from wtheta.clustering.estimator import (
    Measurement,
    Pair,
    added_covariance,
    is_singular,
    jackknife_patches,
    joint_covariance,
)
from wtheta.covariance.analytic import Analytic
from wtheta.covariance.joint import MEANINGS, CovarianceKind, with_excess
from wtheta.errors import InputError, suggestion
from wtheta.inference.data import Data, Entries
from wtheta.io import measurements as files
from wtheta.io import store
from wtheta.io.context import Context, read_context
from wtheta.io.exchange import write_sacc
from wtheta.io.patches import write_centres
from wtheta.io.two_point import write_two_point
from wtheta.sky.counts import pixelisation_of
from wtheta.theory import constraint_window
from wtheta.verdict import Check, Verdict, label_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from wtheta.api.correction import Correction

Measurements = Mapping[Pair, Measurement]


BY_SAMPLE = ("windows", "nz", "pixels", "setups", "row_weights", "corrections")
BY_PAIR = ("measurements", "uncalibrated", "uniform")


@dataclass(frozen=True, eq=False, repr=False)
class Result(Context):
    """What `measure` found. Of several correlations, the arrays hold all, end to end.

    `result["near"]` and `result["near", "far"]` pick one.
    """

    measurements: Measurements
    """The final w(θ) of each pair of samples, with its jackknife resamplings."""
    uncalibrated: Measurements
    uniform: Measurements
    corrections: Mapping[str, Correction] = field(default_factory=dict)
    """Each sample's. They are not saved with the result."""
    whole: Result | None = None
    """That which this one was picked from."""
    provenance: store.Provenance = field(default_factory=store.Provenance)

    @classmethod
    def of(cls, galaxies: Mapping[str, Galaxies], uniform: Measurements) -> Self:
        """Before any correction, from what `correlate` returned."""
        pixels = {name: pixelisation_of(g.sample) for name, g in galaxies.items()}
        return cls(
            uniform,
            uniform,
            uniform,
            windows={name: constraint_window(g.survey.footprint) for name, g in galaxies.items()},
            nz={name: g.nz for name, g in galaxies.items() if g.nz},
            pixels={name: own for name, own in pixels.items() if own},
        )

    def corrected(
        self,
        setups: Mapping[str, str],
        measured: Measurements,
        calibrations: Mapping[Pair, Calibration],
    ) -> Self:
        """With what `correlate` returned for a correction, and any tables from `calibrate`."""
        tables = {pair: calibrations[pair] for pair in measured if calibrations}
        final = {
            pair: t.calibrated(measured[pair], self.uniform[pair]) for pair, t in tables.items()
        }
        return replace(
            self,
            measurements={**measured, **final},
            uncalibrated=measured,
            setups=setups,
            assessment=assess(tables, measured, self.uniform),
        )

    def tested(self, null_tests: Table) -> Self:
        """With what `null_tests` returned."""
        return replace(self, null_tests=null_tests)

    def checked(self, checks: Iterable[Check]) -> Self:
        """With more checks in its verdict, such as `validation.verdict.checks`."""
        return replace(self, checks=[*self.checks, *checks])

    @classmethod
    def joined(cls, results: Sequence[Result]) -> Self:
        """Of different correlations, in the same bins and patches."""
        merged: dict[str, Any] = {
            name: {key: value for r in results for key, value in getattr(r, name).items()}
            for name in (*BY_PAIR, *BY_SAMPLE)
        }
        for name in ("assessment", "null_tests"):
            tables = [getattr(result, name) for result in results]
            merged[name] = vstack(list(filter(len, tables)) or tables[:1])
        return cls(**merged, checks=[check for result in results for check in result.checks])

    def only(self, pairs: Sequence[Pair]) -> Self:
        """Some of its correlations, each named in either order."""
        kept = [pair if pair in self.measurements else pair[::-1] for pair in pairs]
        for pair in set(kept) - self.measurements.keys():
            known = suggestion(label_of(pair[::-1]), map(label_of, self.measurements))
            raise InputError(f"`{label_of(pair[::-1])}` was not measured. {known}")
        names = list(dict.fromkeys(name for pair in kept for name in pair))
        parts: dict[str, Any] = {
            part: {key: getattr(self, part)[key] for key in keys if key in getattr(self, part)}
            for keys, kind in ((kept, BY_PAIR), (names, BY_SAMPLE))
            for part in kind
        }
        rows = [k for k, row in enumerate(self.assessment) if tuple(row["first", "second"]) in kept]
        nulls = self.null_tests
        parts["null_tests"] = nulls[np.isin(nulls["sample"], names)] if len(nulls) else nulls
        parts["checks"] = [check for check in self.checks if set(check.samples) <= set(names)]
        return replace(self, **parts, assessment=self.assessment[rows])

    def of_mock(self, measurement: Measurement) -> Self:
        """For one autocorrelation: a mock's in its place, with the same sky and noise."""
        ((pair, own),) = self.measurements.items()
        mock = replace(
            measurement, w=np.where(own.reported, measurement.w, np.nan), share=own.share
        )
        return replace(self, measurements={pair: mock}, whole=None)

    def __getitem__(self, names: str | Pair) -> Self:
        part = self.only([(names, names) if isinstance(names, str) else names])
        return replace(part, whole=self.whole or self)

    def __repr__(self) -> str:
        bins, names = self.bins, map(label_of, self.measurements)
        how = f"corrected by {self.setup}" if self.setup else "uncorrected"
        return (
            f"<Result for {', '.join(names)}: {bins.count} bins over {bins.min:g}–{bins.max:g}′, "
            f"{how}{', calibrated' * bool(len(self.assessment))}; {self.verdict.status}>"
        )

    @property
    def bins(self) -> Bins:
        return next(iter(self.measurements.values())).bins

    @property
    def setup(self) -> str | None:
        """The name of the correction, if there was one."""
        return " and ".join(dict.fromkeys(self.setups.values())) or None

    @property
    def correction(self) -> Correction | None:
        """For the selection maps, the terms and the clones."""
        if len(set(self.corrections.values())) > 1:
            raise InputError("Each survey has its own. Pick one, as in `result[name].correction`.")
        return next(iter(self.corrections.values()), None)

    @property
    def theta(self) -> np.ndarray:
        """The centre of each bin, in arcmin."""
        return np.concatenate([m.bins.centres for m in self.measurements.values()])

    @property
    def w(self) -> np.ndarray:
        """Corrected and calibrated. Angles that the mask cannot support are NaN."""
        return _joined(self.measurements)

    @property
    def w_uncalibrated(self) -> np.ndarray:
        return _joined(self.uncalibrated)

    @property
    def w_uniform(self) -> np.ndarray:
        """Without any correction."""
        return _joined(self.uniform)

    @property
    def error(self) -> np.ndarray:
        """The jackknife's, with the calibration's noise."""
        return np.concatenate([m.error for m in self.measurements.values()])

    @property
    def resamplings(self) -> np.ndarray:
        """w without each patch in turn, by (patch, entry), to join with other measurements."""
        return np.hstack([m.resamplings for m in self.measurements.values()])

    @cached_property
    def covariance(self) -> np.ndarray:
        """Of the `covariance_kind`. This is the one in the data vectors that `save` writes."""
        return self.covariance_of(self.covariance_kind)

    @repeatable
    def covariance_of(self, kind: CovarianceKind) -> np.ndarray:
        """`jackknife`, `gaussian`, `lognormal` or `hybrid`. Each has the calibration's noise."""
        if kind not in MEANINGS:
            raise InputError(f"There is no covariance `{kind}`. {suggestion(kind, MEANINGS)}")
        measurements = self.measurements.values()
        if kind == "jackknife":
            return joint_covariance(list(measurements))
        analytic = self._analytic.covariance(self.measurements, lognormal=kind != "gaussian")
        analytic += added_covariance(measurements)
        return with_excess(analytic, measurements) if kind == "hybrid" else analytic

    @cached_property
    def _analytic(self) -> Analytic:
        source, names = self.whole or self, list(self.windows)
        if not (self.kinship and all((name, name) in source.measurements for name in names)):
            raise InputError(
                "This result lacks what an analytic covariance needs. Use the workflow's "
                "data_vector.fits, or a result that was saved whole."
            )
        autos = {name: source.measurements[name, name] for name in names}
        return Analytic(autos, self.windows, self.pixels, self.kinship.among(names), self.nz)

    def data(self, covariance: CovarianceKind = "auto") -> Data:
        """What a fit takes, by default with `self.covariance`."""
        kind = self.covariance_kind if covariance == "auto" else covariance
        return Data(
            Entries.of(self.measurements, self.bins),
            self.w,
            self.covariance if kind == self.covariance_kind else self.covariance_of(kind),
            jackknife_patches(self.measurements.values()) if kind == "jackknife" else 0,
            self.nz,
            self.windows,
            self.pixels,
            self.verdict.checks,
        )

    @property
    def weights(self) -> np.ndarray:
        """1 / Selection for each row of the table given, in its order; NaN for dropped rows."""
        if len(self.row_weights) != 1:
            advice = "Pick a sample, as in `result[name].weights`."
            raise InputError(advice if self.row_weights else "This result has no weights in it.")
        return next(iter(self.row_weights.values()))

    @property
    def verdict(self) -> Verdict:
        """`pass`, `inconclusive` or `fail` for each correlation, with the reasons."""
        names = list(dict.fromkeys(name for pair in self.measurements for name in pair))
        checks = (
            *check_null_tests(self.null_tests, names),
            *check_correction(self.measurements, self.setups, self.assessment),
            *self.checks,
        )
        return Verdict(checks, self.measurements)

    @property
    def table(self) -> Table:
        """A row for each correlation and angle."""
        return files.measurement_table(self.measurements, **self._versions)

    @property
    def _versions(self) -> dict[str, Measurements]:
        versions = {"uncalibrated": self.uncalibrated, "uniform": self.uniform}
        return {name: version for name, version in versions.items() if version}

    @property
    def stages(self) -> dict[str, Measurements]:
        """Those of `calibrated`, `corrected` and `uncorrected` that it has. The first is final."""
        stages = {"calibrated": self.measurements} if len(self.assessment) else {}
        stages |= {"corrected": self.uncalibrated} if self.setup else {}
        return stages | (
            {"uncorrected": self.uniform} if self.uniform else {"w": self.measurements}
        )

    def plot(self) -> Figure:
        """θ w(θ), with a panel for each correlation and the earlier versions beside it."""
        from wtheta.report.clustering import correlation_functions

        return correlation_functions(self.stages, list(self.measurements))

    def plot_null_tests(self) -> Figure:
        """Each sample's density against the maps that matter most, before and after correction."""
        from wtheta.report.null_tests import trends

        if not len(self.null_tests):
            raise InputError("This result has no null tests. They need `tracers` and `mocks`.")
        return trends(self.null_tests)

    def save(self, path: Path | str) -> None:
        """As `.ecsv`, the table; as `.fits`, all, for `load`; or the data vector for other codes.

        That is SACC as `.sacc`, and the two-point FITS of CosmoSIS as `.2pt.fits`.
        """
        suffix = store.suffix_among(path, ".ecsv", ".sacc", ".fits")
        provenance = self.provenance.judged(self.verdict)
        if suffix == ".ecsv":
            store.write_table(path, self.table, provenance)
        elif suffix == ".sacc":
            write_sacc(path, self.data(), provenance.meta | self._notes)
        elif str(path).endswith(".2pt.fits"):
            write_two_point(path, self.data(), provenance, self._notes)
        else:
            versions = self._versions
            files.write_measurements(path, self.measurements, provenance, self, **versions)

    def save_patches(self, path: Path | str) -> None:
        """Their centres, as text or `.fits`, for TreeCorr's `patch_centers`."""
        if self.centres is None:
            raise InputError("This result has no patches in it. Use the run's patch_centres.txt.")
        write_centres(path, self.centres)

    @classmethod
    def load(cls, path: Path | str) -> Self:
        """From a `.fits` that `save` wrote, or from a workflow's `covariance.fits`."""
        versions = (files.read_measurements(path, v) for v in ("", "uncalibrated", "uniform"))
        final, uncalibrated, uniform = versions
        context, provenance = vars(read_context(path)), store.read_provenance(path)
        return cls(final, uncalibrated, uniform, **context, provenance=provenance)

    @property
    def _notes(self) -> dict[str, Any]:
        """For other codes, and for a fit of the file."""
        kind, patches = self.covariance_kind, jackknife_patches(self.measurements.values())
        notes: dict[str, Any] = {
            "bins": "Angles are in arcmin. w is a bin average, with its integral constraint in it.",
            "covariance": f"{kind}: {MEANINGS[kind]}",
            "patches": patches,
            "singular": kind == "jackknife"
            and is_singular(int(np.isfinite(self.w).sum()), patches),
            "checks": self.verdict.checks,
            "unknown_redshift_errors": [name for name, nz in self.nz.items() if nz.unknown_errors],
            "sigma_dz": {name: nz.shift_error for name, nz in self.nz.items()},
        }
        if self.pixels:
            notes["pixels"] = {name: own.description for name, own in self.pixels.items()}
            notes["pixel_nsides"] = dict(self.pixels)
        return notes


def _joined(measurements: Measurements) -> np.ndarray:
    if not measurements:
        raise InputError("This file holds only the final w(θ). Its wtheta.ecsv has the others.")
    return np.concatenate([m.w for m in measurements.values()])
