"""The `wtheta` command."""

import argparse
import logging
import sys
from collections.abc import Sequence

import wtheta
from wtheta.cli import fit, init, measure
from wtheta.errors import InputError


def main(argv: Sequence[str] | None = None) -> int:
    args = _parser().parse_args(argv)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("wtheta").setLevel(logging.INFO)
    try:
        args.run(args)
    except (InputError, OSError) as error:
        print(f"wtheta: error: {error}", file=sys.stderr)
        return 1
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="wtheta", description=wtheta.__doc__)
    parser.add_argument("--version", action="version", version=wtheta.__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    for command in (init, measure, fit):
        command.add_to(commands)
    return parser
