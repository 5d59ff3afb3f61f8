"""Two real surveys with known systematics, and plain measures of what is left of those."""

import healpy as hp
import numpy as np

from wtheta.io.catalogues import read_sample
from wtheta.io.maps import read_footprint, read_map
from wtheta.selection.organised import OrganisedRandoms, Recipe
from wtheta.sky.coverage import on_footprint
from wtheta.sky.pixels import random_points
from wtheta.sky.sample import Sample
from wtheta.sky.tracers import Tracers, from_map


def trained(folder, footprint, names, nside):
    maps = {n: from_map(read_map(folder / f"{n}.fits.gz"), footprint, nside, n) for n in names}
    tracers = Tracers(footprint.resampled(nside), maps)
    return OrganisedRandoms.train(Recipe(names), footprint, tracers, np.random.default_rng(1))


class Cmass:
    def __init__(self, data, nside=1024):
        folder = data / "cmass"
        self.footprint = read_footprint(folder / "mask.fits.gz")
        self.galaxies = on_footprint(read_sample(folder / "galaxies.fits"), self.footprint, "cmass")
        self.method = trained(folder, self.footprint, ["stars", "ebv"], nside)

    def against_stars(self, selection):
        """The relative density at 1,200 and at 6,000 stars per deg², on the best straight line."""
        grid, stars = self.method.tracers.grid, self.method.tracers.maps["stars"]
        counts, expected = (
            self.galaxies.counts(grid),
            self.footprint.expected(selection, grid.nside),
        )
        density = counts / expected * expected.sum() / counts.sum()
        return np.polyval(np.polyfit(stars, density, 1, w=np.sqrt(expected)), [1200, 6000])


class Catwise:
    MAPS = ("unwisescan", "unwise", "dust", "stars", "m10")

    def __init__(self, data, nside=1024):
        self.folder, self.nside = data / "catwise", nside
        self.footprint = mask = read_footprint(self.folder / "mask.fits.gz")
        counts = read_map(self.folder / "counts.fits.gz").at(mask.pixels, mask.nside).astype(int)
        points = random_points(np.repeat(mask.pixels, counts), mask.nside, np.random.default_rng(0))
        self.quasars = Sample.from_points(points)

    def method(self, names):
        return trained(self.folder, self.footprint, list(names), self.nside)

    def slope_and_dipole(self, selection):
        """Of the corrected density: against |ecliptic latitude|, and its dipole's amplitude."""
        mask = self.footprint
        density = self.quasars.counts(mask) / mask.expected(selection, mask.nside)
        density /= hp.nside2pixarea(mask.nside, degrees=True)
        latitude = np.abs(np.degrees(np.arcsin(mask.xyz @ hp.Rotator(coord="CE").mat[2])))
        mean, *dipole = np.linalg.lstsq(np.c_[np.ones(len(density)), mask.xyz], density)[0]
        return np.polyfit(latitude, density, 1)[0], np.linalg.norm(dipole) / mean
