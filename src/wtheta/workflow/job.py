"""The frame around every script."""

import logging
import os
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

import psutil
from threadpoolctl import threadpool_limits

from wtheta.errors import InputError
from wtheta.io.store import Provenance


@contextmanager
def job(snakemake: Any) -> Iterator[Provenance]:
    """Send output to the rule's log, and give the provenance for what the script writes.

    Bad input reaches the terminal as one message, without a traceback. Linear algebra runs on
    one thread, since its rounding would otherwise depend on the number of cores.
    """
    settings = {**snakemake.wildcards, **snakemake.params}
    provenance = Provenance(settings, snakemake.config["seed"], bool(snakemake.config["synthetic"]))
    terminal, started = sys.stderr, psutil.Process().create_time()
    with (
        Path(snakemake.log[0]).open("w", buffering=1, encoding="utf-8") as log,
        redirect_stdout(log),
        redirect_stderr(log),
        threadpool_limits(1),
    ):
        logging.basicConfig(stream=log, format="%(asctime)s %(message)s", force=True)
        logging.getLogger("wtheta").setLevel(logging.INFO)
        print(
            f"{snakemake.rule}: {snakemake.threads} threads on a node with {os.cpu_count()} cores"
        )
        try:
            yield provenance
            print(f"{snakemake.rule} took {time.time() - started:.1f} s")
        except (InputError, OSError) as error:
            where = f" while making {snakemake.output[0]}" if isinstance(error, OSError) else ""
            for stream in (terminal, log):
                print(f"wtheta: error: {error}{where}", file=stream)
            sys.exit(1)
        except Exception:
            traceback.print_exc()
            raise
