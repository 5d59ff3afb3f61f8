"""`wtheta init`."""

import argparse
import shlex
import shutil
import sysconfig
from pathlib import Path

from wtheta.cli.options import add_command


def add_to(commands: argparse._SubParsersAction) -> None:
    about = "set up a folder in which `snakemake` runs the workflow"
    init = add_command(commands, "init", about, _init)
    init.add_argument("folder", type=Path, metavar="DIR", help="files that it has are kept")


def _init(args: argparse.Namespace) -> None:
    from wtheta.io.folder import initialise

    for path in initialise(args.folder):
        print(f"Kept your {path}, which differs from this version's.")
    # The one beside this Python, which need not be on the PATH, can import wtheta.
    beside = Path(sysconfig.get_path("scripts"), "snakemake")
    snakemake = (
        beside if beside.exists() and shutil.which("snakemake") != str(beside) else "snakemake"
    )
    print("To run config/config.yaml, which starts as the demo:")
    print(f"  cd {shlex.quote(str(args.folder))} && {shlex.quote(str(snakemake))} --cores all")
