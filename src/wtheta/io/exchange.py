"""Data vectors in SACC, for other codes."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from wtheta.clustering.bins import Bins
from wtheta.clustering.estimator import Measurement, Pair, is_singular, joint_covariance
from wtheta.io.store import Provenance
from wtheta.sky.redshifts import Redshifts

Points = tuple[Bins, np.ndarray, np.ndarray]
"""A correlation's bins, which of them are given, and w in those."""


def write_data_vector(
    path: Path | str,
    measurements: Mapping[Pair, Measurement],
    redshifts: Mapping[str, Redshifts],
    provenance: Provenance,
    **notes: Any,
) -> None:
    """Every angle that is not withheld, with the joint covariance as it was measured."""
    points = {pair: (m.bins, m.reported, m.w[m.reported]) for pair, m in measurements.items()}
    given = np.concatenate([m.reported for m in measurements.values()])
    covariance = joint_covariance(list(measurements.values()))[np.ix_(given, given)]
    patches = len(next(iter(measurements.values())).resamplings)
    notes |= {
        "bins": "Angles are in arcmin; w is a bin average, with its integral constraint still in.",
        "covariance": f"The jackknife's, from {patches} patches, with no Hartlap factor.",
        "singular": is_singular(int(given.sum()), patches),
    }
    write_sacc(path, points, covariance, redshifts, provenance.meta | notes)


def write_sacc(
    path: Path | str,
    points: Mapping[Pair, Points],
    covariance: np.ndarray,
    redshifts: Mapping[str, Redshifts],
    meta: Mapping[str, Any],
) -> None:
    """A sample without an n(z) is a tracer of the kind `Misc`."""
    import sacc

    data = sacc.Sacc()
    for name in dict.fromkeys(name for pair in points for name in pair):
        nz = redshifts.get(name)
        shape = ("NZ", name, nz.z, nz.n / nz.total) if nz else ("Misc", name)
        data.add_tracer(*shape, quantity="galaxy_density")
    for pair, (bins, given, values) in points.items():
        edges, centres = bins.edges, bins.centres
        for i, w in zip(np.flatnonzero(given), values, strict=True):
            angles = {"theta": centres[i], "theta_min": edges[i], "theta_max": edges[i + 1]}
            data.add_data_point("galaxy_density_xi", pair, w, **angles)
    data.add_covariance(covariance)
    for key, value in meta.items():
        data.metadata[key] = value if isinstance(value, str | int) else json.dumps(value)
    data.save_fits(str(path), overwrite=True)
