"""A table of tiles and their observing conditions, for the synthetic survey."""

from pathlib import Path

import numpy as np
from astropy.table import Table

from wtheta.errors import InputError
from wtheta.io.tables import open_table, take_numbers
from wtheta.simulate.tiles import BOUNDS, CONDITIONS


def read_tile_conditions(path: Path | str) -> Table:
    """The tiles that have any area. A blank condition takes the median of the others."""
    source = open_table(path)
    tiles = Table(
        {name: take_numbers(source, name) for name in (*BOUNDS, "unmasked_deg2", *CONDITIONS)}
    )
    tiles = tiles[tiles["unmasked_deg2"] > 0]
    for name in CONDITIONS:
        tiles[name][np.isnan(tiles[name])] = np.nanmedian(tiles[name])
    if not len(tiles) or not all(np.isfinite(column).all() for column in tiles.itercols()):
        raise InputError(f"{path} has no tile with any area, or blank bounds. Correct it.")
    return tiles
