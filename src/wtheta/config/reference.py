"""Walking the config model, to explain mistakes and to write its reference page."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, get_args, get_origin

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from wtheta.config.analysis import Analysis


def section_at(model: type[BaseModel], keys: Sequence[str | int]) -> type[BaseModel]:
    """The section that a path of keys leads to. Keys that are not settings are users' names."""
    for key in keys:
        if key in model.model_fields:
            model = _section(model.model_fields[key].annotation) or model
    return model


def reference(model: type[BaseModel]) -> str:
    """A Markdown table of every setting."""
    return "\n".join(["| Setting | Default | Meaning |", "|---|---|---|", *_rows(model, "")])


def _rows(model: type[BaseModel], prefix: str) -> Iterator[str]:
    for name, field in model.model_fields.items():
        if prefix and issubclass(model, Analysis) and name in Analysis.model_fields:
            continue
        section, named = _section(field.annotation), get_origin(field.annotation) is dict
        value = field.get_default(call_default_factory=True)
        default = "required" if field.is_required() else ""
        if not (default or section or value in (None, {})):
            default = f"`{json.dumps(to_jsonable_python(value)).replace(chr(34), '')}`"
        yield f"| `{prefix}{name}` | {default} | {' '.join((field.description or '').split())} |"
        if section:
            yield from _rows(section, f"{prefix}{name}.{'NAME.' if named else ''}")


def _section(annotation: Any) -> type[BaseModel] | None:
    if get_origin(annotation) is None and isinstance(annotation, type):
        return annotation if issubclass(annotation, BaseModel) else None
    return next(filter(None, map(_section, get_args(annotation))), None)
