"""The methods that a set-up can name."""

import pkgutil

from wtheta.errors import InputError, suggestion
from wtheta.selection.methods import Method
from wtheta.selection.organised import OrganisedRandoms
from wtheta.selection.ridge import Ridge

METHODS: dict[str, type[Method]] = {"som": OrganisedRandoms, "ridge": Ridge}


def register_method(name: str, method: type[Method]) -> None:
    """Let `correction=name` stand for a subclass of `Method`."""
    if not (isinstance(method, type) and issubclass(method, Method)):
        raise InputError(f"The method `{name}` must be a subclass of `wtheta.Method`.")
    METHODS[name] = method


def method_named(name: str, *, importing: bool = False) -> type[Method]:
    """When `importing`, a name such as `package.module:Class` is registered first."""
    if importing and ":" in name and name not in METHODS:
        try:
            register_method(name, pkgutil.resolve_name(name))
        except (ImportError, AttributeError) as error:
            raise InputError(f"Cannot import `{name}`: {error}. Install its package.") from error
    if name not in METHODS:
        raise InputError(f"No method `{name}` is registered. {suggestion(name, METHODS)}")
    return METHODS[name]


def name_of(method: Method) -> str:
    """The name under which a trained method is stored."""
    for name, registered in METHODS.items():
        suits = isinstance(method.recipe, registered.recipe_type)
        if suits and registered.kind(method.recipe) is type(method):
            return name
    raise InputError(f"{type(method).__name__} is not registered. Call `wtheta.register_method`.")
