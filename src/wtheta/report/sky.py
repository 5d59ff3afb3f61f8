"""Maps of the footprint."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.colors import Normalize, TwoSlopeNorm
from matplotlib.figure import Figure

from wtheta.report.style import WIDTH, stacked
from wtheta.sky.maps import SkyMap
from wtheta.sky.pieces import fields_of
from wtheta.sky.pixels import pixel_size, pixels_of, sky_angles, unit_vectors, unwrapped

MAX_FIELDS = 3
LOOK: dict[str, Any] = {"origin": "lower", "aspect": "auto", "interpolation": "nearest"}
COLUMNS, MAX_ROWS = 1200, 400


def sky_maps(grid: SkyMap, maps: Mapping[str, np.ndarray], *, contrast: bool = False) -> Figure:
    """Each map over each field, coloured about its median, or about zero for a `contrast`."""
    views = [_view(grid, ra, dec) for ra, dec in _fields(grid)]
    heights = [np.clip(0.8 * WIDTH * len(index) / COLUMNS, 0.5, 3) + 0.35 for index, _ in views]
    side_by_side = min(heights) > 1.6
    height = max(heights) / len(views) + 0.6 if side_by_side else sum(heights) + 0.1
    figure = Figure((WIDTH, height * len(maps)), layout="constrained")
    for row, (name, values) in zip(
        figure.subfigures(len(maps), squeeze=False)[:, 0], maps.items(), strict=True
    ):
        if side_by_side:
            axes = row.subplots(1, len(views), squeeze=False).ravel()
        else:
            axes = row.subplots(len(views), squeeze=False, height_ratios=heights).ravel()
        norm = _norm(values, contrast)
        for ax, (index, extent) in zip(axes, views, strict=True):
            picture = np.where(index >= 0, values[index], np.nan)
            image = ax.imshow(picture, "RdBu_r", norm, extent=extent, **LOOK)
            ax.set(facecolor="#cccccc", ylabel="Dec [deg]")
            ax.xaxis.set_major_formatter(lambda ra, _: f"{ra % 360:g}")
        for ax in axes if side_by_side else axes[-1:]:
            ax.set_xlabel("RA [deg]")
        row.colorbar(image, ax=axes, label=stacked(name), pad=0.01, aspect=12, format="%.4g")
    return figure


def _norm(values: np.ndarray, contrast: bool) -> Normalize:
    low, middle, high = np.percentile(values, [1, 50, 99])
    if contrast:
        reach = max(-low, high, 1e-6)
        return Normalize(-reach, reach)
    if low == high:
        return Normalize(min(high, 0), max(high, 1))
    return TwoSlopeNorm(middle, low, high) if low < middle < high else Normalize(low, high)


def _fields(grid: SkyMap) -> list[tuple[np.ndarray, np.ndarray]]:
    """RA and Dec of the pixels of each widely separated field, north first."""
    coarse = grid.summed(min(grid.nside, 8))
    labels = fields_of(coarse)[coarse.index(grid.pixels, grid.nside)]
    labels *= labels.max() < MAX_FIELDS
    ra, dec = sky_angles(grid.xyz)
    fields = [(ra[labels == k], dec[labels == k]) for k in range(labels.max() + 1)]
    return sorted(fields, key=lambda field: -field[1].mean())


def _view(grid: SkyMap, ra: np.ndarray, dec: np.ndarray) -> tuple[np.ndarray, tuple]:
    """The map entry under each point of a picture, with RA increasing to the left."""
    ra, pad = unwrapped(ra), pixel_size(grid.nside) / 60
    left, right = ra.max() + pad, ra.min() - pad
    low, high = max(dec.min() - pad, -90), min(dec.max() + pad, 90)
    shape = (high - low) / ((left - right) * np.cos(np.radians((low + high) / 2)))
    rows = int(np.clip(COLUMNS * shape, 50, MAX_ROWS))
    x, y = np.meshgrid(np.linspace(left, right, COLUMNS), np.linspace(low, high, rows))
    pixels = pixels_of(grid.nside, unit_vectors(x, y))
    return grid.index(pixels, grid.nside), (left, right, low, high)
