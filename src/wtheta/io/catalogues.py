"""Galaxies and random points from tables."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
from astropy.table import Column, Table

from wtheta.errors import InputError
from wtheta.io.tables import find_column, open_table, take, take_numbers
from wtheta.sky.cuts import columns_in, evaluate, match_name, passes
from wtheta.sky.pixels import FINEST, pixels_of, unit_vectors
from wtheta.sky.sample import Sample

RA_NAMES = (
    "RA",
    "RAJ2000",
    "ALPHA_J2000",
    "RA_J2000",
    "RA_DEG",
    "RAdeg",
    "RA_ICRS",
    "RIGHT_ASCENSION",
)
DEC_NAMES = (
    "DEC",
    "DECJ2000",
    "DELTA_J2000",
    "DEC_J2000",
    "DEC_DEG",
    "DEdeg",
    "DE_ICRS",
    "DEJ2000",
    "DECLINATION",
)
ID_NAMES = ("ID", "COADD_OBJECT_ID", "TARGETID", "objectId", "OBJECT_ID", "OBJID", "SOURCE_ID")
AngleUnit = Literal["deg", "rad"]
CHUNK = 1_000_000
MAX_ROWS = 200_000_000

log = logging.getLogger(__name__)


def read_sample(path: Path | str, **options: Any) -> Sample:
    """A catalogue from a file, with the options of `sample_from`."""
    return sample_from(open_table(path), **options)


def sample_from(
    table: Table,
    *,
    ra: str | None = None,
    dec: str | None = None,
    unit: AngleUnit | None = None,
    weight: str | None = None,
    cuts: Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
    randoms: bool = False,
) -> Sample:
    """The rows that pass every cut, with their `input_row` and `columns` from expressions.

    For `randoms`, the names and cuts meant for the galaxies apply where the table has them.
    """
    path = table.meta["path"]
    if randoms:
        ra, dec, weight = (name if _has(table, [name]) else None for name in (ra, dec, weight))
        cuts = [cut for cut in cuts if _has(table, columns_in(cut))]
    rows = np.arange(len(table))
    if not len(rows):
        raise InputError(f"{path} has no rows. Check the file.")
    for cut in cuts:
        before, rows = (
            len(rows),
            rows[passes(cut, {n: take(table, n)[rows] for n in columns_in(cut)})],
        )
        log.info("%s: the cut `%s` drops %d of %d rows.", path, cut, before - len(rows), before)
        if not len(rows):
            raise InputError(
                f"The sample is empty: no row of {path} is left by `{cut}`. Loosen it."
            )
    if len(rows) > MAX_ROWS:
        raise InputError(
            f"{path} has {len(rows):,} rows to read, past the limit of {MAX_ROWS:,}. Cut it down."
        )
    weights = None
    if weight:
        weights = take_numbers(table, weight)[rows]
        _check(np.isfinite(weights) & (weights >= 0), rows, path, f"a negative or blank `{weight}`")
        if not weights.any():
            raise InputError(f"Every `{weight}` in {path} is zero. Name another column.")
    values = {name: measured(table, e)[rows] for name, e in (columns or {}).items()}
    angles = read_angles(table, rows, ra=ra, dec=dec, unit=unit, alone=randoms)
    return Sample.from_angles(*angles, weights, {**values, "input_row": rows})


def read_properties(
    path: Path | str, rows: np.ndarray, skip: Iterable[str | None]
) -> dict[str, np.ndarray]:
    """Some rows of every numeric column, other than positions and those in `skip`."""
    table = open_table(path)
    left_out = {name.lower() for name in (*RA_NAMES, *DEC_NAMES, *skip) if name}
    wanted = (c for c in table.itercols() if c.ndim == 1 and c.dtype.kind in "biuf")
    return {c.name: take(table, c.name)[rows] for c in wanted if c.name.lower() not in left_out}


def read_identifiers(path: Path | str, name: str | None = None) -> Column | None:
    """The column that names each row: the one given, or else one with a usual name, if any."""
    table = open_table(path)
    name = name or next((usual for usual in ID_NAMES if _has(table, [usual])), None)
    return table[match_name(table.colnames, name, str(path))] if name else None


def read_angles(
    table: Table,
    rows: np.ndarray,
    *,
    ra: str | None = None,
    dec: str | None = None,
    unit: AngleUnit | None = None,
    alone: bool = False,
) -> tuple[np.ndarray, np.ndarray]:
    """RA and Dec of some rows, in degrees. `alone` says that no mask will show a wrong unit."""
    path = table.meta["path"]
    ra = ra or find_column(table, RA_NAMES, "right ascension", "ra")
    dec = dec or find_column(table, DEC_NAMES, "declination", "dec")
    lon, lat = take_numbers(table, ra, rows), take_numbers(table, dec, rows)
    _check(np.isfinite(lon) & np.isfinite(lat), rows, path, "a blank or NaN position")
    stated = unit or str(table[match_name(table.colnames, ra, path)].unit or "").lower()
    if alone and not stated and np.abs(lat).max() <= np.pi / 2 and np.abs(lon).max() <= 2 * np.pi:
        raise InputError(f"The angles in {path} could be degrees or radians. Set `unit`.")
    if stated.startswith("rad"):
        lon, lat = np.degrees(lon), np.degrees(lat)
    elif stated in ("h", "hourangle"):
        lon = lon * 15
    _check((np.abs(lat) <= 90) & (np.abs(lon) <= 360), rows, path, "an RA or Dec out of range")
    return lon, lat


def stream_columns(
    paths: Sequence[Path | str], expressions: Sequence[str], **position: Any
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Points and the values of expressions, a million rows at a time."""
    for path in paths:
        whole = open_table(path)
        for start in range(0, len(whole), CHUNK):
            table = whole[start : start + CHUNK]
            xyz = unit_vectors(*read_angles(table, np.arange(len(table)), **position))
            yield pixels_of(FINEST, xyz), np.array([measured(table, e) for e in expressions])


def measured(table: Table, expression: str) -> np.ndarray:
    """A column or an expression of columns. ±99 marks a missing value and becomes NaN."""
    is_column = _has(table, [expression])
    names = [expression] if is_column else columns_in(expression)
    columns = {name: take_numbers(table, name) for name in names}
    for values in columns.values():
        values[np.abs(values) == 99] = np.nan
    return columns[expression] if is_column else evaluate(expression, columns)


def _has(table: Table, names: Iterable[str | None]) -> bool:
    present = {name.lower() for name in table.colnames}
    return all(name and name.lower() in present for name in names)


def _check(good: np.ndarray, rows: np.ndarray, path: Path | str, fault: str) -> None:
    if not good.all():
        raise InputError(
            f"{(~good).sum()} of the rows of {path} have {fault}; the first is data row "
            f"{rows[~good][0] + 1}. Correct them, or drop them with a `cut`."
        )
