"""The forms in which tables and maps can be given, brought to those of the config."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np

from wtheta.config import checked
from wtheta.config.base import Section
from wtheta.config.inputs import MapFile, Randoms, RedshiftTable, Survey, Tracer
from wtheta.errors import InputError
from wtheta.io.maps import MapLike, Ordering
from wtheta.io.redshifts import read_redshifts
from wtheta.io.tables import TableLike
from wtheta.sky.redshifts import Redshifts
from wtheta.sky.sample import Sample

REDSHIFT, REDSHIFT_ERROR = "REDSHIFT", "REDSHIFT_ERROR"
"""The columns in which a sample keeps its redshifts, and their errors."""


def map_settings(given: MapLike, ordering: Ordering | None, where: str) -> dict[str, Any]:
    """Arguments for `read_map`. A bare array takes the `ordering`."""
    if isinstance(given, tuple):
        given = dict(zip(("path", "ordering"), given, strict=True))
    settings = dict(given) if isinstance(given, Mapping) else {"path": given}
    if isinstance(settings.get("path"), np.ndarray):
        settings["ordering"] = settings.get("ordering") or ordering
    return _checked_but(MapFile, settings, "path", where)


def tracer_settings(given: MapLike, ordering: Ordering | None, name: str) -> dict[str, Any]:
    """A source for `build_tracers`."""
    where = f"The tracer `{name}`"
    is_map = not isinstance(given, Mapping) or "path" in given
    settings = {"map": given} if is_map else dict(given)
    if settings.get("map") is not None:
        settings["map"] = map_settings(settings["map"], ordering, where)
        return _checked_but(Tracer, settings, "map", where)
    if settings.get("table") is None:
        raise InputError(f"{where} needs a `map`, or a `column` and its `table`.")
    return _checked_but(Tracer, settings, "table", where)


def randoms_settings(given: TableLike) -> dict[str, Any]:
    """A mapping with the key `table` is settings, and any other is columns."""
    is_settings = isinstance(given, Mapping) and "table" in given
    return _checked_but(Randoms, given if is_settings else {"table": given}, "table", "`randoms`")


def redshift_columns(redshift: str | None, error: float | str | None) -> dict[str, str]:
    """The expressions that a sample keeps for its n(z)."""
    given = {"redshift": redshift, "redshift_error": error}
    error = checked(Survey, given, "The sample").redshift_error
    columns = {REDSHIFT: redshift, REDSHIFT_ERROR: error}
    return {name: column for name, column in columns.items() if isinstance(column, str)}


def redshift_distribution(
    sample: Sample, nz: Redshifts | TableLike | None, error: float | str | None = None
) -> Redshifts | None:
    """The n(z) that is given, or else that of the sample's redshifts, if it has any."""
    if isinstance(nz, Redshifts):
        return nz
    if nz is not None:
        is_settings = isinstance(nz, Mapping) and "table" in nz
        settings = nz if is_settings else {"table": nz}
        return read_redshifts(**_checked_but(RedshiftTable, settings, "table", "`nz`"))
    if (z := sample.columns.get(REDSHIFT)) is None:
        return None
    if error is None:
        return replace(Redshifts.from_values(z, sample.weights), unknown_errors=True)
    errors = sample.columns.get(REDSHIFT_ERROR)
    errors = float(error) * (1 + z) if errors is None else errors
    return Redshifts.from_gaussians(z, errors, sample.weights)


def described(settings: Any) -> Any:
    """For provenance: with paths as text, and a word in place of any data in memory."""
    if isinstance(settings, Mapping):
        return {str(key): described(value) for key, value in settings.items()}
    if isinstance(settings, list | tuple):
        return list(map(described, settings))
    if isinstance(settings, str | int | float | None):
        return settings
    return str(settings) if isinstance(settings, PathLike | np.generic) else "(in memory)"


def _checked_but(section: type[Section], settings: Mapping, key: str, where: str) -> dict[str, Any]:
    """Settings with their defaults. That under `key` may be data, where the config has a path."""
    source = {key: settings[key]} if key in settings else {}
    return checked(section, {**settings, **dict.fromkeys(source, "")}, where).model_dump() | source
