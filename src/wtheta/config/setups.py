"""A set-up: a way to estimate the selection, with its settings."""

import re
from collections.abc import Collection
from dataclasses import asdict, fields
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, TypeAdapter, model_validator

from wtheta.config.base import Name, Section
from wtheta.errors import suggestion
from wtheta.kids import presets
from wtheta.selection.methods import BaseRecipe, Method
from wtheta.selection.registry import METHODS, method_named

MOST_FOR_RIDGE = 40


class MethodSettings(Section):
    """Its other settings are the fields of the method's recipe."""

    model_config = ConfigDict(extra="allow")

    method: str = "som"
    """`som`, for organised randoms (Johnston et al. 2021); `ridge` (Vakili et al. 2020); or
    `module:Class` for [one of your own](../docs/api.md#a-method-of-your-own)."""
    tracers: list[Name] | None = Field(None, min_length=1)
    """The tracers to offer. By default all; for `ridge` on KiDS, the paper's."""
    apply: Literal["randoms", "weights"] | None = None
    """Use the selection as organised `randoms` (the default for `som`), or its inverse as galaxy
    `weights` (for `ridge`)."""

    @model_validator(mode="after")
    def _own_settings(self) -> Self:
        known, given = _settings_of(method_named(self.method, importing=True)), self._extra
        for key in sorted(given.keys() - known):
            if owners := [name for name, other in METHODS.items() if key in _settings_of(other)]:
                raise ValueError(
                    f"`{key}` is for `method: {owners[0]}`. Set that, or leave it out."
                )
            raise ValueError(f"`{key}` is not a setting. {suggestion(key, known)}")
        defaults = asdict(self.recipe())
        given.update({key: defaults[key] for key in defaults if key not in type(self).model_fields})
        return self

    @property
    def _extra(self) -> dict[str, Any]:
        return self.model_extra if self.model_extra is not None else {}

    @property
    def kind(self) -> type[Method]:
        return method_named(self.method).kind(self.recipe())

    @property
    def needs_galaxies(self) -> bool:
        """Whether it follows J21 in taking areas, and any tracers that it can, from galaxies."""
        return self._extra.get("areas") == "occupied"

    def offer(self, name: str, tracers: Collection[str]) -> None:
        """Unless it names its tracers, give it those that there are."""
        papers = name == "ridge" and set(presets.PROPERTIES) <= set(tracers)
        self.tracers = self.tracers or list(presets.PROPERTIES if papers else tracers) or None

    def recipe(self) -> BaseRecipe:
        settings = self._extra | {"tracers": self.tracers or []}
        settings |= {"apply": self.apply} if self.apply else {}
        return TypeAdapter(method_named(self.method).recipe_type).validate_python(settings)


def built_in() -> dict[str, dict[str, Any]]:
    """Each registered method at its defaults, and the paper's set-ups."""
    return {name: {"method": name} for name in METHODS if ":" not in name} | presets.SETUPS


def rivals(method: type[Method], tracers: int) -> list[str]:
    """The set-up of the other method, unless there are too many tracers for all their products."""
    return ["som"] if method is METHODS["ridge"] else ["ridge"] * (tracers <= MOST_FOR_RIDGE)


def split_strength(contamination: str, setups: Collection[str]) -> tuple[str, float]:
    """The set-up behind a name such as `100Cx4`, and the multiple of its δ_OR."""
    match = None if contamination in setups else re.fullmatch(r"(.+)x(\d+(\.\d+)?)", contamination)
    return (match[1], float(match[2])) if match else (contamination, 1)


def _settings_of(method: type[Method]) -> set[str]:
    return {field.name for field in fields(method.recipe_type)}
