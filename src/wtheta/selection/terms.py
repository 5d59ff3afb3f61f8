"""The terms from which ln(selection) is built, and the evidence that each must bring.

Prices are in 2 ln L. They rise with the number of rival terms, and were set so that, over random
selections, the clustering that chance terms remove offsets the systematic that is missed.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

PRICES = {
    "slopes": 2.0,
    "slope": 5.0,
    "smoothed slope": 10.0,
    "curve": 7.0,
    "waves": 8.0,
    "rough curve": 8.0,
    "step": 12.0,
    "product": 7.0,
    "products": 3.0,
    "response": 3.0,
    "clusters": 6.0,
}
SYSTEMATIC, SUSPECT = 0.65, 0.45
"""The share of the price that is asked once any tracer is known to matter, and once this one is."""
BROAD = 0.6
"""The rebate for a tracer that varies only over degrees, such as stars.

It is poorly measured, and so can move w(θ) a long way before it becomes significant.
"""


class Term(NamedTuple):
    kind: str
    tracers: tuple[str, ...]
    """Those that it is a function of. For `slopes`, the one behind each coefficient."""
    factor: np.ndarray
    """L of shape (maps, rank), where L Lᵀ is the shape of the coefficients' prior covariance."""
    breadth: float = 0
    """The share of its tracer's variance that lies on scales of degrees."""

    def price(self, known: Collection[str]) -> float:
        """Lower once any tracer is `known` to matter, and lower again for those."""
        price = PRICES[self.kind] * (1 - BROAD * self.breadth**3)
        if known and len(self.tracers) == 1:
            price *= SUSPECT if self.tracers[0] in known else SYSTEMATIC
        return price
