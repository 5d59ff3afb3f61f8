"""A synthetic KiDS, as the tables that the real release has."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from astropy.table import Table, vstack

from wtheta.kids.synthetic.bright import draw_bright
from wtheta.kids.synthetic.conditions import Conditions, draw_conditions
from wtheta.kids.synthetic.red import catalogue, clustered_objects, unclustered_objects
from wtheta.kids.synthetic.spectroscopy import SURVEYS
from wtheta.kids.synthetic.tile_table import read_tile_conditions
from wtheta.seeds import stream
from wtheta.simulate.lognormal import poisson_points
from wtheta.simulate.tiles import BOUNDS, draw_footprint, draw_tiles, tile_centres
from wtheta.sky.maps import Footprint, Selection, SkyMap
from wtheta.sky.pixels import pixel_area
from wtheta.sky.sample import Sample
from wtheta.theory import Cosmology

SPECTROSCOPY = {"GAMA": (0, 0.2), "SDSS": (0, 0.45), "2dFLenS": (0.5, 1)}
"""The part of the list of tiles that each survey covers."""
DEEP_FIELD = (149.4, 150.9, 1.45, 2.95, 2.0)
SHAPES = 0.7
"""Rows of the lensing catalogue per arcmin²."""
MASKED_SHARE = 0.15
"""Rows of the bright catalogue that are flagged as masked, for each one that is not."""
REFERENCE_RANDOMS = 5
GAIA_NSIDE = 256
PIXEL_SCALE = 0.214
"""OmegaCAM's pixels, in arcsec."""


@dataclass(frozen=True, eq=False)
class SyntheticKids:
    """The tiles, mask and conditions, from which each of the release's files is drawn."""

    tiles: Table
    footprint: Footprint
    conditions: Conditions
    seed: int

    @classmethod
    def laid_out(
        cls, stripes: list, coverage: float, tiles: str | None, seed: int
    ) -> SyntheticKids:
        """On the `tiles` in a file if one is given, or else on a share of some stripes."""
        if tiles:
            return cls.draw(read_tile_conditions(tiles), seed)
        return cls.draw(draw_tiles(stripes, coverage, stream(seed, "survey tiles")), seed)

    @classmethod
    def draw(cls, tiles: Table, seed: int) -> SyntheticKids:
        footprint = draw_footprint(tiles, stream(seed, "survey mask"))
        conditions = draw_conditions(tiles, footprint, stream(seed, "survey conditions"))
        return cls(tiles, footprint, conditions, seed)

    def bright(
        self, cosmology: Cosmology, bias: float, density: float
    ) -> tuple[dict[str, Table], Selection]:
        """KiDS-Bright, a complete sample like GAMA with its randoms, and the true selection."""
        rng = stream(self.seed, "survey bright")
        everything, selection = draw_bright(
            self.footprint, self.conditions, rng, cosmology=cosmology, bias=bias, density=density
        )
        galaxies = everything[everything.columns["observed"]]
        spurious = self._scatter(MASKED_SHARE * density, rng, self._holes())
        copied = rng.integers(len(galaxies), size=len(spurious))
        spurious = spurious.with_columns(**{n: v[copied] for n, v in galaxies.columns.items()})

        def in_window(sample: Sample) -> Sample:
            return sample[
                self.conditions.grid.at(sample.points) < SPECTROSCOPY["GAMA"][1] * len(self.tiles)
            ]

        reference = in_window(everything[everything.columns["magnitude"] < 19.8])
        randoms = in_window(self._scatter(REFERENCE_RANDOMS * density, rng, self.footprint))
        bright = vstack([_bright_rows(galaxies, masked=False), _bright_rows(spurious, masked=True)])
        bright.add_column(np.char.add(b"synthetic ", np.arange(len(bright)).astype("S9")), 0, "ID")
        tables = {
            "bright": bright,
            "reference": _bright_rows(reference, masked=False),
            "reference_randoms": Table(list(randoms.angles), names=("RA", "DEC")),
        }
        return tables, selection

    def objects(self, cosmology: Cosmology, bias: float, *, threads: int = 1) -> Table:
        """Every row of the nine-band catalogues, with the number of its `tile`."""
        true = clustered_objects(
            self.footprint, self.conditions, self.seed, cosmology, bias, threads
        )
        points = true["point"].data
        table = catalogue(true, self.conditions.at(points), stream(self.seed, "survey photometry"))
        table["tile"] = self.conditions.grid.at(points)
        return table

    def tile_catalogues(self, objects: Table) -> Iterator[tuple[str, Table]]:
        """Each tile's name and rows. As in the release, MAG_AUTO lacks the header's DMAG_R."""
        order = np.argsort(objects["tile"], kind="stable")
        bounds = np.searchsorted(objects["tile"][order], np.arange(len(self.tiles) + 1))
        offsets = (
            stream(self.seed, "survey zero points").normal(0.01, 0.05, len(self.tiles)).round(4)
        )
        for ra, dec, offset, rows in zip(
            *tile_centres(self.tiles), offsets, pairwise(bounds), strict=True
        ):
            table = objects[order[slice(*rows)]]
            del table["tile"]
            table["MAG_AUTO"][table["MAG_AUTO"] < 99] -= offset
            table.meta["DMAG_R"] = offset
            yield f"{ra:.1f}_{dec:.1f}", table

    def spectra(self, objects: Table) -> Iterator[tuple[str, Table]]:
        """Overlapping spectroscopic surveys, and a deep field with its own photometry."""
        rng = stream(self.seed, "survey spectra")
        place = objects["tile"] / len(self.tiles)
        for name, (low, high) in SPECTROSCOPY.items():
            yield name, _spectra(name, objects[(place >= low) & (place < high)], rng)
        field = draw_footprint(Table(rows=[DEEP_FIELD], names=(*BOUNDS, "unmasked_deg2")), rng)
        true = unclustered_objects(field, rng)
        typical = {n: np.full(len(true), np.median(v)) for n, v in self.conditions.maps.items()}
        deep = catalogue(true, typical, rng)
        deep.meta["DMAG_R"] = 0.0
        yield "COSMOS", _spectra("COSMOS", deep, rng)
        yield "COSMOS_photometry", deep
        shapes = Table(
            [deep["RAJ2000"], deep["DECJ2000"], true["sersic"]],
            names=("RA", "DEC", "SERSIC_N_GIM2D"),
        )
        yield "COSMOS_morphology", shapes[~true["is_star"]]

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


def _spectra(survey: str, objects: Table, rng: np.random.Generator) -> Table:
    picks = SURVEYS[survey].pick(objects, objects["z_true"].data, rng)
    ra, dec = (
        objects[name][picks["row"]] + rng.normal(0, 0.1 / 3600, len(picks))
        for name in ("RAJ2000", "DECJ2000")
    )
    return Table({"RA": ra % 360, "DEC": dec, "Z": picks["z_spec"]})


def _bright_rows(galaxies: Sample, *, masked: bool) -> Table:
    """The columns of KiDS-Bright, and two more: the colour u − i and the true redshift."""
    columns = {name: values.astype(np.float32) for name, values in galaxies.columns.items()}
    table = Table(list(galaxies.angles), names=("RAJ2000", "DECJ2000"))
    table["MAG_AUTO_CALIB"] = columns["magnitude"]
    table["MAGERR_AUTO"] = 0.01 * 10 ** (0.3 * (columns["magnitude"] - 20))
    table["zphot_ANNz2"] = columns["z_phot"]
    table["MASK"], table["masked"] = np.int16(4 * masked), np.int16(masked)
    table["u_i"], table["z_true"] = columns["u_i"], columns["z_true"]
    return table
