"""The time of each rule in a finished run, imports and file I/O included."""

from common import RESULTS, row

from wtheta.report.record import step_times

for rule, jobs, seconds in step_times(RESULTS / "logs"):
    row(rule, jobs, f"{seconds:.0f} s")
