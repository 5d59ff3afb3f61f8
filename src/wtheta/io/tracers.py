"""Tracer maps from the files that the config names."""

import glob
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from astropy.table import Table

from wtheta.errors import InputError
from wtheta.io.catalogues import stream_columns
from wtheta.io.maps import read_map
from wtheta.sky.maps import Footprint
from wtheta.sky.tracers import Tracers, from_map, from_sums, pixel_sums


def build_tracers(
    sources: Mapping[str, Mapping[str, Any]],
    footprint: Footprint,
    nside: int,
    tile_sums: Iterable[Table] = (),
) -> Tracers:
    """Read each map, and each table once. The tiles were read already, into `tile_sums`."""
    grid, maps = footprint.resampled(nside), {}
    tables: dict[tuple, dict[str, str]] = defaultdict(dict)
    for name, source in sources.items():
        if source["map"]:
            maps[name] = from_map(read_map(**source["map"]), footprint, nside, name)
        else:
            tables[source["table"], source["ra"], source["dec"], source["unit"]][name] = source[
                "column"
            ]
    for (pattern, ra, dec, unit), columns in tables.items():
        sums = tile_sums
        if pattern != "tiles":
            chunks = stream_columns(
                matching(pattern), list(columns.values()), ra=ra, dec=dec, unit=unit
            )
            sums = (pixel_sums(*chunk, nside) for chunk in chunks)
        maps |= from_sums(sums, grid, list(columns))
    return Tracers(grid, {name: maps[name] for name in sources})


def matching(pattern: str) -> list[str]:
    """The files that a path, or a pattern with `*`, stands for."""
    paths = sorted(glob.glob(pattern)) if "*" in pattern else [pattern]  # noqa: PTH207
    if not paths:
        raise InputError(f"No file matches {pattern}. Check the pattern.")
    return paths
