"""Data vectors in SACC, for other codes."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from wtheta.inference.data import Data

SACC_TYPE = "galaxy_density_xi"


def write_sacc(path: Path | str, data: Data, meta: Mapping[str, Any]) -> None:
    """Every angle that is not withheld. A sample without an n(z) is a tracer of the kind `Misc`."""
    import sacc

    data, file = data.reported, sacc.Sacc()
    for name in dict.fromkeys(name for pair in data.entries.pairs for name in pair):
        nz = data.redshifts.get(name)
        shape = ("NZ", name, nz.z, nz.n / nz.total) if nz else ("Misc", name)
        file.add_tracer(*shape, quantity="galaxy_density")
    for pair, (low, theta, high), w in zip(
        data.entries.pairs, data.entries.angles, data.w, strict=True
    ):
        file.add_data_point(SACC_TYPE, pair, w, theta=theta, theta_min=low, theta_max=high)
    file.add_covariance(data.covariance)
    for key, value in meta.items():
        file.metadata[key] = value if isinstance(value, str | int) else json.dumps(value)
    file.save_fits(str(path), overwrite=True)
