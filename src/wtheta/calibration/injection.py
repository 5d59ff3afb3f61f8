"""The step that calibration and validation share: correct a mock whose truth is known."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wtheta.clustering.estimator import Pair
from wtheta.clustering.map_engine import Correlation
from wtheta.clustering.survey import correlations
from wtheta.selection.methods import Method
from wtheta.sky.maps import Selection
from wtheta.sky.sample import Sample


@dataclass(frozen=True, eq=False)
class Injection:
    """Contaminated `samples`, the method that must correct them, and what they should give."""

    samples: Mapping[str, Sample]
    method: Method
    truth: Mapping[str, Sample]
    """Their clean counterparts, or else themselves."""
    true_selections: Mapping[str, Selection] | None = None

    @cached_property
    def found(self) -> dict[str, Selection]:
        return {name: self.method.select(sample) for name, sample in self.samples.items()}

    def correlations(self, pairs: Sequence[Pair]) -> list[Correlation]:
        """Every pair true, then corrected, then uniform."""
        return [
            *correlations(self.truth, pairs, self.true_selections),
            *correlations(self.samples, pairs, self.found, self.method.apply),
            *correlations(self.samples, pairs),
        ]


def measure_injections(
    injections: Sequence[Injection],
    pairs: Sequence[Pair],
    estimator: Callable[[Sequence[Correlation]], np.ndarray],
    others: Sequence[Correlation] = (),
) -> tuple[np.ndarray, np.ndarray]:
    """True, corrected and uniform w(θ) by (3, injection, pair, bin), and that of any `others`.

    All share one pass over the footprint.
    """
    wanted = [c for injection in injections for c in injection.correlations(pairs)]
    w, rest = np.split(estimator([*wanted, *others]), [len(wanted)])
    return w.reshape(len(injections), 3, len(pairs), -1).swapaxes(0, 1), rest
