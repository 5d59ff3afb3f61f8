"""Galaxies and random points from tables."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
from astropy.table import Column, Table

from wtheta.errors import InputError
from wtheta.io.rows import (
    cuts_for_randoms,
    has_columns,
    measured,
    numbers,
    rows_passing,
    weight_for_randoms,
)
from wtheta.io.tables import (
    DEC_NAMES,
    RA_NAMES,
    TableLike,
    find_column,
    open_table,
    take,
    take_numbers,
)
from wtheta.io.units import ANGLE_UNITS, degrees_in
from wtheta.sky.cuts import match_name
from wtheta.sky.patches import PATCH
from wtheta.sky.pixels import FINEST, pixels_of, unit_vectors
from wtheta.sky.sample import Sample

ID_NAMES = ("ID", "COADD_OBJECT_ID", "TARGETID", "objectId", "OBJECT_ID", "OBJID", "SOURCE_ID")
AngleUnit = Literal["deg", "rad", "hour"]
POSITION = ("hdu", "ra", "dec", "unit")
"""The settings that find a table and its positions."""
CHUNK = 1_000_000
MANY_RANDOMS = 2_000_000
"""More random points than this are rounded to 0.4 mas, which saves most of their memory."""
MAX_ROWS = 200_000_000


def read_sample(path: TableLike, *, hdu: str | int | None = None, **options: Any) -> Sample:
    """A catalogue, with the options of `sample_from`."""
    return sample_from(open_table(path, hdu), **options)


def sample_from(
    table: Table,
    *,
    ra: str | None = None,
    dec: str | None = None,
    unit: AngleUnit | None = None,
    weight: str | None = None,
    cuts: Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
    alone: bool = False,
) -> Sample:
    """The rows that pass every cut, with their `input_row` and `columns` from expressions.

    `alone` is for random points: no mask will show whether their angles' unit is wrong.
    """
    path = table.meta["path"]
    if not len(table):
        raise InputError(f"{path} has no rows. Check the file.")
    rows = rows_passing(table, cuts)
    if len(rows) > MAX_ROWS:
        raise InputError(
            f"{path} has {len(rows):,} rows to read, past the limit of {MAX_ROWS:,}. Cut it down."
        )
    weights = None
    if weight:
        weights = numbers(table, weight)[rows]
        _check(np.isfinite(weights) & (weights >= 0), rows, path, f"a negative or blank `{weight}`")
        if not weights.any():
            raise InputError(f"Every `{weight}` in {path} is zero. Name another column.")
    # Among patches, 99 is a number like any other.
    values = {
        name: (numbers if name == PATCH else measured)(table, expression)[rows]
        for name, expression in (columns or {}).items()
    }
    angles = read_angles(table, rows, ra=ra, dec=dec, unit=unit, alone=alone)
    rounded = alone and len(rows) > MANY_RANDOMS
    return Sample.from_angles(*angles, weights, {**values, "input_row": rows}, rounded=rounded)


def randoms_options(
    table: Table, own: Mapping[str, Any], cuts: Sequence[str], weight: str | None, **position: Any
) -> dict[str, Any]:
    """The options with which a table of random points goes with some galaxies.

    The galaxies' names, cuts and weight apply as far as the table has their columns. The randoms'
    `own` cut applies as well, and their own weight, unit and names instead.
    """
    shared = {k: position.get(k) for k in ("ra", "dec") if has_columns(table, [position.get(k)])}
    return {
        **{key: own.get(key) or shared.get(key) for key in ("ra", "dec")},
        "unit": own.get("unit") or position.get("unit"),
        "weight": own.get("weight") or weight_for_randoms(table, weight),
        "cuts": tuple(cuts_for_randoms(table, cuts, own.get("cut"))),
    }


def properties(table: Table, rows: np.ndarray, skip: Iterable[str | None]) -> dict[str, np.ndarray]:
    """Some rows of every numeric column, other than positions and those in `skip`."""
    left_out = {name.lower() for name in (*RA_NAMES, *DEC_NAMES, *skip) if name}
    wanted = (c for c in table.itercols() if c.ndim == 1 and c.dtype.kind in "biuf")
    return {c.name: take(table, c.name)[rows] for c in wanted if c.name.lower() not in left_out}


def identifiers(table: Table, name: str | None = None) -> Column | None:
    """The column that names each row: the one given, or else one with a usual name, if any."""
    name = name or next((usual for usual in ID_NAMES if has_columns(table, [usual])), None)
    return table[match_name(table.colnames, name, table.meta["path"])] if name else None


def read_angles(
    table: Table,
    rows: np.ndarray,
    *,
    ra: str | None = None,
    dec: str | None = None,
    unit: AngleUnit | None = None,
    alone: bool = False,
) -> tuple[np.ndarray, np.ndarray]:
    """RA and Dec of some rows, in degrees."""
    path = table.meta["path"]
    ra = ra or find_column(table, RA_NAMES, "right ascension", "ra")
    dec = dec or find_column(table, DEC_NAMES, "declination", "dec")
    wanted = slice(None) if len(rows) == len(table) else rows
    lon, lat = take_numbers(table, ra, wanted), take_numbers(table, dec, wanted)
    _check(np.isfinite(lon) & np.isfinite(lat), rows, path, "a blank or NaN position")
    units = [unit or str(table[match_name(table.colnames, n, path)].unit or "") for n in (ra, dec)]
    if (
        alone
        and not any(units)
        and max(lat.max(), -lat.min()) <= np.pi / 2
        and max(lon.max(), -lon.min()) <= 2 * np.pi
    ):
        raise InputError(f"The angles in {path} could be degrees or radians. Set `unit`.")
    # Either column's unit stands for both, but hours are only ever for RA.
    across, up = (
        degrees_in(u or other or "deg", n, path)
        for u, other, n in zip(units, units[::-1], (ra, dec), strict=True)
    )
    lon *= across
    lat *= 1 if up == ANGLE_UNITS["hour"] else up
    _check(
        (lat >= -90) & (lat <= 90) & (lon >= -360) & (lon <= 360),
        rows,
        path,
        "an RA or Dec out of range",
    )
    return lon, lat


def stream_columns(
    paths: Sequence[TableLike],
    expressions: Sequence[str],
    hdu: str | int | None = None,
    **position: Any,
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Points and the values of expressions, a million rows at a time."""
    for path in paths:
        whole = open_table(path, hdu)
        for start in range(0, len(whole), CHUNK):
            table = whole[start : start + CHUNK]
            xyz = unit_vectors(*read_angles(table, np.arange(len(table)), **position))
            yield pixels_of(FINEST, xyz), np.array([measured(table, e) for e in expressions])


def _check(good: np.ndarray, rows: np.ndarray, path: Path | str, fault: str) -> None:
    if not good.all():
        raise InputError(
            f"{(~good).sum()} of the rows of {path} have {fault}; the first is data row "
            f"{rows[~good][0] + 1}. Correct them, or drop them with a `cut`."
        )
