"""Catalogues of photometry in several bands, read once for both analyses."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from astropy.table import Table

from wtheta.errors import InputError
from wtheta.io.catalogues import read_angles
from wtheta.io.rows import columns_for, has_columns, measured
from wtheta.io.tables import open_table, take, take_masked, take_numbers
from wtheta.magnitudes import FAILURE, NON_DETECTION
from wtheta.sky.cuts import evaluate, passes
from wtheta.sky.expressions import columns_in
from wtheta.sky.maps import Footprint
from wtheta.sky.pixels import FINEST, pixels_of, unit_vectors
from wtheta.sky.tracers import pixel_sums

log = logging.getLogger(__name__)


class Tile:
    """The rows of one catalogue that pass a cut, and lie in the footprint if one is given.

    The `layout` holds the settings of `tiles.photometry`.
    """

    def __init__(
        self,
        path: Path | str,
        layout: Mapping[str, Any],
        cut: str | None = None,
        footprint: Footprint | None = None,
    ):
        self.layout = layout
        self.table = table = open_table(path, layout["hdu"])
        rows = np.arange(len(table))
        if cut:
            rows = np.flatnonzero(passes(cut, columns_for(table, cut)))
        ra, dec = read_angles(table, rows, **{key: layout[key] for key in ("ra", "dec", "unit")})
        points = pixels_of(FINEST, unit_vectors(ra, dec))
        inside = np.ones(len(rows), bool) if footprint is None else footprint.index(points) >= 0
        self.rows, self.ra, self.dec, self.points = (
            rows[inside],
            ra[inside],
            dec[inside],
            points[inside],
        )
        log.info(
            "%s: of %d rows, %d fail the cut and %d more lie outside the footprint.",
            path,
            len(table),
            len(table) - len(rows),
            (~inside).sum(),
        )

    def sums(self, expressions: Sequence[str], nside: int) -> Table:
        """The `pixel_sums` of some columns."""
        values = [measured(self.table, expression)[self.rows] for expression in expressions]
        return pixel_sums(
            self.points, np.reshape(values, (len(expressions), len(self.rows))), nside
        )

    def photometry(self, faintest: float, keep: Sequence[str] = ()) -> Table:
        """Objects whose total magnitude is brighter than `faintest`.

        The magnitudes for colours are arrays over the bands, in `gaap`, `gaap_err` and `limit`.
        """
        layout = self.layout
        total = measured(self.table, layout["total"])[self.rows] + self._zero_point()
        bright = total < faintest
        rows, bands = self.rows[bright], layout["bands"].values()

        def holds(condition: str | None, otherwise: bool) -> np.ndarray:
            if not condition:
                return np.full(len(rows), otherwise)
            return passes(condition, self._columns(condition, rows))

        def by_band(key: str) -> np.ndarray:
            return np.stack([self._values(band[key], rows) for band in bands], 1, dtype=np.float32)

        mag, error, limit = by_band("mag"), by_band("error"), by_band("limit")
        failed = np.stack([holds(band["failed"], False) for band in bands], 1)
        mag[failed | np.isnan(mag) | ((mag == NON_DETECTION) & np.isnan(limit))] = FAILURE
        columns = {
            "ra": self.ra[bright],
            "dec": self.dec[bright],
            "ref_mag": total[bright].astype(np.float32),
            "gaap": mag,
            "gaap_err": np.where(mag == NON_DETECTION, limit, error),
            "limit": limit,
            "extended": holds(layout["galaxy"], True),
            "star": holds(layout["star"], False),
        }
        return Table(columns | {name: take(self.table, name, rows) for name in keep}, copy=False)

    def _columns(self, expression: str, rows: np.ndarray) -> dict[str, np.ndarray]:
        return {name: take_masked(self.table, name)[rows] for name in columns_in(expression)}

    def _values(self, source: str | float | None, rows: np.ndarray) -> np.ndarray:
        """A column, an expression or a number. An expression of a missing value is NaN."""
        if not isinstance(source, str):
            return np.full(len(rows), np.nan if source is None else source)
        if has_columns(self.table, [source]):
            return take_numbers(self.table, source, rows)
        return np.broadcast_to(evaluate(source, self._columns(source, rows)), len(rows))

    def _zero_point(self) -> float:
        """In the primary header of a FITS file, or else a column."""
        name, header = self.layout["zero_point"], self.table.meta.get("primary", {})
        if not name or name in header:
            return float(header[name]) if name else 0
        if has_columns(self.table, [name]) and len(self.table):
            return float(take_numbers(self.table, name)[0])
        raise InputError(
            f"{self.table.meta['path']} has no {name}, which calibrates the total magnitude. Add "
            "it to the primary header or as a column, or set `tiles.photometry.zero_point` to null."
        )
