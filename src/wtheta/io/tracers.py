"""Tracer maps from the files that the config names."""

import glob
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from astropy.table import Table

from wtheta.io.catalogues import stream_columns
from wtheta.io.maps import read_map
from wtheta.sky.maps import Footprint
from wtheta.sky.tracers import (
    COUNT_NSIDE,
    Tracers,
    from_counts,
    from_map,
    from_nearest,
    from_sums,
    pixel_sums,
)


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
        elif source["rows"] == "mean":
            tables[source["table"], source["ra"], source["dec"], source["unit"]][name] = source[
                "column"
            ]
        else:
            position = (source[key] for key in ("ra", "dec", "unit"))
            chunks = _chunks([source["column"]], source["table"], *position)
            if source["rows"] == "density":
                maps[name] = from_counts((pixel_sums(*c, COUNT_NSIDE) for c in chunks), grid, name)
            else:
                points, values = zip(*chunks, strict=True)
                maps[name] = from_nearest(np.concatenate(points), np.hstack(values)[0], grid, name)
    for table, columns in tables.items():
        sums = tile_sums
        if table[0] != "tiles":
            sums = (pixel_sums(*chunk, nside) for chunk in _chunks(list(columns.values()), *table))
        maps |= from_sums(sums, grid, list(columns))
    return Tracers(grid, {name: maps[name] for name in sources})


def _chunks(
    columns: list[str], pattern: str, ra: str | None, dec: str | None, unit: str | None
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    paths = sorted(glob.glob(pattern)) or [pattern]  # noqa: PTH207
    return stream_columns(paths, columns, ra=ra, dec=dec, unit=unit)
