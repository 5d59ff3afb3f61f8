"""Judging corrections by J21's statistic: the mean absolute deviation of the mocks' mean w(θ)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from astropy.table import Table

from wtheta.calibration.regression import Calibration
from wtheta.clustering.bins import Bins
from wtheta.clustering.estimator import Measurement, Pair

CLEAN, DEFAULT = "none", "default"
"""The contamination that imprints nothing, and the recovery by an analysis's own correction."""

PUBLISHED = {
    ("100A", "100A"): (0.69, 0.61),
    ("100A", "100C"): (0.79, 0.35),
    ("100C", "100A"): (0.94, 0.28),
    ("100C", "100C"): (0.96, 0.54),
    ("100Cx4", "100C"): (12.17, 0.34),
    ("800A", "100A"): (1.13, 0.27),
    ("800A", "100C"): (1.19, 0.31),
    ("800Ares2", "800Ares2"): (7.62, 9.58),
    ("800C", "100A"): (1.43, 0.09),
    ("800C", "100C"): (1.48, 0.31),
}
"""J21 Table 3: KiDS-Bright's deviation in σ before and after each (contamination, recovery)."""


@dataclass(frozen=True, eq=False)
class Outcome:
    """A study's results over all mocks, which are the first axis of each array."""

    bins: Bins
    pairs: Sequence[Pair]
    rows: Sequence[tuple[str, str]]
    arrays: Mapping[str, np.ndarray]
    calibrations: Mapping[Any, Mapping[Pair, Calibration]]
    """For each row that is calibrated, or for a recovery if one calibration serves all its rows."""

    def curves(self, row: int, pair: int = 0) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The true, the biased and the recovered w(θ) of each mock."""
        raw, uniform = (self.arrays[key][:, row, pair] for key in ("raw", "uniform"))
        calibration = self.calibration(row, pair)
        recovered = raw + calibration.shift(raw, uniform) if calibration else raw
        return self.arrays["true"][:, pair], uniform, recovered

    def deviations(self, row: int, pair: int = 0) -> np.ndarray:
        """The mean error in σ by bin: uncorrected, uncalibrated (if there is more), and final."""
        true, uniform, recovered = self.curves(row, pair)
        raw = self.arrays["raw"][:, row, pair] if self.calibration(row, pair) else np.nan * true
        return (np.array([uniform, raw, recovered]) - true).mean(axis=1) / true.std(axis=0, ddof=1)

    def calibration(self, row: int, pair: int = 0) -> Calibration | None:
        tables = self.calibrations.get(self.rows[row]) or self.calibrations.get(
            self.rows[row][1], {}
        )
        return tables.get(self.pairs[pair])

    def measurements(self, pair: int) -> list[tuple[Measurement, Measurement]]:
        """For a study that was run with errors: each mock's recovered and uniform measurement."""
        calibration, results = self.calibration(0, pair), []
        for w, resamplings in zip(self.arrays["w"], self.arrays["resamplings"], strict=True):
            raw, uniform = (
                Measurement(self.bins, w[k, pair], resamplings[k, pair]) for k in (0, 1)
            )
            results.append((calibration.calibrated(raw, uniform) if calibration else raw, uniform))
        return results

    def table(self) -> Table:
        """Deviations in σ of one mock, for each row and pair."""
        return Table(
            [self._row(r, p) for p in range(len(self.pairs)) for r in range(len(self.rows))]
        )

    def _row(self, row: int, pair: int) -> dict:
        true, uniform, recovered = self.curves(row, pair)
        raw, judged = self.arrays["raw"][:, row, pair], self.bins.judged
        weights = judged / judged.sum() / true.std(axis=0, ddof=1)

        def deviation(w: np.ndarray) -> float:
            return float(np.abs((w - true).mean(axis=0)) @ weights)

        signed = (recovered - true) @ weights
        variance = signed.var(ddof=1) / len(signed)
        if calibration := self.calibration(row, pair):
            variance += weights @ calibration.covariance(raw.mean(0), uniform.mean(0)) @ weights
        paper = (np.nan, np.nan) if calibration else PUBLISHED.get(self.rows[row], (np.nan, np.nan))
        return {
            "bias": self.rows[row][0],
            "recovery": self.rows[row][1],
            "biased_sigma": deviation(uniform),
            "recovered_sigma": deviation(recovered),
            "recovered_sigma_err": float(np.sqrt(variance)),
            "signed_sigma": float(signed.mean()),
            "uncalibrated_sigma": deviation(raw),
            "calibrated": calibration is not None,
            "paper_biased_sigma": paper[0],
            "paper_recovered_sigma": paper[1],
            "correlation": "-".join(self.pairs[pair]),
            "first": self.pairs[pair][0],
            "mocks": len(true),
        }


def against_theory(w: np.ndarray, theory: np.ndarray, bins: np.ndarray) -> tuple[float, float]:
    """The mocks' mean w over the theory's, both averaged over some bins, and its standard error."""
    ratios = w[:, bins].mean(axis=1) / theory[bins].mean()
    return float(ratios.mean()), float(ratios.std(ddof=1) / np.sqrt(len(ratios)))


def error_ratios(main: Outcome, errors: Outcome) -> Table:
    """The quoted error over the scatter between mocks, averaged over the judged and all bins."""
    rows = []
    for k, pair in enumerate(errors.pairs):
        quoted = np.sqrt(np.mean([m.error**2 for m, _ in errors.measurements(k)], axis=0))
        recovered = main.curves(main.rows.index(errors.rows[0]), main.pairs.index(pair))[2]
        ratio = quoted / recovered.std(axis=0, ddof=1)
        rows.append(("-".join(pair), ratio[main.bins.judged].mean(), ratio.mean()))
    return Table(rows=rows, names=("correlation", "judged_bins", "all_bins"))
