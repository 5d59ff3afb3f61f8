"""Text tables as people save them: any separator, with titles, comments and empty rows."""

import csv
import io
import re
from itertools import islice
from pathlib import Path
from typing import IO

import pandas as pd

from wtheta.errors import InputError

SEPARATORS = ("\t", ";", "|", ",", " ")
LINES_SEARCHED = 1000
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+([eE][-+]?\d+)?")


def read_text(raw: IO[bytes], path: Path) -> pd.DataFrame:
    """The table under the last line of names that comes before the first row of numbers."""
    stream = io.TextIOWrapper(raw, encoding="utf-8-sig")
    lines = list(islice(stream, LINES_SEARCHED))
    separator, names, start = _layout(lines, path)
    cells = (cell for line in lines[start:] for cell in _split(line, separator))
    comma = separator != "," and any(_DECIMAL_COMMA.fullmatch(cell) for cell in cells)
    stream.seek(0)
    for _ in range(start):
        stream.readline()
    frame = pd.read_csv(
        stream,
        sep=r"\s+" if separator == " " else separator,
        header=None,
        comment="#",
        decimal="," if comma else ".",
        skipinitialspace=True,
        float_precision="round_trip",
        low_memory=False,
    )
    frame.columns = names
    frame = frame.loc[:, [bool(name) for name in names]].dropna(how="all")
    if frame.columns.has_duplicates:
        twice = frame.columns[frame.columns.duplicated()][0]
        raise InputError(f"{path} has two columns named `{twice}`. Rename one.")
    return frame


def _layout(lines: list[str], path: Path) -> tuple[str, list[str], int]:
    """The separator, the column names, and the number of the first line of data."""
    for start, line in enumerate(lines):
        for separator in SEPARATORS:
            row = _split(line, separator)
            if line.lstrip().startswith("#") or sum(map(_is_number, row)) < 2:
                continue
            above = (_split(text.lstrip("# "), separator) for text in reversed(lines[:start]))
            fitting = [n for n in above if len(n) == len(row) and _are_names(n)]
            if fitting:
                return separator, fitting[0], start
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
    return len(words) >= 2 and not any(map(_is_number, cells)) and not words & {"deg", "degree"}
