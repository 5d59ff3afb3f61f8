"""Clones as the rows of a FITS table."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np
from astropy.table import Table

from wtheta.sky.pixels import FINEST, centres, sky_angles


def clone_tables(
    chunks: Iterable[tuple[np.ndarray, np.ndarray]], properties: Mapping[str, np.ndarray]
) -> Iterator[Table]:
    """Each clone's position and its parent's `properties`, from chunks of (parent, point)."""
    # FITS has no unsigned or one-byte signed integers, and stores booleans as letters.
    stored = {
        name: values.astype(np.result_type(values, np.int16))
        if values.dtype.kind in "biu"
        else values
        for name, values in properties.items()
    }
    for parent, points in chunks:
        ra, dec = sky_angles(centres(FINEST, points))
        columns = {"RA": ra, "DEC": dec} | {name: v[parent] for name, v in stored.items()}
        yield Table(columns, units={"RA": "deg", "DEC": "deg"}, copy=False)
