"""A synthetic KiDS, as the tables that the real release has."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from astropy.table import Table

from wtheta.seeds import stream
from wtheta.simulate.bright import draw_bright
from wtheta.simulate.conditions import LIMITS, Conditions, draw_conditions
from wtheta.simulate.lognormal import poisson_points
from wtheta.simulate.tiles import draw_footprint, tile_centres
from wtheta.sky.maps import Footprint, Selection, SkyMap
from wtheta.sky.pixels import pixel_area
from wtheta.sky.sample import Sample
from wtheta.theory import Cosmology

OBJECTS = 1.5
"""Rows of the tile catalogues per arcmin²."""
SHAPES = 0.7
"""Rows of the lensing catalogue per arcmin²."""
MASKED_SHARE = 0.15
"""Rows of the bright catalogue that are flagged as masked, for each one that is not."""
GAIA_NSIDE = 256
PIXEL_SCALE = 0.214
"""OmegaCAM's pixels, in arcsec."""


@dataclass(frozen=True, eq=False)
class Survey:
    """The tiles, mask and conditions, from which each of the release's files is drawn."""

    tiles: Table
    footprint: Footprint
    conditions: Conditions
    seed: int

    @classmethod
    def draw(cls, tiles: Table, seed: int) -> "Survey":
        footprint = draw_footprint(tiles, stream(seed, "survey mask"))
        conditions = draw_conditions(tiles, footprint, stream(seed, "survey conditions"))
        return cls(tiles, footprint, conditions, seed)

    def bright(self, cosmology: Cosmology, bias: float, density: float) -> tuple[Table, Selection]:
        """KiDS-Bright, with the true redshifts as an extra column, and its true selection."""
        rng = stream(self.seed, "survey bright")
        galaxies, selection = draw_bright(
            self.footprint, self.conditions, rng, cosmology=cosmology, bias=bias, density=density
        )
        spurious = self._scatter(MASKED_SHARE * density, rng, self._holes())
        copied = rng.integers(len(galaxies), size=len(spurious))
        columns = {n: np.r_[v, v[copied]].astype(np.float32) for n, v in galaxies.columns.items()}
        masked = np.arange(len(galaxies) + len(spurious)) >= len(galaxies)
        ra, dec = np.hstack([galaxies.angles, spurious.angles])
        table = Table(
            {
                "ID": np.char.add(b"synthetic ", np.arange(len(ra)).astype("S9")),
                "RAJ2000": ra,
                "DECJ2000": dec,
                "MAG_AUTO_CALIB": columns["magnitude"],
                "MAGERR_AUTO": 0.01 * 10 ** (0.3 * (columns["magnitude"] - 20)),
                "zphot_ANNz2": columns["z_phot"],
                "MASK": (4 * masked).astype(np.int16),
                "masked": masked.astype(np.int16),
                "z_true": columns["z_true"],
            }
        )
        return table, selection

    def tile_catalogues(self) -> Iterator[tuple[str, Table]]:
        """Each tile's name and its objects, with the columns that trace observing conditions."""
        rng = stream(self.seed, "survey objects")
        objects = self._scatter(OBJECTS, rng, self.footprint)
        local = self.conditions.at(objects.points)
        aperture = rng.normal(0, 0.15, len(objects)).astype(np.float32)
        table = Table(dict(zip(("RAJ2000", "DECJ2000"), objects.angles, strict=True)))
        for name in ("MU_THRESHOLD", "Level", "BackGr", "EXTINCTION_r"):
            table[name] = local[name]
        for band in LIMITS:
            table[f"MAG_LIM_{band}"] = local[f"MAG_LIM_{band}"] + aperture
        table["MASK"] = np.zeros(len(table), np.int16)
        tile = self.conditions.grid.at(objects.points)
        order = np.argsort(tile, kind="stable")
        bounds = np.searchsorted(tile[order], np.arange(len(self.tiles) + 1))
        for ra, dec, (start, stop) in zip(*tile_centres(self.tiles), pairwise(bounds), strict=True):
            yield f"{ra:.1f}_{dec:.1f}", table[order[start:stop]]

    def lensing_catalogue(self) -> Table:
        """The PSF at the positions of the shear sample."""
        objects = self._scatter(SHAPES, stream(self.seed, "survey shapes"), self.footprint)
        local = self.conditions.at(objects.points)
        table = Table(dict(zip(("RAJ2000", "DECJ2000"), objects.angles, strict=True)))
        table["PSF_e1"], table["PSF_e2"] = local["psf_e1"], local["psf_e2"]
        table["PSF_Strehl_ratio"] = 4 * np.log(2) / np.pi * (PIXEL_SCALE / local["psf_fwhm"]) ** 2
        return table

    def gaia_density(self) -> SkyMap:
        """Stars per deg², with the noise of counting them."""
        grid = self.conditions.grid
        total, count = (
            SkyMap(grid.nside, grid.pixels, values).summed(GAIA_NSIDE)
            for values in (self.conditions.maps["stars"], np.ones(len(grid.pixels)))
        )
        area = pixel_area(GAIA_NSIDE) / 3600
        stars = stream(self.seed, "survey stars").poisson(total.values / count.values * area)
        return SkyMap(GAIA_NSIDE, total.pixels, stars / area)

    def _holes(self) -> Footprint:
        """The masked pixels in and around the footprint."""
        around = self.footprint.resampled(GAIA_NSIDE).resampled(self.footprint.nside).pixels
        pixels = around[self.footprint.index(around, self.footprint.nside) < 0]
        return Footprint(self.footprint.nside, pixels, np.ones(len(pixels)))

    def _scatter(self, density: float, rng: np.random.Generator, region: Footprint) -> Sample:
        """Unclustered points in a region, as many as `density` per arcmin² of the footprint."""
        flat = SkyMap(region.nside, region.pixels, np.ones(len(region.pixels)))
        mean = density * self.footprint.area / region.area
        return Sample.from_points(poisson_points(region, flat, mean, rng))
