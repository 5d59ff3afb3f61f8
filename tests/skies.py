"""Small skies for tests, made without the package's own simulator."""

import healpy as hp
import numpy as np
from reference import ARCMIN, lookup

from wtheta.sky.maps import Footprint, Selection
from wtheta.sky.sample import Sample


def centres(skymap):
    return np.transpose(hp.pix2vec(skymap.nside, skymap.pixels, nest=True))


def disc(ra, dec, radius, nside=2048):
    """A round footprint of `radius` degrees."""
    pixels = hp.query_disc(nside, hp.ang2vec(ra, dec, lonlat=True), np.radians(radius), nest=True)
    return Footprint(nside, np.sort(pixels), np.ones(len(pixels)))


def box(ra, dec, width, height, nside=2048):
    corners = hp.ang2vec(
        ra + np.array([-1, 1, 1, -1]) * width / 2, dec + np.array([-1, -1, 1, 1]) * height / 2, True
    )
    pixels = np.sort(hp.query_polygon(nside, corners, nest=True))
    return Footprint(nside, pixels, np.ones(len(pixels)))


def joined(*footprints):
    pixels = np.unique(np.concatenate([f.pixels for f in footprints]))
    return Footprint(footprints[0].nside, pixels, np.ones(len(pixels)))


def with_holes(footprint, rng, per_deg2=30):
    """Round holes of 1′ to 4′."""
    keep = np.ones(len(footprint.pixels), bool)
    for xyz in rng.choice(centres(footprint), int(per_deg2 * footprint.area)):
        hole = hp.query_disc(footprint.nside, xyz, (1 + 3 * rng.random() ** 2) * ARCMIN, nest=True)
        keep[
            np.searchsorted(footprint.pixels, hole[np.isin(hole, footprint.pixels, kind="table")])
        ] = False
    return Footprint(footprint.nside, footprint.pixels[keep], footprint.values[keep])


def blotchy(footprint, rng, nside=512, scatter=0.15):
    """A selection that jumps from pixel to pixel, on top of a gradient."""
    grid = footprint.resampled(nside)
    slope = centres(grid) @ rng.standard_normal(3)
    noise = rng.standard_normal(len(slope)) + (slope - slope.mean()) / slope.std()
    return Selection.normalised(grid, np.exp(scatter * noise))


def scatter(footprint, count, rng):
    """Uniform unit vectors in the footprint's pixels."""
    depth = (2**20 // footprint.nside) ** 2
    pixels = rng.choice(footprint.pixels, count) * depth + rng.integers(depth, size=count)
    return np.transpose(hp.pix2vec(2**20, pixels, nest=True))


def galaxies(footprint, count, rng, *, selection=None, clustered=0.0, weighted=False, hosts=None):
    """About `count` galaxies, a share `clustered` of them in clumps of 1′ to 60′ around hosts."""
    xyz = scatter(footprint, 2 * count, rng)
    if clustered:
        hosts = scatter(footprint, int(12 * footprint.area), rng) if hosts is None else hosts
        members = int(clustered * len(xyz))
        size = np.exp(rng.uniform(0, np.log(60), (members, 1))) * ARCMIN
        xyz[:members] = rng.choice(hosts, members) + size * rng.standard_normal((members, 3))
        xyz /= np.linalg.norm(xyz, axis=1, keepdims=True)
    chance = lookup(footprint, xyz) * (1 if selection is None else lookup(selection, xyz)) / 2
    xyz = xyz[rng.random(len(xyz)) < chance]
    weights = rng.uniform(0.3, 2, len(xyz)) if weighted else None
    return Sample.from_angles(*hp.vec2ang(xyz, lonlat=True), weights)


def table(sample, **columns):
    """As a user would give it."""
    ra, dec = sample.angles
    return {"ra": ra, "dec": dec, "w": sample.weights, **columns}
