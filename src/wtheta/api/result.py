"""w(θ), with all that is needed to judge it, fit it and hand it on."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
from astropy.table import Table

from wtheta.calibration.regression import Calibration
from wtheta.checks.correction import assess, check_correction
from wtheta.checks.verdict import Verdict
from wtheta.clustering.estimator import Measurement, Pair, joint_covariance, label_of
from wtheta.errors import InputError, suggestion
from wtheta.io import measurements as files
from wtheta.io import store
from wtheta.io.exchange import write_data_vector
from wtheta.sky.maps import Footprint
from wtheta.sky.redshifts import Redshifts
from wtheta.theory import constraint_window

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from wtheta.api.correction import Correction

Measurements = Mapping[Pair, Measurement]


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """What `measure` found. Of several correlations, the arrays hold all, end to end.

    `result["near"]` and `result["near", "far"]` pick one.
    """

    measurements: Measurements
    """The final w(θ) of each pair of samples, with its jackknife resamplings."""
    uncalibrated: Measurements
    uniform: Measurements
    window: Footprint | None = None
    """The footprint, as coarse as the integral constraint allows."""
    nz: Mapping[str, Redshifts] = field(default_factory=dict)
    setup: str | None = None
    """The name of the correction, if there was one."""
    assessment: Table = field(default_factory=lambda: assess({}, {}, {}))
    """For each calibrated correlation, the size in σ of the systematic and of the calibration."""
    row_weights: Mapping[str, np.ndarray] = field(default_factory=dict)
    correction: "Correction | None" = None
    """For the selection maps, the terms and the clones. It is not saved with the result."""
    provenance: store.Provenance = field(default_factory=store.Provenance)

    @classmethod
    def of(
        cls, footprint: Footprint, nz: Mapping[str, Redshifts | None], uniform: Measurements
    ) -> Self:
        """Before any correction, from what `correlate` returned."""
        known = {name: redshifts for name, redshifts in nz.items() if redshifts}
        return cls(uniform, uniform, uniform, constraint_window(footprint), known)

    def corrected(
        self, setup: str, measured: Measurements, calibrations: Mapping[Pair, Calibration]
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
            setup=setup,
            assessment=assess(tables, measured, self.uniform),
        )

    def __repr__(self) -> str:
        bins, names = next(iter(self.measurements.values())).bins, map(label_of, self.measurements)
        how = f"corrected by {self.setup}" if self.setup else "uncorrected"
        return (
            f"<Result for {', '.join(names)}: {bins.count} bins over {bins.min:g}–{bins.max:g}′, "
            f"{how}{', calibrated' * bool(len(self.assessment))}; {self.verdict.summary}>"
        )

    def __getitem__(self, names: str | Pair) -> Self:
        wanted = (names, names) if isinstance(names, str) else names
        pair = wanted if wanted in self.measurements else wanted[::-1]
        if pair not in self.measurements:
            known = suggestion(label_of(wanted), map(label_of, self.measurements))
            raise InputError(f"`{label_of(wanted)}` was not measured. {known}")
        rows = [k for k, row in enumerate(self.assessment) if tuple(row["first", "second"]) == pair]
        return replace(
            self,
            measurements={pair: self.measurements[pair]},
            uncalibrated={key: m for key, m in self.uncalibrated.items() if key == pair},
            uniform={key: m for key, m in self.uniform.items() if key == pair},
            nz={name: nz for name, nz in self.nz.items() if name in pair},
            assessment=self.assessment[rows],
            row_weights={name: w for name, w in self.row_weights.items() if name in pair},
        )

    @property
    def theta(self) -> np.ndarray:
        """The geometric mean of each bin's edges, in arcmin."""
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
        return np.concatenate([m.error for m in self.measurements.values()])

    @property
    def covariance(self) -> np.ndarray:
        """The jackknife's, with the calibration's noise."""
        return joint_covariance(list(self.measurements.values()))

    @property
    def weights(self) -> np.ndarray:
        """1 / Selection for each row of the table given, in its order; NaN for dropped rows."""
        if len(self.row_weights) != 1:
            advice = "Pick a sample, as in `result[name].weights`."
            raise InputError(advice if self.row_weights else "This result has no weights in it.")
        return next(iter(self.row_weights.values()))

    @property
    def verdict(self) -> Verdict:
        return Verdict(check_correction(self.measurements, self.setup, self.assessment))

    @property
    def table(self) -> Table:
        """A row for each correlation and angle."""
        return files.measurement_table(self.measurements, **self._versions)

    @property
    def _versions(self) -> dict[str, Measurements]:
        versions = {"uncalibrated": self.uncalibrated, "uniform": self.uniform}
        return {name: version for name, version in versions.items() if version}

    def plot(self) -> "Figure":
        """θ w(θ), with a panel for each correlation and the earlier versions beside it."""
        from wtheta.report.clustering import correlation_functions

        shown = {"calibrated": self.measurements} if len(self.assessment) else {}
        shown |= {"corrected": self.uncalibrated} if self.setup else {}
        shown |= {"uniform": self.uniform} if self.uniform else {"w": self.measurements}
        return correlation_functions(
            {
                label_of(p): {n: version[p] for n, version in shown.items()}
                for p in self.measurements
            }
        )

    def save(self, path: Path | str) -> None:
        """As `.ecsv`, the table; as `.sacc`, the data vector; or as `.fits`, all, for `load`."""
        suffix = store.suffix_among(path, ".ecsv", ".sacc", ".fits")
        if suffix == ".ecsv":
            store.write_table(path, self.table, self.provenance, verdict=self.verdict.lines)
        elif suffix == ".sacc":
            write_data_vector(
                path, self.measurements, self.nz, self.provenance, verdict=self.verdict.lines
            )
        else:
            parts = files.Context(
                self.window, self.nz, self.setup, self.assessment, self.row_weights
            )
            files.write_measurements(
                path, self.measurements, self.provenance, parts, **self._versions
            )

    @classmethod
    def load(cls, path: Path | str) -> Self:
        """From a `.fits` that `save` wrote, or from a workflow's `covariance.fits`."""
        versions = (files.read_measurements(path, v) for v in ("", "uncalibrated", "uniform"))
        final, uncalibrated, uniform = versions
        context = files.read_context(path)
        return cls(final, uncalibrated, uniform, *context, None, store.read_provenance(path))


def _joined(measurements: Measurements) -> np.ndarray:
    if not measurements:
        raise InputError("This file holds only the final w(θ). Its wtheta.ecsv has the others.")
    return np.concatenate([m.w for m in measurements.values()])
