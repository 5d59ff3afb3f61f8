"""The config model as its reference page."""

import json
from collections.abc import Iterator
from typing import Any, get_origin

from pydantic import BaseModel, TypeAdapter
from pydantic_core import to_jsonable_python

from wtheta.config.advice import section_in
from wtheta.config.analysis import Analysis
from wtheta.config.catalogues import Catalogue
from wtheta.config.setups import MethodSettings
from wtheta.selection.registry import METHODS


def reference(model: type[BaseModel]) -> str:
    """A Markdown table of every setting."""
    return "\n".join(["| Setting | Default | Meaning |", "|---|---|---|", *_rows(model, "")])


def _rows(model: type[BaseModel], prefix: str) -> Iterator[str]:
    for name, field in model.model_fields.items():
        if model is Catalogue or (
            prefix and issubclass(model, Analysis) and name in Analysis.model_fields
        ):
            continue
        section, named = section_in(field.annotation), get_origin(field.annotation) is dict
        value = field.get_default(call_default_factory=True)
        default = "required" if field.is_required() else "" if section else _shown(value)
        yield _row(prefix + name, default, field.description)
        if section:
            yield from _rows(section, f"{prefix}{name}.{'NAME.' if named else ''}")
    for method in ("som", "ridge") if model is MethodSettings else ():
        schema = TypeAdapter(METHODS[method].recipe_type).json_schema()["properties"]
        for name, entry in schema.items():
            if name not in model.model_fields:
                yield _row(
                    prefix + name, _shown(entry["default"]), f"{method}: {entry['description']}"
                )


def _row(name: str, default: str, meaning: str | None) -> str:
    return f"| `{name}` | {default} | {' '.join((meaning or '').split())} |"


def _shown(value: Any) -> str:
    plain = json.dumps(to_jsonable_python(value)).replace('"', "")
    return "" if value in (None, {}) else f"`{plain}`"
