"""What the commands share."""

import argparse
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from wtheta.errors import InputError


def add_command(
    commands: argparse._SubParsersAction, name: str, about: str, run: Callable[[Any], None]
) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=about, description=about)
    parser.set_defaults(run=run)
    return parser


def given(args: argparse.Namespace, *names: str) -> dict[str, Any]:
    """Options that are not given keep the library's defaults."""
    return {name: value for name in names if (value := getattr(args, name)) is not None}


def make_room(outputs: Iterable[Path | None], inputs: Iterable[Any]) -> None:
    """Make the folders for some outputs, and refuse any that would replace an input."""
    taken = {path.resolve() for path in inputs if isinstance(path, Path)}
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise InputError(f"{path} is one of the inputs, or named twice. Choose another name.")
        taken.add(path.resolve())
        path.parent.mkdir(parents=True, exist_ok=True)
