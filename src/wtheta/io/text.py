"""Text tables as people save them: any separator, with titles, comments and empty rows."""

import csv
import io
import re
from pathlib import Path

import pandas as pd
from astropy.table import Table

from wtheta.errors import InputError
from wtheta.io.columnar import from_frame
from wtheta.io.units import ANGLE_UNITS

SEPARATORS = ("\t", ";", "|", ",", " ")
LINES_SEARCHED = 1000
BLANKS = ["--", "---", "-", "NAN", "none", "NONE", "\\N"]
"""Besides those that pandas knows."""
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_COMMENT = re.compile(rb"\n#[^\n]*")
_DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+([eE][-+]?\d+)?")


def read_text(text: bytes, path: Path) -> Table:
    """The table under the last line of names that comes before the first row of numbers."""
    *head, rest = re.sub(rb"\r\n?", b"\n", text + b"\n").split(b"\n", LINES_SEARCHED)
    lines = [line.decode("utf-8-sig") for line in head]
    separator, names, header, start = _layout(lines, path)
    cells = (cell for line in lines[start:] for cell in _split(line, separator))
    comma = separator != "," and any(_DECIMAL_COMMA.fullmatch(cell) for cell in cells)
    # Empty lines stand in for those above the data, so that pandas reports true line numbers.
    data = _COMMENT.sub(b"\n", b"\n".join([*[b""] * start, *head[start:], rest]))
    frame = pd.read_csv(
        io.BytesIO(data),
        sep=r"\s+" if separator == " " else separator,
        header=None,
        decimal="," if comma else ".",
        skipinitialspace=True,
        low_memory=False,
        na_values=BLANKS,
        dtype_backend="numpy_nullable",
    )
    if frame.shape[1] != len(names):
        raise InputError(
            f"Line {start + 1} of {path} does not have {len(names)} values. Correct it."
        )
    frame.columns = names
    frame = frame.loc[:, [bool(name) for name in names]].dropna(how="all")
    if frame.columns.has_duplicates:
        twice = frame.columns[frame.columns.duplicated()][0]
        raise InputError(f"{path} has two columns named `{twice}`. Rename one.")
    table = from_frame(frame)
    for name, unit in _units(lines[header + 1 : start], names, separator).items():
        table[name].unit = unit
    return table


def _units(lines: list[str], names: list[str], separator: str) -> dict[str, str]:
    """The units of angle that a row between the names and the data gives."""
    for line in lines:
        cells = [cell.strip("[]()").lower() for cell in _split(line.lstrip("# "), separator)]
        if len(cells) == len(names) and ANGLE_UNITS.keys() & set(cells):
            return {
                n: cell for n, cell in zip(names, cells, strict=True) if n and cell in ANGLE_UNITS
            }
    return {}


def _layout(lines: list[str], path: Path) -> tuple[str, list[str], int, int]:
    """The separator, the column names, and the numbers of their line and the first of data."""
    for start, line in enumerate(lines):
        for separator in SEPARATORS:
            row = _split(line, separator)
            if line.startswith("#") or sum(map(_is_number, row)) < 2:
                continue
            first = start
            for number in reversed(range(start)):
                cells = _split(lines[number].lstrip("# "), separator)
                if len(cells) == len(row) and _are_names(cells):
                    return separator, cells, number, first
                if any(map(_is_number, cells)) and not lines[number].startswith("#"):
                    first = number  # a damaged row of data, which must not be skipped in silence
    raise InputError(
        f"{path} has no line of column names followed by rows of numbers. "
        "Put one name for each column on the line above the data."
    )


def _split(line: str, separator: str) -> list[str]:
    text = " ".join(line.split()) if separator == " " else line
    cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def _is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell)) or cell.lower() == "nan"


def _are_names(cells: list[str]) -> bool:
    """Not numbers, a rule of dashes, or a row of units."""
    words = {cell.strip("[]()").lower() for cell in cells if any(c.isalpha() for c in cell)}
    units = words & {"deg", "degree", "degrees", "rad", "radians", "hourangle"}
    return len(words) >= 2 and not any(map(_is_number, cells)) and not units
