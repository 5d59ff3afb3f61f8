"""Saying which tracers a correction used for each sample, and how freely."""

import logging
from collections.abc import Mapping

from astropy.table import Table

from wtheta.selection.methods import Method
from wtheta.selection.organised import OrganisedRandoms
from wtheta.sky.maps import Selection
from wtheta.sky.sample import Sample

COLUMNS = {"sample": str, "tracers": str, "term": str, "delta_chi2": float, "parameters": float}

log = logging.getLogger(__name__)


def select_all(
    method: Method,
    samples: Mapping[str, Sample],
    *,
    parent: Sample | None = None,
    randoms: Mapping[str, Sample] | None = None,
) -> tuple[dict[str, Selection], Table]:
    """Each sample's selection, and a row for each term that the method chose, if it chooses."""
    selections, rows = {}, []
    for name, sample in samples.items():
        own = (randoms or {}).get(name)
        if not isinstance(method, OrganisedRandoms):
            selections[name] = method.select(sample, parent=parent, randoms=own)
            continue
        trend = method.fit(sample, own)
        selections[name] = trend.selection
        for used in sorted(trend.used, key=lambda used: -used.gain):
            names = used.credits if used.term.kind == "slopes" else used.term.tracers
            tracers = " ".join(names) or "-"
            rows.append(
                (name, tracers, used.term.kind, round(used.gain, 1), round(used.freedom, 1))
            )
        log.info(
            "The sample `%s` depends on: %s.", name, ", ".join(trend.tracers) or "no one tracer"
        )
    return selections, Table(rows=rows or None, names=list(COLUMNS), dtype=list(COLUMNS.values()))
