"""Using several cores without letting their number change a result."""

import os
from collections.abc import Callable
from functools import wraps

from threadpoolctl import threadpool_limits

from wtheta.errors import InputError
from wtheta.progress import stopwatch


def repeatable[**P, T](step: Callable[P, T]) -> Callable[P, T]:
    """Run a step with linear algebra on one thread, as its rounding would depend on the cores.

    A long one shows its time.
    """

    @wraps(step)
    def limited(*args: P.args, **kwargs: P.kwargs) -> T:
        with threadpool_limits(1, "blas"), stopwatch(step.__name__):
            return step(*args, **kwargs)

    return limited


def thread_count(wanted: int | None) -> int:
    """By default every core, up to eight."""
    if wanted is not None and wanted < 1:
        raise InputError(f"Give at least one thread, not {wanted}.")
    return wanted or min(8, os.process_cpu_count() or 1)
