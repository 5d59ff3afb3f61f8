"""The step that calibration and validation share: correct a mock whose truth is known."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wtheta.clustering.estimator import Pair
from wtheta.clustering.fields import Correlation
from wtheta.clustering.survey import correlations
from wtheta.selection.methods import Method
from wtheta.sky.maps import Footprint, Selection
from wtheta.sky.sample import Sample


class Home(NamedTuple):
    """The survey of one sample, among samples of several. It may have no correction."""

    method: Method | None
    footprint: Footprint


@dataclass(frozen=True, eq=False)
class Injection:
    """Contaminated `samples`, the methods that must correct them, and what they should give."""

    samples: Mapping[str, Sample]
    methods: Mapping[str, Method]
    """For each sample that is corrected."""
    truth: Mapping[str, Sample]
    """Their clean counterparts, or else themselves."""
    true_selections: Mapping[str, Selection] | None = None
    footprints: Mapping[str, Footprint] | None = None
    """Each sample's, if they are of several surveys."""

    @cached_property
    def found(self) -> dict[str, Selection]:
        return {name: method.select(self.samples[name]) for name, method in self.methods.items()}

    def correlations(self, pairs: Sequence[Pair]) -> list[Correlation]:
        """Every pair true, then corrected, then uniform."""
        apply = {name: method.apply for name, method in self.methods.items()}
        footprints = self.footprints
        return [
            *correlations(self.truth, pairs, self.true_selections, footprints=footprints),
            *correlations(self.samples, pairs, self.found, apply, footprints=footprints),
            *correlations(self.samples, pairs, footprints=footprints),
        ]


def measure_injections(
    injections: Sequence[Injection],
    pairs: Sequence[Pair],
    estimator: Callable[[Sequence[Correlation]], np.ndarray],
    others: Sequence[Correlation] = (),
) -> tuple[np.ndarray, np.ndarray]:
    """True, corrected and uniform w(θ) by (3, injection, pair, bin), and that of any `others`."""
    wanted = [c for injection in injections for c in injection.correlations(pairs)]
    w, rest = np.split(estimator([*wanted, *others]), [len(wanted)])
    return w.reshape(len(injections), 3, len(pairs), -1).swapaxes(0, 1), rest
