"""Testing a correction on mocks in which the truth is known."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
from astropy.table import Table

from wtheta.api.cores import repeatable, thread_count
from wtheta.api.correction import SetUp, correct, origin, setup_name, train
from wtheta.api.correlate import THETA, Theta, as_bins
from wtheta.api.galaxies import Galaxies, Samples, by_name, survey_of
from wtheta.api.inputs import described
from wtheta.api.mocks import Mocks
from wtheta.api.patches import PatchesLike, patches_for
from wtheta.checks.mocks import check_recoveries
from wtheta.config import analysis, checked
from wtheta.config.analysis import CosmologyLike
from wtheta.config.setups import built_in, split_strength
from wtheta.io import store
from wtheta.progress import progress
from wtheta.simulate.lognormal import imprint
from wtheta.sky.maps import Selection
from wtheta.validation.recovery import CLEAN, DEFAULT, Outcome
from wtheta.validation.study import RecoveryStudy, stacked
from wtheta.verdict import Verdict

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Validation:
    """What `validate` found."""

    table: Table
    """As in recovery.ecsv, with each row's `deviations` in σ at the angles `meta["theta"]`."""
    provenance: store.Provenance = field(default_factory=store.Provenance)

    def __repr__(self) -> str:
        return f"<Validation on {self.table.meta['mocks']} mocks: {self.verdict.status}>"

    @property
    def verdict(self) -> Verdict:
        names = list(dict.fromkeys(self.table["first"].tolist()))
        return Verdict(check_recoveries(self.table, len(names)), zip(names, names, strict=True))

    def plot(self) -> Figure:
        """The mean error in w(θ) for each contamination: uncorrected, corrected and calibrated."""
        from wtheta.report.validation import recoveries

        curves = {f"{row['correlation']}: {row['bias']}": row["deviations"] for row in self.table}
        return recoveries(np.array(self.table.meta["theta"]), curves)

    def save(self, path: Path | str) -> None:
        """As `.ecsv`."""
        store.suffix_among(path, ".ecsv")
        store.write_table(path, self.table, self.provenance.judged(self.verdict))

    @classmethod
    def load(cls, path: Path | str) -> Self:
        return cls(store.read_table(path), store.read_provenance(path))


@repeatable
def validate(
    galaxies: Samples,
    theta: Theta = THETA,
    *,
    correction: SetUp = "som",
    contaminations: Sequence[str] | Mapping[str, Selection] | None = None,
    mocks: int = 30,
    calibration_mocks: int = 120,
    bias: float = 1,
    cosmology: CosmologyLike = None,
    nside: int = 2048,
    patches: PatchesLike = None,
    seed: int = 1,
    threads: int | None = None,
) -> Validation:
    """Imprint selections on mocks of some samples, and see how well a correction takes them out.

    Clean mocks are always tried too. The arguments that `measure` has mean the same here.

    Args:
        contaminations: Set-ups whose estimate of the data's selection is imprinted, where `somx2`
            is `som`'s twice as strong; or Selections by name. By default the correction's own.
        mocks: How many judge the correction.
        calibration_mocks: The most in each of its calibrations, or 0 for none.
        bias, cosmology, nside: The mocks' linear bias, cosmology and resolution.
    """
    samples, bins, name = by_name(galaxies), as_bins(theta), setup_name(correction)
    survey, pairs = survey_of(samples), [(sample, sample) for sample in samples]
    checked(analysis.Mocks, {"count": mocks, "bias": bias, "nside": nside}, "validate")
    checked(analysis.Calibration, {"mocks": calibration_mocks}, "validate")
    method = train(survey, correction, purpose="mocks", seed=seed, threads=threads)
    clean = Mocks.like(samples, bias=bias, cosmology=cosmology, nside=nside, seed=seed)
    imprints = {CLEAN: {}, **_imprints(samples, contaminations or [name], correction, seed)}
    rows, tables = [(contamination, DEFAULT) for contamination in imprints], {}

    # A faithful method is calibrated for one selection. Another's table spans every strength.
    starts = imprints if method.faithful else _imprints(samples, [name], correction, seed)
    for start, selections in starts.items() if calibration_mocks else ():
        tables[(start, DEFAULT) if method.faithful else DEFAULT] = clean.calibrate(
            method,
            selections,
            pairs,
            bins,
            patches_for(samples, patches).on(survey.footprint),
            purpose=("main", start, name),
            mocks=calibration_mocks,
            threads=thread_count(threads),
        )
    study = RecoveryStudy(survey.footprint, pairs, rows, imprints, {DEFAULT: method}, bins)
    results = [
        study.run({sample: clean.parent(mock, sample) for sample in samples})
        for mock in progress(range(1, mocks + 1), "mocks")
    ]
    outcome = Outcome(bins, pairs, rows, stacked(results), tables)
    table = Table(outcome.table(), meta={"mocks": mocks, "theta": bins.centres.tolist()})
    table["deviations"] = [outcome.deviations(r, p) for p, r in np.ndindex(len(pairs), len(rows))]
    settings = origin(samples) | {"correction": described(vars(method.recipe)), "bias": bias}
    return Validation(table, store.Provenance(settings, seed, synthetic=True))


def _imprints(
    samples: Mapping[str, Galaxies],
    contaminations: Sequence[str] | Mapping[str, Selection],
    correction: SetUp,
    seed: int,
) -> dict[str, dict[str, Selection]]:
    """The selection that each contamination puts on each sample."""
    if isinstance(contaminations, Mapping):
        return {n: imprint({n: s}, samples, 1) for n, s in contaminations.items()}
    imprints, own = {}, {setup_name(correction): correction}
    for contamination in contaminations:
        setup, factor = split_strength(contamination, built_in() | own)
        found = correct(samples, own.get(setup, setup), seed=seed).selections
        imprints[contamination] = imprint(found, samples, factor)
    return imprints
