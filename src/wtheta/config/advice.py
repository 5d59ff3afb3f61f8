"""One line of advice for each mistake in some settings."""

from collections.abc import Mapping, Sequence
from typing import Any, get_args, get_origin

from pydantic import BaseModel, ValidationError

from wtheta.errors import InputError, suggestion


def checked[S: BaseModel](section: type[S], settings: Any, where: str) -> S:
    """Settings with their defaults filled in. Each line of advice starts with `where`."""
    try:
        return section.model_validate(settings)
    except ValidationError as error:
        lines = (f"{where}: {_advice(section, mistake)}" for mistake in error.errors())
        raise InputError("\n".join(lines)) from None


def _advice(section: type[BaseModel], mistake: Mapping[str, Any]) -> str:
    place = mistake["loc"]
    key = ".".join(str(part) for part in place if part != "[key]")
    if mistake["type"] == "extra_forbidden":
        known = section_at(section, place[:-1]).model_fields
        return f"`{key}` is not a setting. {suggestion(str(place[-1]), known)}"
    if mistake["type"] == "missing":
        return f"`{key}` is missing."
    if mistake["type"] == "value_error":
        return f"{f'`{key}`: ' if key else ''}{mistake['ctx']['error']}"
    return f"`{key}`: {mistake['msg']}, not {mistake['input']!r}."


def section_at(model: type[BaseModel], keys: Sequence[str | int]) -> type[BaseModel]:
    """The section that a path of keys leads to. Keys that are not settings are users' names."""
    for key in keys:
        if key in model.model_fields:
            model = section_in(model.model_fields[key].annotation) or model
    return model


def section_in(annotation: Any) -> type[BaseModel] | None:
    if get_origin(annotation) is None and isinstance(annotation, type):
        return annotation if issubclass(annotation, BaseModel) else None
    return next(filter(None, map(section_in, get_args(annotation))), None)
