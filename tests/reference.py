"""Slow, plain versions of the estimators. They share no code with the package."""

import healpy as hp
import numpy as np
from numba import njit
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

ARCMIN = np.pi / 10800


def lookup(skymap, xyz, outside=0.0):
    pixels = hp.vec2pix(skymap.nside, *xyz.T, nest=True)
    place = np.searchsorted(skymap.pixels, pixels).clip(max=len(skymap.pixels) - 1)
    return np.where(skymap.pixels[place] == pixels, skymap.values[place], outside)


def pair_counts(xyz1, w1, xyz2, w2, edges):
    """Ordered, weighted pairs in each bin."""
    radii = 2 * np.sin(edges * ARCMIN / 2)
    return np.diff(KDTree(xyz1).count_neighbors(KDTree(xyz2), radii, weights=(w1, w2)))


def points_w(galaxies, randoms, edges):
    """Landy–Szalay from exact counts between (xyz, weights) catalogues."""
    (d, wd), (r, wr) = galaxies, randoms
    dd = pair_counts(d, wd, d, wd, edges) / (wd.sum() ** 2 - (wd**2).sum())
    dr = pair_counts(d, wd, r, wr, edges) / (wd.sum() * wr.sum())
    rr = pair_counts(r, wr, r, wr, edges) / (wr.sum() ** 2 - (wr**2).sum())
    return (dd - 2 * dr + rr) / rr


class Raster:
    """Footprint × Selection on a fine longitude–latitude grid, integrated over spherical caps."""

    def __init__(self, footprint, selection, step, keep=None):
        xyz = np.transpose(hp.pix2vec(footprint.nside, footprint.pixels, nest=True))
        self.rotation = Rotation.align_vectors([[1, 0, 0]], [xyz.mean(axis=0)])[0]
        self.step = step * ARCMIN
        pad = 2 * hp.nside2resol(footprint.nside)
        lon, lat = self._angles(xyz)
        self.lon, self.lat = (
            a.min() - pad + self.step * np.arange(3 * int((np.ptp(a) + 2 * pad) / self.step / 3))
            for a in (lon, lat)
        )
        self.values = np.empty((len(self.lat), len(self.lon)))
        for row, lat in zip(self.values, self.lat, strict=True):
            ring = np.c_[np.cos(self.lon), np.sin(self.lon), np.full(len(row), np.tan(lat))]
            xyz = self.rotation.inv().apply(ring * np.cos(lat))
            row[:] = lookup(footprint, xyz) * np.cos(lat)
            if selection is not None:
                row *= lookup(selection, xyz)
            if keep is not None:
                row *= keep(xyz)
        self.values /= self.values.sum()

    def _angles(self, xyz):
        x, y, z = self.rotation.apply(xyz).T
        return np.arctan2(y, x), np.arcsin(z)

    def around(self, lon, lat, weights, edges):
        running = np.cumsum(np.pad(self.values, ((0, 0), (1, 0))), axis=1)
        x = (lon - self.lon[0]) / self.step + 0.5
        caps = [_caps(x, lat, weights, running, self.lat, self.step, e * ARCMIN) for e in edges]
        return np.diff(caps) / weights.sum()

    def with_points(self, xyz, weights, edges):
        return self.around(*self._angles(xyz), weights, edges)

    def with_raster(self, other, edges):
        """Blocks of 3×3 cells of the other raster act as points at their centroids."""

        def blocks(a):
            return a.reshape(len(a) // 3, 3, -1, 3).sum(axis=(1, 3)).ravel()

        weights = blocks(other.values)
        used = weights > 0
        lon = blocks(other.values * other.lon)[used] / weights[used]
        lat = blocks(other.values * other.lat[:, None])[used] / weights[used]
        return self.around(lon, lat, weights[used], edges)


@njit(cache=True, fastmath=True)
def _caps(x, lat, weights, running, row_lat, step, theta):
    """Σ weight × (the raster's mass within theta), from the cap's width in each row."""
    total, last, cosines = 0.0, running.shape[1] - 1, np.cos(row_lat)
    for k in range(len(x)):
        first = int(np.floor((lat[k] - theta - row_lat[0]) / step + 0.5))
        mass, cosine = 0.0, np.cos(lat[k])
        for row in range(max(first, 0), min(first + int(2 * theta / step) + 2, len(row_lat))):
            # The mean over the row of sqrt(theta² − y²), by its antiderivative, then the sphere.
            y = row_lat[row] - lat[k]
            a, b = max((y - step / 2) / theta, -1.0), min((y + step / 2) / theta, 1.0)
            if b <= a:
                continue
            area = b * np.sqrt(1 - b * b) + np.arcsin(b) - a * np.sqrt(1 - a * a) - np.arcsin(a)
            flat = area * theta**2 / 2 / step
            sphere = np.sinc((theta + y) / (2 * np.pi)) * np.sinc((theta - y) / (2 * np.pi))
            sine = flat / 2 * np.sqrt(sphere / (cosine * cosines[row]))
            half = 2 * np.arcsin(sine) / step
            for sign in (-1, 1):
                place = min(max(x[k] + sign * half, 0.0), last - 1e-9)
                i = int(place)
                mass += sign * (
                    running[row, i] + (place - i) * (running[row, i + 1] - running[row, i])
                )
        total += weights[k] * mass
    return total


def map_w(correlation, footprint, edges, step, keep=None):
    """Landy–Szalay with exact DD, and DR and RR by quadrature on a raster of `step` arcmin.

    `keep` says which positions to use, for a jackknife by brute force.
    """
    first, second, *selections = correlation
    auto = first is second
    (d1, w1), (d2, w2) = (
        (s.xyz, s.weights * (1 if keep is None else keep(s.xyz))) for s in (first, second)
    )
    r1 = Raster(footprint, selections[0], step, keep)
    r2 = r1 if auto else Raster(footprint, selections[1], step, keep)
    dd = pair_counts(d1, w1, d2, w2, edges) / (w1.sum() * w2.sum() - auto * (w1**2).sum())
    rr = r1.with_raster(r2, edges)
    return (dd - r2.with_points(d1, w1, edges) - r1.with_points(d2, w2, edges) + rr) / rr
