"""Mask images: FITS images of flag bits with a WCS, streamed a band of rows at a time."""

import gzip
import warnings
import zlib
from collections.abc import Iterator, Sequence
from io import BufferedIOBase
from itertools import pairwise
from pathlib import Path

import numpy as np
from astropy.io import fits
from astropy.wcs import WCS, FITSFixedWarning

from wtheta.errors import InputError
from wtheta.io.reading import reading
from wtheta.io.store import Provenance, read_arrays, write_arrays
from wtheta.sky.images import ImageGrid, image_footprint, merge_footprints
from wtheta.sky.maps import Footprint

MASK_NSIDE = 4096
KIDS_BITS = 28668
"""The bits that mask a pixel in KiDS-1000: 2 to 11, 13 and 14."""
MAX_RADIUS = 10
"""In degrees. An image that reaches farther from its centre has a faulty WCS, or is not a tile."""
INTEGERS = {8: ">u1", 16: ">i2", 32: ">i4", 64: ">i8"}


def read_mask_image(
    path: Path | str, *, bits: int = KIDS_BITS, nside: int = MASK_NSIDE
) -> Footprint:
    """The fraction of each HEALPix pixel in which `value & bits == 0`. It may have no pixels."""
    path = Path(path)
    with reading(path), _open(path) as stream:
        try:
            header = _read_header(stream, path)
            grid = _grid(header, path)
            return image_footprint(grid, _unmasked(stream, header, grid, bits), nside)
        except (zlib.error, fits.VerifyError) as error:
            raise OSError(f"it is corrupt ({error})") from error


def _open(path: Path) -> BufferedIOBase:
    with path.open("rb") as file:
        compressed = file.read(2) == b"\x1f\x8b"
    return gzip.open(path) if compressed else path.open("rb")


def _read_header(stream: BufferedIOBase, path: Path) -> fits.Header:
    if stream.read(6) != b"SIMPLE":
        raise InputError(f"{path} is not a FITS file, plain or gzipped. Replace it.")
    stream.seek(0)
    header = fits.Header.fromfile(stream)
    integers = header.get("BITPIX") in INTEGERS and header.get("BSCALE", 1) == 1
    if not (integers and header.get("NAXIS") == 2 and all(header.get(f"NAXIS{k}") for k in "12")):
        raise InputError(
            f"The first HDU of {path} is not a two-dimensional image of integers. Give an image "
            "of mask bits; unpack a tile-compressed one with funpack."
        )
    return header


def _grid(header: fits.Header, path: Path) -> ImageGrid:
    with warnings.catch_warnings(action="ignore", category=FITSFixedWarning):
        grid = ImageGrid(WCS(header), header["NAXIS2"], header["NAXIS1"])
    if not (grid.wcs.is_celestial and grid.disc()[1] < np.radians(MAX_RADIUS)):
        raise InputError(
            f"{path} has no WCS that places it on the sky, within {MAX_RADIUS}° of its centre. "
            "Check CTYPE, CRVAL, CRPIX and CD or CDELT in its header."
        )
    return grid


def _unmasked(
    stream: BufferedIOBase, header: fits.Header, grid: ImageGrid, bits: int
) -> Iterator[np.ndarray]:
    """Where none of `bits` is set, for each band of the image."""
    dtype, zero = np.dtype(INTEGERS[header["BITPIX"]]), int(header.get("BZERO", 0))
    # Casting wraps round, which gives unsigned images (those with a BZERO) their bits back.
    flags, offset = np.array([bits, zero % 2**64], np.uint64).astype(dtype)
    for rows in grid.bands():
        band = np.empty((len(rows), grid.columns), dtype)
        if stream.readinto(band.view(np.uint8).data.cast("B")) < band.nbytes:
            raise EOFError(f"it is truncated before row {rows.stop} of {grid.rows}")
        yield (band + offset if zero else band) & flags == 0
    while stream.read(2**20):  # gzip compares its checksum only at the end of the file.
        pass


def write_parts(path: Path | str, parts: Sequence[Footprint], provenance: Provenance) -> None:
    """Tiles' footprints end to end, unmerged, so that their sum does not depend on the batches."""
    # The leading zero keeps the FITS images from being empty when every tile is.
    arrays = {
        key: np.concatenate([[0], *(getattr(p, key) for p in parts)])
        for key in ("pixels", "values")
    }
    write_arrays(path, arrays, provenance, sizes=[len(part.pixels) for part in parts])


def merged_parts(paths: Sequence[Path | str]) -> Footprint:
    """The footprint of all the tiles in some files from `write_parts`."""
    return merge_footprints((part for path in paths for part in _read_parts(path)), MASK_NSIDE)


def _read_parts(path: Path | str) -> Iterator[Footprint]:
    arrays, meta = read_arrays(path)
    for start, stop in pairwise(np.cumsum([1, *meta["sizes"]])):
        yield Footprint(MASK_NSIDE, arrays["pixels"][start:stop], arrays["values"][start:stop])
