"""The config file: one strict model, and one line of advice for each mistake."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from wtheta.config.model import Config
from wtheta.config.reference import section_at
from wtheta.errors import InputError, suggestion

__all__ = ["Config", "load"]


def load(settings: Mapping[str, Any]) -> Config:
    """Check settings and fill in the defaults."""
    try:
        return Config.model_validate(settings)
    except ValidationError as error:
        raise InputError("\n".join(_advice(mistake) for mistake in error.errors())) from None


def _advice(mistake: Mapping[str, Any]) -> str:
    place = mistake["loc"]
    key = ".".join(str(part) for part in place if part != "[key]")
    if mistake["type"] == "extra_forbidden":
        known = section_at(Config, place[:-1]).model_fields
        return f"Config: `{key}` is not a setting. {suggestion(str(place[-1]), known)}"
    if mistake["type"] == "missing":
        return f"Config: `{key}` is missing."
    if mistake["type"] == "value_error":
        return f"Config: {f'`{key}`: ' if key else ''}{mistake['ctx']['error']}"
    return f"Config: `{key}`: {mistake['msg']}, not {mistake['input']!r}."
