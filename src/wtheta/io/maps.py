"""The one way in for maps: HEALPix tables and images, full or partial, and HealSparse."""

import logging
from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from astropy.io import fits
from ducc0.healpix import Healpix_Base

from wtheta.errors import InputError
from wtheta.io.columnar import choose_part
from wtheta.io.reading import reading
from wtheta.progress import progress
from wtheta.sky import packed
from wtheta.sky.cuts import match_name
from wtheta.sky.gaps import is_marked
from wtheta.sky.maps import Footprint, Rotated, SkyMap
from wtheta.sky.packed import Packed
from wtheta.sky.pixels import centres, children, distinct, find, neighbours, pixels_of

type MapLike = Any
"""A path, a HealSparse map, a `SkyMap`, or an array with a value for every pixel."""
Ordering = Literal["ring", "nested"]
Frame = Literal["equatorial", "galactic", "ecliptic"]

UNSEEN = -1e30
"""HEALPix marks pixels without data by a value below this."""
CHUNK = 2**22
MAX_PIXELS = 400_000_000
MAX_FRACTION = 1.25
"""Fractions that were counted from random points scatter above one."""
PIXEL_COLUMNS = ("PIXEL", "HPIX", "HPXPIXEL", "PIX", "IPIX")

log = logging.getLogger(__name__)


class _Stored(NamedTuple):
    nside: int
    pixels: np.ndarray | None
    """`None` for a full sky."""
    values: np.ndarray
    header: dict
    markers: Sequence[float]
    ordering: Ordering | None
    """If the format has only one."""


def read_footprint(
    path: MapLike,
    *,
    ordering: Ordering | None = None,
    frame: Frame | None = None,
    hdu: str | int | None = None,
    column: str | None = None,
    missing: Sequence[float] = (),
) -> Footprint:
    """A mask whose values are the observed fraction of each pixel."""
    source, name = _opened(path, hdu, column, mask=True)

    def fractions(found: _Stored) -> SkyMap:
        mask = _cleaned(found, name, ordering, frame, [0, *missing])
        if mask.values.min() < 0 or mask.values.max() > MAX_FRACTION:
            raise InputError(
                f"The mask{f' {name}' * isinstance(name, Path)} runs from {mask.values.min():g} to "
                f"{mask.values.max():g}. Give the observed fraction of each pixel, from 0 to 1."
            )
        return SkyMap(mask.nside, mask.pixels, np.minimum(mask.values, 1))

    if not isinstance(source, _Stored):
        turned = (frame or _frame(dict(source.metadata or {}), name)) != "equatorial"
        if _is_packed(source) and not turned:
            return Packed.of(map(fractions, _parts(source, column, name, [0, *missing])))
        source = _from_healsparse(source, column, name)
    mask = fractions(source)
    if mask.nside > packed.NSIDE and len(mask.pixels) > packed.LARGE:
        return Packed.of([mask])
    return Footprint(mask.nside, mask.pixels, mask.values)


def read_map(
    path: MapLike,
    *,
    ordering: Ordering | None = None,
    frame: Frame | None = None,
    hdu: str | int | None = None,
    column: str | None = None,
    missing: Sequence[float] = (),
    mask: bool = False,
    regrid: bool = True,
) -> SkyMap:
    """The pixels with data, NESTED and equatorial. Arguments overrule the file's header.

    `missing` lists values that mark a pixel without data, besides those that the file names.
    Of several columns the first is read, or for a `mask` the one that is called a fraction.
    An nside that is no power of two is refused, unless we may `regrid` it.
    """
    found, name = _opened(path, hdu, column, mask)
    found = found if isinstance(found, _Stored) else _from_healsparse(found, column, name)
    return _cleaned(found, name, ordering, frame, missing, regrid)


def _opened(
    path: MapLike, hdu: str | int | None, column: str | None, mask: bool
) -> tuple[Any, Path | str]:
    """What is `_Stored`, or a HealSparse map, and its name for messages."""
    if isinstance(path, str | PathLike):
        return _read_file(Path(path), hdu, column, mask), Path(path)
    return path if hasattr(path, "nside_sparse") else _in_memory(path), "the map"


def _cleaned(
    found: _Stored,
    path: Path | str,
    ordering: Ordering | None,
    frame: Frame | None,
    missing: Sequence[float],
    regrid: bool = True,
) -> SkyMap:
    nside, header = found.nside, found.header
    pixels, values = _with_data(found.pixels, found.values, [*missing, *found.markers])
    ordering = found.ordering or ordering or _ordering(header, path)
    if not len(pixels):
        raise InputError(f"Every pixel of {path} is empty or masked. Check the file.")
    if pixels.min() < 0 or pixels.max() >= 12 * nside**2:
        raise InputError(f"{path} has pixel numbers beyond nside {nside}. Correct its NSIDE.")
    if nside.bit_count() != 1:
        if not regrid:
            raise InputError(f"{path} has nside {nside}. Count in pixels of a power of two.")
        if ordering != "ring":
            raise InputError(f"{path} has nside {nside}, which cannot be NESTED. Set `ordering`.")
        nside, pixels, values = _regridded(nside, pixels, values)
    elif ordering == "ring":
        pixels = Healpix_Base(nside, "NEST").ring2nest(pixels)
    if not (pixels[1:] > pixels[:-1]).all():
        order = np.argsort(pixels)
        pixels, values = pixels[order], values[order]
        if (pixels[1:] == pixels[:-1]).any():
            raise InputError(f"{path} lists some pixels twice. Keep one row for each.")
    return _equatorial(SkyMap(nside, pixels, values), frame or _frame(header, path))


def stated_unit(path: MapLike, hdu: str | int | None = None, column: str | None = None) -> str:
    """That of the values of a map that `read_map` has read, if its file states one."""
    if not (isinstance(path, str | PathLike) and Path(path).is_file()):
        return ""
    with fits.open(path) as hdus:
        part = _extension(hdus, hdu, Path(path))
        if not isinstance(part, fits.BinTableHDU):
            return str(part.header.get("BUNIT", ""))
        units = {
            c.name.lower(): c.unit for c in part.columns if c.name.upper() not in PIXEL_COLUMNS
        }
    return units.get(column.lower() if column else next(iter(units), "")) or ""


def _read_file(path: Path, hdu: str | int | None, column: str | None, mask: bool) -> Any:
    with reading(path, folder=True):
        if not path.is_dir():  # HealSparse's Parquet form is a folder.
            with fits.open(path.resolve(), memmap=True) as hdus:
                part = _extension(hdus, hdu, path)
                header = {**hdus[0].header, **part.header}
                if header.get("PIXTYPE") != "HEALSPARSE":
                    return _read_healpix(part, header, path, column, mask)
        from healsparse import HealSparseMap

        return HealSparseMap.read(str(path))


def _in_memory(source: MapLike) -> _Stored:
    if isinstance(source, SkyMap):
        return _Stored(source.nside, source.pixels, source.values, {}, (), "nested")
    values = (
        np.ma.filled(np.ma.asarray(source, float), np.nan) if np.ma.is_masked(source) else source
    )
    nside = round(np.sqrt(np.size(values) / 12))
    if np.shape(values) != (12 * nside**2,) or not nside:
        raise InputError(
            f"This {type(source).__name__} is no map. Give a path, a HealSparse map, or an array "
            "with a value for each HEALPix pixel."
        )
    return _Stored(nside, None, np.asarray(values), {}, (), None)


def _extension(hdus: fits.HDUList, wanted: str | int | None, path: Path) -> fits.BinTableHDU:
    if wanted is None:
        return next((hdu for hdu in hdus if hdu.size), hdus[0])
    names = [str(k) if str(wanted).isdigit() else hdu.name for k, hdu in enumerate(hdus)]
    return hdus[names.index(choose_part(names, str(wanted), path))]


def _default_column(names: list[str], path: Path, mask: bool) -> str:
    if len(names) > 1 and mask:
        fractions = [name for name in names if "frac" in name.lower()]
        if len(fractions) != 1:
            raise InputError(
                f"The mask {path} has the columns {', '.join(names)}. Name the observed fraction "
                "with `column` (--mask-column)."
            )
        log.info("%s: the mask is its column `%s`.", path, fractions[0])
        return fractions[0]
    if len(names) > 1:
        log.warning("%s has several columns. The first, `%s`, is read.", path, names[0])
    return names[0]


def _is_packed(sparse: Any) -> bool:
    """Whether a HealSparse mask is large, and can be read by its coverage pixels."""
    room = sparse.coverage_mask.sum() * (sparse.nside_sparse // sparse.nside_coverage) ** 2
    return sparse.nside_coverage <= packed.NSIDE < sparse.nside_sparse and room > packed.LARGE


def _parts(
    sparse: Any, column: str | None, path: Path | str, missing: Sequence[float]
) -> Iterator[_Stored]:
    """Those of a HealSparse map's chunks that have any data, or else an empty one."""
    coarse = packed.nside_of(sparse.nside_sparse)
    covered = children(np.flatnonzero(sparse.coverage_mask), sparse.nside_coverage, coarse)
    if len(covered) > MAX_PIXELS:
        raise InputError(f"{path} is too large to read. Degrade it to a lower nside.")
    empty, step = True, CHUNK // (sparse.nside_sparse // coarse) ** 2
    for start in progress(range(0, len(covered), step), f"reading {path}"):
        pixels = children(covered[start : start + step], coarse, sparse.nside_sparse)
        part = _from_healsparse(
            sparse, column, path, pixels[sparse.get_values_pix(pixels, valid_mask=True)]
        )
        if len(_with_data(None, part.values, missing)[0]):
            empty = False
            yield part
    if empty:
        yield part


def _from_healsparse(
    sparse: Any, column: str | None, path: Path | str, pixels: np.ndarray | None = None
) -> _Stored:
    """By default all its valid pixels."""
    if pixels is None and sparse.n_valid > MAX_PIXELS:
        raise InputError(
            f"{path} has more than {MAX_PIXELS:,} pixels. Degrade it to a lower nside."
        )
    pixels = sparse.valid_pixels if pixels is None else pixels
    values = sparse.get_values_pix(pixels)
    if sparse.is_wide_mask_map:
        bits = np.unpackbits(values, axis=1, bitorder="little")
        if column and column not in map(str, range(bits.shape[1])):
            raise InputError(f"{path} holds {bits.shape[1]} bits. Give one's number as `column`.")
        values = bits[:, int(column)] if column else bits.any(axis=1)
    if sparse.is_rec_array:
        values = values[match_name(list(values.dtype.names), column or sparse.primary, str(path))]
    return _Stored(sparse.nside_sparse, pixels, values, dict(sparse.metadata or {}), (), "nested")


def _read_healpix(
    hdu: fits.BinTableHDU, header: dict, path: Path, column: str | None, mask: bool
) -> _Stored:
    pixels, values, null = None, hdu.data, header.get("BLANK")
    if isinstance(hdu, fits.BinTableHDU | fits.TableHDU):
        names = list(hdu.columns.names)
        explicit = header.get("INDXSCHM") == "EXPLICIT" or header.get("OBJECT") == "PARTIAL"
        if len(names) > 1 and (explicit or names[0].upper() in PIXEL_COLUMNS):
            pixels = hdu.data[names.pop(0)].astype(np.int64).ravel()
        chosen = hdu.columns[
            match_name(names, column or _default_column(names, path, mask), str(path))
        ]
        values, null = hdu.data[chosen.name], chosen.null
        if isinstance(null, int):
            # FITS gives the null as it is stored, before scaling.
            null = null * (chosen.bscale or 1) + (chosen.bzero or 0)
    size = 0 if values is None else values.size
    nside = int(header.get("NSIDE") or header.get("HPXNSIDE") or np.sqrt(size / 12))
    complete = size == 12 * nside**2 or (
        pixels is not None and bool({"NSIDE", "HPXNSIDE"} & set(header))
    )
    if not (complete and nside):
        raise InputError(
            f"{path} is not a HEALPix map. Give a full-sky map, a partial one with NSIDE in its "
            "header, or a HealSparse file."
        )
    markers = [value for value in (header.get("BAD_DATA"), null) if isinstance(value, int | float)]
    return _Stored(nside, pixels, values.reshape(-1), header, markers, None)


def _regridded(
    nside: int, rings: np.ndarray, values: np.ndarray
) -> tuple[int, np.ndarray, np.ndarray]:
    """A RING map of any nside as NESTED pixels, two to four times finer, by their centres."""
    grid, coarse = Healpix_Base(nside, "RING"), 2 ** nside.bit_length()
    landed = pixels_of(coarse, grid.pix2vec(rings))
    near = distinct(np.append(landed, neighbours(coarse, landed)))
    pixels, order = children(near[near >= 0], coarse, 2 * coarse), np.argsort(rings)
    index = find(rings[order], grid.vec2pix(centres(2 * coarse, pixels)))
    return 2 * coarse, pixels[index >= 0], values[order][index[index >= 0]]


def _with_data(
    pixels: np.ndarray | None, values: np.ndarray, missing: Sequence[float]
) -> tuple[np.ndarray, np.ndarray]:
    """Drop empty pixels in chunks, so that a full-sky map is never copied whole."""
    rows = [np.empty(0, np.int64)]
    for start in range(0, len(values), CHUNK):
        chunk = values[start : start + CHUNK].astype(np.float32)
        usable = (chunk > UNSEEN) & (chunk < np.inf)
        rows.append(start + np.flatnonzero(usable & ~is_marked(chunk, missing)))
    kept = np.concatenate(rows)
    precision = np.result_type(values.dtype, np.float32)
    return kept if pixels is None else pixels[kept], values[kept].astype(precision)


def _ordering(header: dict, path: Path | str) -> Ordering:
    stated = str(header.get("ORDERING", "")).lower()
    if stated.startswith(("ring", "nest")):
        return "ring" if stated.startswith("ring") else "nested"
    for key in ("NESTED", "NEST", "HPXNEST"):
        if header.get(key) in (0, 1):
            return "nested" if header[key] else "ring"
    raise InputError(
        f"{path} does not say how its pixels are ordered. Set `ordering` to ring or nested."
    )


def _frame(header: dict, path: Path | str) -> Frame:
    """Maps that state no frame are equatorial, as healpy's are by default."""
    stated = str(
        header.get("COORDSYS") or header.get("COORD") or header.get("FRAME") or "C"
    ).upper()
    if stated.startswith(("C", "Q", "EQ", "ICRS", "FK5", "J2000")):
        return "equatorial"
    if stated.startswith(("G", "E")):
        return "galactic" if stated.startswith("G") else "ecliptic"
    raise InputError(f"{path} is in an unknown frame, {stated}. Set `frame`.")


def _equatorial(source: SkyMap, frame: Frame) -> SkyMap:
    """Each equatorial pixel takes the value under its centre."""
    if frame == "equatorial":
        return source
    import healpy as hp

    rotation, nside = hp.Rotator(coord=[frame[0].upper(), "C"]).mat, source.nside
    landed = pixels_of(nside, source.xyz @ rotation.T)
    pixels = distinct(np.append(landed, neighbours(nside, landed)))
    pixels = pixels[pixels >= 0]
    index = source.index(pixels_of(nside, centres(nside, pixels) @ rotation), nside)
    return Rotated(nside, pixels[index >= 0], source.values[index[index >= 0]])
