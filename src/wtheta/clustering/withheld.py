"""The angles that a mask of fractions, or a map of counts, cannot support.

A fraction does not say where in its pixel the holes are, and they are measured as clustering.
"""

import logging
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from wtheta.clustering.bins import Bins
from wtheta.clustering.estimator import Measurement
from wtheta.errors import InputError
from wtheta.sky.maps import Footprint
from wtheta.sky.pixels import pixel_size
from wtheta.sky.voids import TOLERANCE

SEPARATIONS = (0, 0.3, 0.5, 1, 1.5, 2, 3)
CORRELATIONS = (1, 0.36, 0.15, 0.13, 0.05, 0.012, 0)
"""The most that the part of a mask which its fractions miss is correlated at so many pixels.

This is the envelope for discs, spikes and strips up to a pixel wide, over its variance.
"""
REASON = (
    "Holes smaller than the mask's pixels could move w(θ) there by over "
    f"{TOLERANCE}σ. Give a finer `mask`, or `randoms`."
)

PIXELS = "A map of counts says nothing of angles within its pixels."

log = logging.getLogger(__name__)


def beyond(bins: Bins, smallest: float) -> Bins:
    """The bins that lie wholly above the size of a map's pixels."""
    edges = bins.edges[bins.edges >= smallest]
    if len(edges) < 2:
        raise InputError(f"No bin lies above {smallest:.3g}′. {PIXELS} Measure to wider angles.")
    return bins if len(edges) > bins.count else Bins.from_edges(edges.tolist())


def withholding(measurement: Measurement, footprint: Footprint) -> Measurement:
    """With NaN up to the largest angle that holes within pixels could move too far."""
    variance, edges = footprint.hidden_variance, measurement.bins.edges
    theta = np.sqrt(np.linspace(edges[:-1] ** 2, edges[1:] ** 2, 9))
    bound = variance * np.interp(theta / pixel_size(footprint.finest), SEPARATIONS, CORRELATIONS)
    unsafe = bound.mean(axis=0) > TOLERANCE * measurement.error
    withheld = np.maximum.accumulate(unsafe[::-1])[::-1]
    if withheld.all():
        raise InputError(f"No angle up to {edges[-1]:.3g}′ can be measured. {REASON}")
    if withheld.any():
        log.warning("Angles below %.3g′ are withheld. %s", edges[withheld.sum()], REASON)
    return blanked(measurement, withheld)


def blanked(measurement: Measurement, withheld: np.ndarray) -> Measurement:
    blank = np.where(withheld, np.nan, 0)
    return replace(
        measurement, w=measurement.w + blank, resamplings=measurement.resamplings + blank
    )


def why_withheld(measurements: Iterable[Measurement]) -> str:
    """Angles within the pixels of a map of counts were never counted, and so have no pairs."""
    short = [m for m in measurements if not m.reported[0]]
    binned = {m.share is not None and bool(np.isnan(m.share[0])) for m in short}
    return " ".join(PIXELS if kind else REASON for kind in sorted(binned))
