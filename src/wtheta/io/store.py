"""Writing results with their provenance, and opening them again.

Every file records the package version, `FORMAT`, the seed and the settings that made it.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from astropy.io import fits
from astropy.table import Table

import wtheta
from wtheta.errors import InputError
from wtheta.io.reading import reading
from wtheta.io.tables import open_table, take
from wtheta.sky.maps import SkyMap
from wtheta.verdict import Verdict

FORMAT = 2


@dataclass(frozen=True)
class Provenance:
    settings: Mapping[str, Any] = field(default_factory=dict)
    seed: int | None = None
    synthetic: bool = False
    verdict: Sequence[str] = ()
    """Its lines, for a result that has one."""

    def judged(self, verdict: Verdict) -> Provenance:
        return replace(self, verdict=verdict.lines)

    @property
    def meta(self) -> dict[str, Any]:
        """For an ECSV header."""
        settings = json.loads(json.dumps(self.settings, default=str))
        return {
            **({"verdict": list(self.verdict)} if self.verdict else {}),
            "wtheta": wtheta.__version__,
            "format": FORMAT,
            "seed": self.seed,
            "synthetic": self.synthetic,
            "settings": settings,
        }

    def header(self, **more: Any) -> fits.Header:
        """For a FITS header, in which names have eight letters and structures are JSON."""
        cards = {**self.meta, **more}.items()
        return fits.Header(
            [(k.upper()[:8], json.dumps(v) if isinstance(v, dict | list) else v) for k, v in cards]
        )


def write_table(path: Path | str, table: Table, provenance: Provenance, **meta: Any) -> None:
    """FITS if the name says so, otherwise ECSV."""
    if str(path).endswith(".fits"):
        hdu = _table_hdu(table)
        hdu.header.extend(provenance.header(**meta))
        hdu.writeto(_prepared(path), overwrite=True)
    else:
        own = {key: value for key, value in table.meta.items() if key != "path"}
        table = Table(table, meta={**own, **meta, **provenance.meta}, copy=False)
        table.write(_prepared(path), format="ascii.ecsv", overwrite=True)


def read_table(path: Path | str) -> Table:
    """A table that `write_table` wrote."""
    table = open_table(path)
    _check_format(table.meta.get("format", table.meta.get("FORMAT")), path)
    return table


def read_native(path: Path | str) -> Table:
    """The same, wholly in memory and in native byte order."""
    table = read_table(path)
    return Table({name: take(table, name) for name in table.colnames}, copy=False)


def write_stream(
    path: Path | str, chunks: Iterable[Table], rows: int, provenance: Provenance, **primary: Any
) -> None:
    """A FITS table of `rows` rows, written a chunk at a time. Keywords go in the primary header."""
    stream = None
    for chunk in chunks:
        records = chunk.as_array()
        if stream is None:
            header = _layout(records.dtype, tuple(c.unit for c in chunk.itercols())).copy()
            header["NAXIS2"] = rows
            header.extend(provenance.header())
            fits.PrimaryHDU(header=fits.Header(primary)).writeto(_prepared(path), overwrite=True)
            stream = fits.StreamingHDU(str(path), header)
        stream.write(records.astype(records.dtype.newbyteorder(">")).view(np.uint8))
    if stream is not None:
        stream.close()


def write_maps(
    path: Path | str,
    grid: SkyMap,
    maps: Mapping[str, np.ndarray],
    provenance: Provenance,
    **meta: Any,
) -> None:
    """Maps on the pixels of `grid`, as one standard partial HEALPix file."""
    table = Table({"PIXEL": grid.pixels, **maps}, copy=False)
    healpix: dict[str, Any] = {
        "pixtype": "HEALPIX",
        "ordering": "NESTED",
        "coordsys": "C",
        "nside": grid.nside,
    }
    write_table(path, table, provenance, **healpix, indxschm="EXPLICIT", object="PARTIAL", **meta)


def read_maps(
    path: Path | str, names: Sequence[str] = ()
) -> tuple[int, np.ndarray, dict[str, np.ndarray]]:
    """The nside, pixels and maps that `write_maps` wrote."""
    return maps_in(read_table(path), names)


def maps_in(table: Table, names: Sequence[str] = ()) -> tuple[int, np.ndarray, dict]:
    maps = {name: take(table, name) for name in names or table.colnames[1:]}
    return table.meta["NSIDE"], take(table, "PIXEL"), maps


def write_arrays(
    path: Path | str,
    arrays: Mapping[str, Any],
    provenance: Provenance,
    *,
    table: Table | None = None,
    **meta: Any,
) -> None:
    """Named arrays as FITS images, with `meta` as JSON in the primary header, and any `table`."""
    images = [
        fits.ImageHDU(np.asarray(a), fits.Header([("ARRAY", n)]), name=n) for n, a in arrays.items()
    ]
    primary = fits.PrimaryHDU(header=provenance.header(meta=meta))
    tables = [] if table is None else [_table_hdu(table)]
    fits.HDUList([primary, *images, *tables]).writeto(_prepared(path), overwrite=True)


def read_arrays(path: Path | str) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """The arrays and `meta` that `write_arrays` wrote."""
    with reading(Path(path)), fits.open(path) as hdus:
        _check_format(hdus[0].header.get("FORMAT"), path)
        arrays = {
            h.header["ARRAY"]: h.data.astype(h.data.dtype.newbyteorder("="))
            for h in hdus
            if "ARRAY" in h.header
        }
        return arrays, json.loads(hdus[0].header["META"])


def holds_arrays(path: Path | str) -> bool:
    """Whether `write_arrays` wrote a FITS file."""
    with reading(Path(path)):
        return {"WTHETA", "META"} <= set(fits.getheader(path))


def read_provenance(path: Path | str) -> Provenance:
    """That of arrays, or of a table."""
    if str(path).endswith(".fits"):
        with reading(Path(path)):
            header = fits.getheader(path)
        return Provenance(json.loads(header["SETTINGS"]), header["SEED"], header["SYNTHETI"])
    meta = read_table(path).meta
    return Provenance(meta["settings"], meta["seed"], meta["synthetic"])


def stated_verdict(path: Path | str) -> list[str]:
    """The lines of an ECSV table's verdict, if it has one."""
    return read_table(path).meta.get("verdict", [])


def suffix_among(path: Path | str, *known: str) -> str:
    """The format that a name asks for."""
    if Path(path).suffix not in known:
        raise InputError(f"Cannot tell how to save {path}. End its name in {' or '.join(known)}.")
    return _prepared(path).suffix


def _table_hdu(table: Table) -> fits.BinTableHDU:
    return fits.table_to_hdu(Table(table, meta={}, copy=False), character_as_bytes=True)


@lru_cache
def _layout(columns: np.dtype, units: tuple) -> fits.Header:
    """astropy takes far longer to describe a small table's columns than to write its rows."""
    return _table_hdu(Table(dtype=columns, units=units)).header


def _prepared(path: Path | str) -> Path:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    return Path(path)


def _check_format(version: int | None, path: Path | str) -> None:
    if version is None:
        raise InputError(f"{path} was not written by wtheta. Check the path.")
    if version > FORMAT:
        raise InputError(f"{path} has format {version}, from a newer wtheta. Upgrade to open it.")
