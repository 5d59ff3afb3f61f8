"""A full-size KiDS mask image to an nside 4096 footprint, beside plain astropy and healpy.

Each way runs in a process of its own, for its peak memory. This benchmark needs no results/.
"""

import sys
import tempfile
from pathlib import Path

import healpy as hp
import numpy as np
from astropy.io import fits
from astropy.wcs import WCS
from common import row, run, timed

from wtheta.kids.mask_images import KIDS_BITS, read_mask_image
from wtheta.simulate.tiles import MASK_NSIDE, draw_footprint, draw_tiles

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from mask_painter import write_mask_image

BOUNDS = 359.43, 0.57, -30.7, -29.7
STRIDE = 50
"""The plain way places one row in this many on the sky, and that time is scaled up to all."""


def ours(path: str) -> tuple[float, float]:
    """The seconds taken, and the area in deg²."""
    footprint, seconds = timed(lambda: read_mask_image(path))
    return seconds, footprint.area


def exact_area(image: np.ndarray, wcs: WCS) -> float:
    """In deg². At r from the centre of a tangent plane, pixels shrink by (1 + r²)^(3/2)."""
    pixel = wcs.proj_plane_pixel_area().value
    offsets = np.radians(np.sqrt(pixel)) * (np.arange(len(image)) - (len(image) - 1) / 2)
    lines = zip(offsets, image, strict=True)
    squares = (y**2 + offsets[line & KIDS_BITS == 0] ** 2 for y, line in lines)
    return pixel * sum(((1 + r2) ** -1.5).sum() for r2 in squares)


def plain(path: str) -> tuple[float, float]:
    """The seconds that it would take, and the area in deg² from a count of every image pixel."""
    (image, header), unpacking = timed(lambda: fits.getdata(path, header=True))
    wcs = WCS(header)

    def place() -> None:
        for y in range(0, len(image), STRIDE):
            x = np.flatnonzero(image[y] & KIDS_BITS == 0)
            ra, dec = wcs.all_pix2world(x, np.full(len(x), y), 0)
            np.unique(hp.ang2pix(MASK_NSIDE, ra, dec, nest=True, lonlat=True), return_counts=True)

    return unpacking + STRIDE * timed(place)[1], exact_area(image, wcs)


def compare(folder: Path) -> None:
    rng = np.random.default_rng(0)
    footprint = draw_footprint(draw_tiles([(358, 2, -31.7, -28.7)], 1, rng), rng)
    image, result = folder / "mask.fits.gz", folder / "result.txt"
    _, seconds = timed(lambda: write_mask_image(image, footprint, (0, -30.2), BOUNDS, rng))
    row("writing", f"{seconds:.1f} s", "", "", f"{image.stat().st_size / 1e6:.0f} MB")
    figures = []
    for way in ("plain", "ours"):
        _, memory = run([sys.executable, __file__, way, image, result])
        figures.append((*np.loadtxt(result), memory))
    (slow, exact, large), (fast, area, small) = figures
    row(
        "astropy, healpy (extrapolated)",
        f"{slow:.0f} s",
        "1",
        f"{large:.2f} GB",
        f"{exact:.5f} deg²",
    )
    error = f"area off by {area / exact - 1:+.0e}"
    row("scan lines", f"{fast:.1f} s", f"{slow / fast:.0f}×", f"{small:.2f} GB", error)


if len(sys.argv) > 1:
    np.savetxt(sys.argv[3], {"ours": ours, "plain": plain}[sys.argv[1]](sys.argv[2]))
else:
    with tempfile.TemporaryDirectory() as temporary:
        compare(Path(temporary))
