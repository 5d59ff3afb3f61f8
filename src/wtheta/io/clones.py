"""The master catalogue of clones as a FITS table."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np
from astropy.table import Table

from wtheta.io.store import Provenance, write_stream
from wtheta.sky.pixels import FINEST, centres, sky_angles


def write_clones(
    path: Path | str,
    chunks: Iterable[tuple[np.ndarray, np.ndarray]],
    properties: Mapping[str, np.ndarray],
    rows: int,
    provenance: Provenance,
) -> None:
    """Each clone's position and its parent's `properties`, from chunks of (parent, point)."""
    # FITS has no unsigned or one-byte signed integers, and stores booleans as letters.
    stored = {
        name: values.astype(
            np.result_type(values, np.int16) if values.dtype.kind != "f" else values.dtype
        )
        for name, values in properties.items()
    }

    def tables() -> Iterator[Table]:
        for parent, points in chunks:
            ra, dec = sky_angles(centres(FINEST, points))
            columns = {"RA": ra, "DEC": dec} | {name: v[parent] for name, v in stored.items()}
            yield Table(columns, units={"RA": "deg", "DEC": "deg"}, copy=False)

    write_stream(path, tables(), rows, provenance)
