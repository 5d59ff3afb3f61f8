"""Cuts and expressions, applied to the columns of a table."""

import logging
from collections.abc import Iterable, Sequence

import numpy as np
from astropy.table import Table

from wtheta.errors import InputError
from wtheta.io.tables import take_masked, take_numbers
from wtheta.sky.cuts import evaluate, passing_and_missing
from wtheta.sky.expressions import columns_in, conditions_of, factors_of

log = logging.getLogger(__name__)


def has_columns(table: Table, names: Iterable[str | None]) -> bool:
    present = {name.lower() for name in table.colnames}
    return all(name and name.lower() in present for name in names)


def columns_for(table: Table, expression: str) -> dict[str, np.ndarray]:
    return {name: take_masked(table, name) for name in columns_in(expression)}


def rows_passing(table: Table, cuts: Sequence[str]) -> np.ndarray:
    """The rows that pass every cut, of which there must be some."""
    path, kept = table.meta["path"], np.ones(len(table), bool)
    for cut in cuts:
        passing, missing = passing_and_missing(cut, columns_for(table, cut))
        dropped, blank = np.sum(kept & ~passing), np.sum(kept & missing)
        why = f", {blank} of them for a missing value" if blank else ""
        log.info("%s: the cut `%s` drops %d of %d rows%s.", path, cut, dropped, kept.sum(), why)
        kept &= passing
        if not kept.any():
            raise InputError(
                f"The sample is empty: no row of {path} is left by `{cut}`. Loosen it."
            )
    return np.flatnonzero(kept)


def numbers(table: Table, expression: str) -> np.ndarray:
    """A column or an expression of columns, with NaN for blanks."""
    if has_columns(table, [expression]):
        return take_numbers(table, expression)
    return np.broadcast_to(evaluate(expression, columns_for(table, expression)), len(table)).copy()


def measured(table: Table, expression: str) -> np.ndarray:
    """The same for a measurement, in which ±99 marks a missing value even among whole numbers."""
    if has_columns(table, [expression]):
        values = take_numbers(table, expression)
        return np.where(np.abs(values) == 99, np.nan, values)
    columns = {
        name: np.ma.masked_equal(values, 99) if values.dtype.kind in "iu" else values
        for name, values in columns_for(table, expression).items()
    }
    return evaluate(expression, columns)


def cuts_for_randoms(table: Table, cuts: Sequence[str], own: str | None) -> list[str]:
    """Each condition of the galaxies' cuts that the randoms have the columns for, and their own."""
    path, usable = table.meta["path"], []
    for condition in (condition for cut in cuts for condition in conditions_of(cut)):
        absent = [name for name in columns_in(condition) if not has_columns(table, [name])]
        alike = [other for name in absent for other in table.colnames if _alike(name, other)]
        if alike and not own:
            raise InputError(
                f"`{condition}` cuts the galaxies, but {path} has `{alike[0]}` where they have "
                f"`{absent[0]}`. Give the randoms their own `cut` (--randoms-cut)."
            )
        if absent:
            log.warning("%s has no `%s`, so `%s` does not cut it.", path, absent[0], condition)
        else:
            usable.append(condition)
    return usable + ([own] if own else [])


def weight_for_randoms(table: Table, weight: str | None) -> str | None:
    """Those factors of the galaxies' weight for which the randoms have the columns."""
    if not weight or has_columns(table, [weight]):
        return weight
    usable = []
    for factor in factors_of(
        weight if weight.isidentifier() or set(weight) & set("*/+(") else f"`{weight}`"
    ):
        if has_columns(table, columns_in(factor)):
            usable.append(f"({factor})")
        else:
            log.info("%s is not weighted by `%s`, which it lacks.", table.meta["path"], factor)
    return " * ".join(usable) or None


def _alike(first: str, second: str) -> bool:
    """As PIXEL_NOBS_G and NOBS_G."""
    short, long = sorted((first.lower(), second.lower()), key=len)
    return len(short) > 3 and long.endswith(f"_{short}")
