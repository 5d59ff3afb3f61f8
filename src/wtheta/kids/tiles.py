"""Nine-band tile catalogues in the format of KiDS DR4, read once for both analyses."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
from astropy.table import Table

from wtheta.errors import InputError
from wtheta.io.catalogues import read_angles
from wtheta.io.rows import columns_for, measured
from wtheta.io.store import Provenance, write_table
from wtheta.io.tables import open_table, take, take_numbers
from wtheta.kids.presets import BANDS
from wtheta.magnitudes import FAILURE, NON_DETECTION
from wtheta.sky.cuts import passes
from wtheta.sky.maps import Footprint
from wtheta.sky.pixels import FINEST, pixels_of, unit_vectors
from wtheta.sky.tracers import pixel_sums

log = logging.getLogger(__name__)


class Tile:
    """The rows of one catalogue that pass a cut, and lie in the footprint if one is given."""

    def __init__(
        self, path: Path | str, cut: str | None = None, footprint: Footprint | None = None
    ):
        self.table = table = open_table(path)
        rows = np.arange(len(table))
        if cut:
            rows = np.flatnonzero(passes(cut, columns_for(table, cut)))
        ra, dec = read_angles(table, rows)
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
        """Objects brighter than `faintest` in r, with arrays `gaap`, `gaap_err` and `limit`."""
        raw = take_numbers(self.table, "MAG_AUTO")[self.rows]
        total = raw + self._zero_point() - take_numbers(self.table, "EXTINCTION_r")[self.rows]
        bright = (raw > FAILURE) & (total < faintest)
        rows = self.rows[bright]

        def column(name: str) -> np.ndarray:
            return take_numbers(self.table, name, rows)

        def by_band(prefix: str) -> np.ndarray:
            return np.stack([column(f"{prefix}_{band}") for band in BANDS], 1, dtype=np.float32)

        mag, error, limit = by_band("MAG_GAAP"), by_band("MAGERR_GAAP"), by_band("MAG_LIM")
        mag[by_band("FLAG_GAAP") > 0] = FAILURE
        flag = column("SG_FLAG")
        columns = {
            "ra": self.ra[bright],
            "dec": self.dec[bright],
            "ref_mag": total[bright].astype(np.float32),
            "gaap": mag,
            "gaap_err": np.where(mag == NON_DETECTION, limit, error),
            "limit": limit,
            "extended": (flag == 1) & (column("SG2DPHOT") == 0) & (column("IMAFLAGS_ISO") == 0),
            "star": flag == 0,
        }
        return Table(columns | {name: take(self.table, name, rows) for name in keep}, copy=False)

    def _zero_point(self) -> float:
        """What calibrates MAG_AUTO: in the primary header of a FITS file, or else a column."""
        header = self.table.meta.get("primary", {})
        if "DMAG_R" in header:
            return float(header["DMAG_R"])
        if "DMAG_R" in self.table.colnames and len(self.table):
            return float(take_numbers(self.table, "DMAG_R")[0])
        raise InputError(
            f"{self.table.meta['path']} has no DMAG_R, which calibrates MAG_AUTO. Add it to the "
            "primary header, or as a column; use 0 if MAG_AUTO is calibrated already."
        )


def write_tiles(
    folder: Path | str, tiles: Iterable[tuple[str, Table]], provenance: Provenance
) -> None:
    """One file for each tile, under the release's names."""
    write_catalogues(folder, ((f"KiDS_DR4.0_{n}_ugriZYJHKs_cat", t) for n, t in tiles), provenance)


def write_catalogues(
    folder: Path | str, tables: Iterable[tuple[str, Table]], provenance: Provenance
) -> None:
    """FITS tables by name, each with its `meta` in the primary header."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, table in tables:
        primary: Mapping = table.meta
        write_table(Path(folder, f"{name}.fits"), table, provenance, primary=primary)
