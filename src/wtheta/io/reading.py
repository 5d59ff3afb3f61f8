"""Errors that name the file."""

import csv
import lzma
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wtheta.errors import InputError


@contextmanager
def reading(path: Path, *, folder: bool = False) -> Iterator[None]:
    """Turn a library's complaint about a file into one that names the file."""
    if not (path.is_file() or (folder and path.is_dir())):
        raise InputError(f"There is no file {path}. Check the path.")
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("error", message="File may have been truncated")
            yield
    except InputError:
        raise
    except UnicodeError as error:
        raise InputError(
            f"{path} is not FITS, Parquet, HDF5 or UTF-8 text. Save it as one."
        ) from error
    except (OSError, EOFError, ValueError, Warning, csv.Error, zlib.error, lzma.LZMAError) as error:
        reason = " ".join(str(error).split()).rstrip(".")
        raise InputError(f"Cannot read {path}: {reason}. Repair or replace the file.") from error
