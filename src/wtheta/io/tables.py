"""The one way in for tables: FITS, Parquet, HDF5, ECSV, CSV and text, compressed or not."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from astropy.io import fits
from astropy.table import MaskedColumn, Table
from astropy.utils.data import get_readable_fileobj

from wtheta.errors import InputError
from wtheta.io import columnar
from wtheta.io.reading import reading
from wtheta.sky.cuts import match_name

type TableLike = Any
"""A path, an astropy Table, a DataFrame, a structured array or a dict of arrays."""

RA_NAMES = (
    "RA",
    "RAJ2000",
    "ALPHA_J2000",
    "RA_J2000",
    "RA_DEG",
    "RAdeg",
    "RA_ICRS",
    "RIGHT_ASCENSION",
    "R.A.",
    "coord_ra",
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
    "Dec.",
    "coord_dec",
)
TOP = 2**20
"""The bytes of a text table within which its names stand."""


def open_table(
    path: TableLike,
    hdu: str | int | None = None,
    *,
    marks: Sequence[str] = RA_NAMES,
    top: bool = False,
) -> Table:
    """A table whose FITS columns stay on disk until `take` asks for them.

    `hdu` names one of several tables: a FITS extension, by name or number, or a path in HDF5.
    Without it, the one FITS table that has a column in `marks` is meant. With `top`, the rows
    may be cut short, and only the names of the columns count.
    """
    if not isinstance(path, str | PathLike):
        table = _in_memory(path)
        table.meta = {"path": "the table", **table.meta}
        return table
    path = Path(path)
    with reading(path, folder=True):
        table = (
            columnar.read_parquet(path, top) if path.is_dir() else _read_file(path, hdu, marks, top)
        )
    table.meta["path"] = str(path)
    return table


def take(table: Table, name: str, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
    """A column, by its name in any letter case, in native byte order with NaN for blanks."""
    values = take_masked(table, name, rows)
    if values.dtype.kind == "U" or not np.ma.is_masked(values):
        return np.ma.getdata(values)
    return np.where(np.ma.getmask(values), np.nan, np.ma.getdata(values))


def take_masked(table: Table, name: str, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
    """The same in its own type, with blanks masked."""
    column = table[match_name(table.colnames, name, table.meta["path"])][rows]
    values, blank = np.asarray(column), np.ma.getmask(column)
    if values.dtype.kind in "SUO":
        values = np.char.strip(np.where(blank, "", values.astype(str)))
        blank = values == ""
    else:
        values = values.astype(values.dtype.newbyteorder("="))
    return np.ma.masked_array(values, blank) if blank.any() else values


def take_numbers(table: Table, name: str, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
    """A column that must hold one number in each row."""
    values = take(table, name, rows)
    where = f"The column `{name}` of {table.meta['path']}"
    if values.ndim > 1:
        raise InputError(f"{where} has several values in each row. Give one with a single value.")
    try:
        return (
            np.where(values == "", "nan", values) if values.dtype.kind == "U" else values
        ).astype(float, copy=False)
    except ValueError as error:
        value = str(error).partition("(")[2].removesuffix(")")
        raise InputError(f"{where} must hold plain numbers, not {value}. Correct it.") from error


def find_column(table: Table, usual: Sequence[str], what: str, setting: str) -> str:
    """The first of the usual names that a table has."""
    present = {name.lower() for name in table.colnames}
    for name in usual:
        if name.lower() in present:
            return name
    raise InputError(
        f"{table.meta['path']} has no column for {what} under a usual name "
        f"({', '.join(usual[:3])}, …). Name it with `{setting}`."
    )


def _in_memory(source: TableLike) -> Table:
    """A view, which leaves the user's own table as it is."""
    try:
        if hasattr(source, "convert_dtypes"):
            return columnar.from_frame(source)
        return Table(source, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"Cannot take this {type(source).__name__} for a table: {error}. Give a path, an "
            "astropy Table, a DataFrame, or a dict of arrays of one length."
        ) from error


def _read_file(path: Path, hdu: str | int | None, marks: Sequence[str], top: bool) -> Table:
    with get_readable_fileobj(path.resolve(), encoding="binary") as raw:
        start = raw.read(8)
        raw.seek(0)
        if start.startswith(b"SIMPLE"):
            return _read_fits(path, hdu, marks, top)
        if start.startswith(b"\x89HDF"):
            return columnar.read_hdf5(path, hdu, top)
        if start.startswith(b"PAR1"):
            return columnar.read_parquet(raw, top)
        text = raw.read(TOP) + raw.readline() if top else raw.read()
        if start.startswith(b"# %ECSV"):
            return Table.read(text.decode(), format="ascii.ecsv")
        from wtheta.io.text import read_text

        return read_text(text, path)


def _read_fits(path: Path, wanted: str | int | None, marks: Sequence[str], top: bool) -> Table:
    with fits.open(path.resolve(), memmap=True, character_as_bytes=True) as hdus:
        tables = {
            hdu.name if hdu.name and not str(wanted).isdigit() else str(number): hdu
            for number, hdu in reversed(list(enumerate(hdus)))
            if isinstance(hdu, fits.BinTableHDU | fits.TableHDU)
        }
        names = list(reversed(tables))
        if wanted is None:
            # LDAC files call their catalogue OBJECTS.
            names = (
                [name for name in names if name.endswith("OBJECTS")][:1]
                or [name for name in names if _has_any(tables[name], marks)]
                or names[:1]
            )
        chosen = tables[columnar.choose_part(names, None if wanted is None else str(wanted), path)]
        if top:
            return Table(names=chosen.columns.names)
        # Stripping spaces would read every column of text now.
        table = Table.read(
            chosen, unit_parse_strict="silent", mask_invalid=False, strip_spaces=False
        )
        for name in (c.name for c in chosen.columns if c.format.endswith("L")):
            # A logical is stored as T, F, or 0 for null, which astropy reads as false.
            if name in table.colnames and (null := np.asarray(chosen.data)[name] == 0).any():
                table[name] = MaskedColumn(table[name], mask=null)
        table.meta["primary"] = hdus[0].header
    return table


def _has_any(hdu: fits.BinTableHDU, marks: Sequence[str]) -> bool:
    return bool({name.lower() for name in marks} & {name.lower() for name in hdu.columns.names})
