"""A synthetic survey like DES: dithered exposures, 22 maps of conditions, five redshift bins."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from astropy.table import Table, vstack

from wtheta.seeds import stream
from wtheta.simulate.exposures import draw_conditions
from wtheta.simulate.haloes import halo_points
from wtheta.simulate.lenses import BINS
from wtheta.simulate.lognormal import Fields, Parent, poisson_points
from wtheta.simulate.systematics import Shape, Systematic, systematic
from wtheta.simulate.tiles import draw_footprint, draw_tiles
from wtheta.sky.maps import Footprint, Selection, SkyMap
from wtheta.sky.sample import Sample
from wtheta.theory import Cosmology, matter_spectra

NSIDE = 2048
UNMASKED = 0.92


@dataclass(frozen=True, eq=False)
class WideSurvey:
    footprint: Footprint
    maps: dict[str, np.ndarray]
    """The true conditions in each pixel of `grid`."""

    @classmethod
    def draw(cls, stripes: Sequence[Sequence[float]], coverage: float, seed: int) -> WideSurvey:
        rng = stream(seed, "wide survey")
        tiles = draw_tiles(stripes, coverage, rng)
        tiles["unmasked_deg2"] = UNMASKED
        footprint = draw_footprint(tiles, rng)
        return cls(footprint, draw_conditions(footprint.resampled(NSIDE), rng))

    @property
    def grid(self) -> Footprint:
        return self.footprint.resampled(NSIDE)

    def parent(
        self, field: SkyMap, density: float, rng: np.random.Generator, *, haloes: bool = False
    ) -> Parent:
        """Galaxies before any selection, of which `density` per arcmin² will be left."""
        draw = halo_points if haloes else poisson_points
        points = draw(self.footprint, field, Parent.EXCESS * density, rng)
        return Parent.of(Sample.from_points(points), Parent.EXCESS, rng)

    def observed(
        self, parent: Parent, effect: Systematic, density: float, rng: np.random.Generator
    ) -> Sample:
        """The galaxies that survive, and the stars that join them."""
        galaxies = parent.thinned(effect.galaxies)
        if not effect.stars.values.any():
            return galaxies
        stars = poisson_points(self.footprint, effect.stars, density, rng)
        return Sample.from_points(np.r_[galaxies.points, stars])

    def catalogue(
        self, cosmology: Cosmology, bias: float, shape: Shape, rms: float, haloes: bool, seed: int
    ) -> tuple[Table, dict[str, Selection]]:
        """Every bin's galaxies, and each bin's true selection."""
        rng = stream(seed, "wide galaxies")
        spectra = bias**2 * matter_spectra(cosmology, [b.redshifts for b in BINS.values()])
        fields, tables, selections = Fields(self.grid).lognormal(spectra, rng), [], {}
        for (name, lens), field in zip(BINS.items(), fields, strict=True):
            effect = systematic(shape, rms * lens.strength, self.grid, self.maps)
            parent = self.parent(field, lens.density, rng, haloes=haloes)
            ra, dec = self.observed(parent, effect, lens.density, rng).angles
            z = rng.uniform(lens.low, lens.high, len(ra))
            tables.append(Table({"RA": ra, "DEC": dec, "Z_MEAN": z}))
            selections[name] = effect.selection
        table = vstack(tables)
        table = table[rng.permutation(len(table))]
        table.add_column(10**9 + np.arange(len(table)), 0, "COADD_OBJECT_ID")
        return table, selections
