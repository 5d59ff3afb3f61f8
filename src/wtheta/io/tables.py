"""The one way in for tables: FITS, Parquet, ECSV, CSV and text, compressed or not."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from astropy.io import fits
from astropy.table import Table
from astropy.utils.data import get_readable_fileobj

from wtheta.errors import InputError
from wtheta.io.reading import reading
from wtheta.sky.cuts import match_name


def open_table(path: Path | str) -> Table:
    """A table whose FITS columns stay on disk until `take` asks for them."""
    path = Path(path)
    with reading(path), get_readable_fileobj(path.resolve(), encoding="binary") as raw:
        start = raw.read(8)
        raw.seek(0)
        if start.startswith(b"SIMPLE"):
            table = _read_fits(path)
        elif start.startswith(b"# %ECSV"):
            table = Table.read(raw.read().decode(), format="ascii.ecsv")
        elif start.startswith(b"PAR1"):
            from pyarrow import parquet

            table = Table.from_pandas(parquet.read_table(raw).to_pandas())
        else:
            from wtheta.io.text import read_text

            table = Table.from_pandas(read_text(raw, path))
    table.meta["path"] = str(path)
    return table


def take(table: Table, name: str, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
    """A column, by its name in any letter case, in native byte order with NaN for blanks."""
    column = table[match_name(table.colnames, name, table.meta["path"])][rows]
    values = np.asarray(column)
    if values.dtype.kind in "SUO":
        return np.char.strip(np.ma.filled(column, "").astype(str))
    if np.ma.is_masked(column):
        return np.where(column.mask, np.nan, values)
    return values.astype(values.dtype.newbyteorder("="))


def take_numbers(table: Table, name: str, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
    """A column that must hold one number in each row."""
    values = take(table, name, rows)
    where = f"The column `{name}` of {table.meta['path']}"
    if values.ndim > 1:
        raise InputError(f"{where} has several values in each row. Give one with a single value.")
    try:
        return (
            np.where(values == "", "nan", values) if values.dtype.kind == "U" else values
        ).astype(float)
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


def _read_fits(path: Path) -> Table:
    with fits.open(path.resolve(), memmap=True, character_as_bytes=True) as hdus:
        tables = [hdu for hdu in hdus if isinstance(hdu, fits.BinTableHDU | fits.TableHDU)]
        if not tables:
            raise InputError(f"{path} holds no table. Give a FITS table, not an image.")
        chosen = next((hdu for hdu in tables if hdu.name.endswith("OBJECTS")), tables[0])
        table = Table.read(chosen, unit_parse_strict="silent", mask_invalid=False)
        table.meta["primary"] = hdus[0].header
    return table
