"""Redshift distributions, from the tables that surveys release."""

import logging
from typing import Literal

import numpy as np

from wtheta.errors import InputError
from wtheta.io.rows import has_columns
from wtheta.io.tables import TableLike, find_column, open_table, take_numbers
from wtheta.sky.redshifts import Redshifts

CENTRES, LOWER, UPPER = ("Z_MID", "z"), ("Z_LOW", "z_min"), ("Z_HIGH", "z_max")
HISTOGRAM = "column"
"""The `source` in a table of ours that holds redshifts whose errors were not given."""
OPEN_END = 0.01
"""A table that ends above this share of its peak is a histogram. Others are interpolated."""
MAX_NEGATIVE = 0.05
"""The share of an n(z) that may be below zero, as noise makes it in the tails."""

log = logging.getLogger(__name__)


def read_redshifts(
    table: TableLike,
    *,
    hdu: str | int | None = None,
    column: str | None = None,
    z_at: Literal["centre", "left"] = "centre",
) -> Redshifts:
    """A histogram or a tabulated curve: `z` and `nz`, or `Z_LOW, Z_MID, Z_HIGH, BIN1, …`."""
    rows = open_table(table, hdu, marks=(*CENTRES, *LOWER))
    table = rows.meta["path"]
    if "wtheta" in map(str.lower, rows.meta):
        z, n = take_numbers(rows, "z"), take_numbers(rows, "nz")
        plain = rows.meta.get("source") == HISTOGRAM
        return Redshifts(z, n, shift_error=rows.meta.get("sigma_dz", 0), unknown_errors=plain)
    places = {name.lower() for name in (*CENTRES, *LOWER, *UPPER)}
    others = [name for name in rows.colnames if name.lower() not in places]
    column = column or ("nz" if has_columns(rows, ["nz"]) or not others else None)
    if not column and len(others) > 1:
        raise InputError(f"{table} has {', '.join(others)}. Name the n(z) with `column`.")
    n = take_numbers(rows, column or others[0])
    name = find_column(rows, (*CENTRES, *LOWER), "redshift", "z")
    z = take_numbers(rows, name)
    negative = -n[n < 0].sum()
    if not (
        len(z) > 1
        and z[0] >= 0
        and (np.diff(z) > 0).all()
        and np.isfinite(n).all()
        and negative < MAX_NEGATIVE * n.sum()
    ):
        raise InputError(
            f"{table} is not an n(z). Give increasing `z`, and `nz` that is positive but for noise."
        )
    if negative:
        log.info("%s: %d negative values are set to zero.", table, (n < 0).sum())
    n, open_ended = n.clip(min=0), max(n[0], n[-1]) > OPEN_END * n.max()
    if name in LOWER or (name == "z" and z_at == "left"):
        z = z + np.diff(z, append=2 * z[-1] - z[-2]) / 2
    elif name == "z" and open_ended:
        log.warning(
            "%s ends where n(z) is not zero. Its `z` is taken for the bins' centres; if it holds "
            "their left edges, set `z_at: left`.",
            table,
        )
    return Redshifts.from_histogram(z, n) if open_ended else Redshifts(z, n)
