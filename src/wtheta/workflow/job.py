"""What every rule's script runs in. Scripts import this first."""

import gc
import logging
import os
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

import psutil
from threadpoolctl import threadpool_limits

from wtheta import progress
from wtheta.errors import InputError

if TYPE_CHECKING:
    from wtheta.io.store import Provenance

# Imports make no garbage, and searching what they load would take a quarter of a short job.
gc.disable()


@contextmanager
def job(snakemake: Any) -> Iterator[Provenance]:
    """Run `logged`, and give the provenance for what the script writes."""
    from wtheta.io.store import Provenance

    settings, config = {**snakemake.wildcards, **snakemake.params}, snakemake.config
    with logged(snakemake):
        yield Provenance(settings, config["seed"], bool(config["synthetic"]))


@contextmanager
def logged(snakemake: Any) -> Iterator[None]:
    """Send output to the rule's log.

    Bad input reaches the terminal as one message, without a traceback. Linear algebra runs on
    one thread, since its rounding would otherwise depend on the number of cores.
    """
    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()
    terminal, started = sys.stderr, psutil.Process().create_time()
    with (
        Path(snakemake.log[0]).open("w", buffering=1, encoding="utf-8") as log,
        redirect_stdout(log),
        redirect_stderr(log),
        threadpool_limits(1),
    ):
        progress.STYLE.update(file=terminal, delay=8, mininterval=5)
        logging.basicConfig(stream=log, format="%(asctime)s %(message)s", force=True)
        logging.getLogger("wtheta").setLevel(logging.INFO)
        print(
            f"{snakemake.rule}: {snakemake.threads} threads on a node with {os.cpu_count()} cores"
        )
        try:
            with progress.stopwatch(snakemake.rule):
                yield
            print(f"{snakemake.rule} took {time.time() - started:.1f} s")
        except (InputError, OSError) as error:
            where = f" while making {snakemake.output[0]}" if isinstance(error, OSError) else ""
            for stream in (terminal, log):
                print(f"wtheta: error: {error}{where}", file=stream)
            sys.exit(1)
        except Exception:
            traceback.print_exc()
            raise
    gc.freeze()


def announce(*lines: object) -> None:
    """From inside a job, to the terminal as well as the log."""
    for stream in (sys.__stderr__, sys.stdout):
        print(*lines, sep="\n", file=stream, flush=True)
