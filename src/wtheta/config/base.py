"""What all sections of the config share."""

from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, model_validator

from wtheta.errors import InputError


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
        allow_inf_nan=False,
    )

    shorthand: ClassVar[str | None] = None
    """The setting that a plain string in place of the section stands for."""

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, value: Any) -> Any:
        if cls.shorthand and isinstance(value, str):
            return {cls.shorthand: value}
        return {} if value is None else value


def _plain(name: str) -> str:
    if not (name.isascii() and name.replace("_", "").replace(".", "").isalnum()) or name[0] == ".":
        raise ValueError(
            "a name is part of a file name, so use ASCII letters, digits, `_` and `.` only."
        )
    return name


def _run_name(name: str) -> str:
    _plain(name.replace("-", "_"))
    return name


def _quoted(name: Any) -> Any:
    """YAML reads 02_04 as 132 and 0.10 as 0.1, and what was typed is lost by now."""
    if isinstance(name, bool | float) or (isinstance(name, int) and not 0 <= name < 10):
        raise ValueError(f"YAML read a name as {name}, which may not be what you typed. Quote it.")
    return name


Name = Annotated[str, BeforeValidator(_quoted), AfterValidator(_plain)]
RunName = Annotated[str, AfterValidator(_run_name)]


def power_of_two(nside: int) -> int:
    if nside.bit_count() != 1 or not 16 <= nside <= 4096:
        raise InputError(f"{nside} is no nside. Give a power of two from 16 to 4096.")
    return nside


Nside = Annotated[int, AfterValidator(power_of_two)]


def merged(defaults: Any, given: Any) -> Any:
    """Settings laid over others, section by section."""
    if not (isinstance(defaults, dict) and isinstance(given, dict)):
        return given
    return defaults | {key: merged(defaults.get(key), value) for key, value in given.items()}
