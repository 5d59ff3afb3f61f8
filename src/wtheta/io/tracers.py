"""Tracer maps from the maps and tables that their settings name."""

import glob
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from astropy.table import Table

from wtheta.io.catalogues import POSITION, stream_columns
from wtheta.io.maps import read_map, stated_unit
from wtheta.io.tables import open_table
from wtheta.progress import progress
from wtheta.sky.gaps import is_marked
from wtheta.sky.maps import Footprint
from wtheta.sky.tracers import (
    COUNT_NSIDE,
    Gaps,
    Tracers,
    from_counts,
    from_map,
    from_nearest,
    from_sums,
    pixel_sums,
    unmarked,
)


def build_tracers(
    sources: Mapping[str, Mapping[str, Any]],
    footprint: Footprint,
    nside: int,
    tile_sums: Iterable[Table] = (),
) -> Tracers:
    """Read each map, and each table once. The tiles were read already, into `tile_sums`."""
    grid, maps = footprint.resampled(nside), {}
    gaps = {name: Gaps() for name in sources}
    averaged: dict[tuple, list[str]] = defaultdict(list)

    def chunks(names: list[str]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Points, and the values there of some tracers that share a table."""
        first = sources[names[0]]
        table = first["table"]
        matches = sorted(glob.glob(table)) if isinstance(table, str) else []  # noqa: PTH207
        paths = matches or [table]
        columns = [sources[name]["column"] for name in names]
        for points, values in stream_columns(paths, columns, **{k: first.get(k) for k in POSITION}):
            values = values.astype(float)
            for row, name in zip(values, names, strict=True):
                row[is_marked(row, sources[name].get("missing", ()))] = np.nan
                row[:] = unmarked(row, name, gaps[name])
            yield points, values

    for name, source in progress(sources.items(), "tracers"):
        if source["map"]:
            skymap = read_map(
                **source["map"]
                | {"missing": [*source["map"].get("missing", ()), *source.get("missing", ())]}
            )
            maps[name] = from_map(skymap, footprint, nside, name, gaps[name])
        elif source["rows"] == "mean":
            table = source["table"] if isinstance(source["table"], str) else id(source["table"])
            averaged[table, *(source.get(key) for key in POSITION)].append(name)
        elif source["rows"] == "density":
            counts = (pixel_sums(*chunk, COUNT_NSIDE) for chunk in chunks([name]))
            maps[name] = from_counts(counts, grid, name, gaps[name])
        else:
            points, values = map(np.hstack, zip(*chunks([name]), strict=True))
            maps[name] = from_nearest(points, values[0], grid, name, gaps[name])
    for (table, *_), names in averaged.items():
        sums = tile_sums if table == "tiles" else (pixel_sums(*c, nside) for c in chunks(names))
        maps |= from_sums(sums, grid, names, gaps)
    units = {name: source.get("value_unit") or _unit(source) for name, source in sources.items()}
    return Tracers(grid, {name: maps[name] for name in sources}, gaps, units)


def _unit(source: Mapping[str, Any]) -> str:
    """As far as a tracer's file states it."""
    if skymap := source["map"]:
        return stated_unit(skymap["path"], skymap.get("hdu"), skymap.get("column"))
    if source["rows"] == "density":
        return "per deg²"
    if isinstance(table := source["table"], str) and not Path(table).exists():
        return ""
    columns = open_table(table, source.get("hdu"), top=True).itercols()
    return next(
        (str(c.unit or "") for c in columns if c.name.lower() == source["column"].lower()), ""
    )
