"""Data vectors in SACC, for other codes."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from wtheta.clustering.bins import Bins
from wtheta.clustering.estimator import Measurement, Pair
from wtheta.io.store import Provenance
from wtheta.sky.redshifts import Redshifts

Points = tuple[Bins, np.ndarray, np.ndarray]
"""A correlation's bins, which of them are given, and w in those."""


class DataVector(NamedTuple):
    """What another code needs."""

    measurements: Mapping[Pair, Measurement]
    covariance: np.ndarray
    """Of every entry, with those that are withheld."""
    redshifts: Mapping[str, Redshifts]
    notes: Mapping[str, Any]

    @property
    def points(self) -> dict[Pair, Points]:
        return {
            pair: (m.bins, m.reported, m.w[m.reported]) for pair, m in self.measurements.items()
        }

    @property
    def given_covariance(self) -> np.ndarray:
        given = np.concatenate([m.reported for m in self.measurements.values()])
        return self.covariance[np.ix_(given, given)]


def write_data_vector(path: Path | str, vector: DataVector, provenance: Provenance) -> None:
    """In SACC: every angle that is not withheld."""
    meta = {**provenance.meta, **vector.notes}
    write_sacc(path, vector.points, vector.given_covariance, vector.redshifts, meta)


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
