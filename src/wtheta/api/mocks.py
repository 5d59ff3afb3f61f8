"""The lognormal mocks that judge a correction, whether we make them or FLASK does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from wtheta.api.cores import repeatable
from wtheta.api.galaxies import Samples, by_name, survey_of
from wtheta.calibration.mocks import Calibrator
from wtheta.calibration.regression import Calibration
from wtheta.clustering.bins import Bins
from wtheta.clustering.estimator import Pair
from wtheta.clustering.survey import measure_survey
from wtheta.config.analysis import CosmologyLike, as_cosmology
from wtheta.errors import InputError
from wtheta.io import flask, store
from wtheta.seeds import stream
from wtheta.selection.methods import Method
from wtheta.simulate.lognormal import Fields, Parent, masked, mock_survey
from wtheta.simulate.variants import VARIANTS
from wtheta.sky.maps import Footprint, Selection, SkyMap
from wtheta.sky.patches import Patches
from wtheta.sky.redshifts import bright_redshifts
from wtheta.sky.voids import check_filled
from wtheta.theory import ELL, matter_spectra

LEAST_EXCESS = 1.5


@dataclass(frozen=True, eq=False, repr=False)
class Mocks:
    """Clean surveys with the densities and n(z) of some samples. They are numbered from 1."""

    footprint: Footprint
    spectra: np.ndarray
    """The galaxies' C_ℓ, by (sample, sample, `theory.ELL`)."""
    densities: Mapping[str, float]
    """Galaxies per arcmin² in each sample, in the order of FLASK's fields."""
    nside: int = 2048
    seed: int = 1
    analysis: str = "bright"
    """With the seed, this fixes the random draws."""
    variant: str = "fiducial"
    """Or a change to the spectra: `halved`, `doubled` or `tilted`."""
    folders: Sequence[Path | str] = ()
    """Where `save_fields` has put any. The others are drawn when they are needed."""
    flask: Mapping[str, Any] | None = None
    """The config's `mocks.flask`, to read them from FLASK's files."""

    def __repr__(self) -> str:
        return f"<Mocks of {', '.join(self.densities)} at nside {self.nside}>"

    @classmethod
    def like(
        cls, galaxies: Samples, *, bias: float = 1, cosmology: CosmologyLike = None, **fields: Any
    ) -> Self:
        """A sample without redshifts is given an n(z) like KiDS-Bright's."""
        samples = by_name(galaxies)
        footprint = survey_of(samples).footprint
        redshifts = [sample.nz or bright_redshifts() for sample in samples.values()]
        area = footprint.area * 3600
        densities = {name: g.sample.effective_count / area for name, g in samples.items()}
        spectra = bias**2 * matter_spectra(as_cosmology(cosmology), redshifts)
        return cls(footprint, spectra, densities, **fields)

    @classmethod
    def load(cls, path: Path | str, footprint: Footprint, **fields: Any) -> Self:
        arrays, meta = store.read_arrays(path)
        return cls(footprint, arrays["spectra"], meta["densities"], **fields)

    def save(self, path: Path | str, provenance: store.Provenance) -> None:
        """The spectra and the densities."""
        arrays = {"ell": ELL, "spectra": self.spectra}
        store.write_arrays(path, arrays, provenance, densities=dict(self.densities))

    def of(self, samples: Sequence[str]) -> Self:
        """Mocks of only some of the samples."""
        rows = [list(self.densities).index(name) for name in samples]
        densities = {name: self.densities[name] for name in samples}
        return replace(self, spectra=self.spectra[np.ix_(rows, rows)], densities=densities)

    def save_fields(self, folder: Path | str, mock: int, provenance: store.Provenance) -> None:
        """One mock's δ, in a column for each sample."""
        path = Path(folder, f"{mock}.fits")
        store.write_maps(path, self._fields.grid, _contrasts(self, mock), provenance)

    def field(self, mock: int, sample: str) -> SkyMap:
        """1 + δ. For a FLASK catalogue, this is its counts in pixels of nside 512."""
        if self.flask and self.flask["maps"]:
            return flask.read_density(self._path("maps", mock, sample), self.footprint)
        if self.flask:
            grid = self.footprint.resampled(512)
            counts = self.parent(mock, sample).sample.counts(grid)
            return SkyMap(512, grid.pixels, counts / grid.values * grid.values.sum() / counts.sum())
        for path in filter(Path.exists, (Path(folder, f"{mock}.fits") for folder in self.folders)):
            nside, pixels, maps = store.read_maps(path, [sample])
            return SkyMap(nside, pixels, 1 + maps[sample])
        return SkyMap(self.nside, self._fields.grid.pixels, 1 + _contrasts(self, mock)[sample])

    def parent(self, mock: int, sample: str) -> Parent:
        """An over-dense catalogue. Its `thinned(selection)` is the mock's galaxies."""
        rng, density = stream(self.seed, "mock galaxies", sample, mock), self.densities[sample]
        if not (self.flask and self.flask["catalogues"]):
            return Parent.drawn(self.footprint, self.field(mock, sample), density, rng)
        path = self._path("catalogues", mock, sample)
        shared = len(self.densities) > 1 and "{field}" not in self.flask["catalogues"]
        field = self._number(sample) if shared else None
        galaxies = flask.read_catalogue(path, self.flask["angular_coord"], self.footprint, field)
        galaxies = masked(galaxies, self.footprint, rng)
        check_filled(galaxies, self.footprint, f"{path} (is `angular_coord` right?)")
        excess = len(galaxies) / (density * self.footprint.area * 3600)
        if excess < LEAST_EXCESS:
            raise InputError(
                f"{path} has {excess:.2f} times the density of the sample `{sample}`, and a "
                "systematic can only be imprinted by removing galaxies. Simulate twice the density."
            )
        return Parent.of(galaxies, excess, rng)

    @repeatable
    def calibrate(
        self,
        method: Method,
        contamination: Mapping[str, Selection],
        pairs: Sequence[Pair],
        bins: Bins,
        patches: Patches,
        *,
        purpose: Sequence[str] = (),
        mocks: int,
        threads: int = 1,
    ) -> dict[Pair, Calibration]:
        """Calibrate a method just as for a survey, starting from a separate contaminated mock."""
        sky, purpose = self.footprint, ("validation", self.analysis, *purpose)
        wanted = {name: (n, contamination.get(name)) for name, n in self.densities.items()}
        samples = mock_survey(sky, self.nside, self.spectra, wanted, stream(self.seed, *purpose))
        found = {name: method.select(sample) for name, sample in samples.items()}
        # Only a smooth spectrum is taken from it.
        rough: dict[str, Any] = {"accuracy": 3, "withhold": False, "threads": threads}
        raw = measure_survey(
            samples, pairs, sky, patches, bins, selections=found, apply=method.apply, **rough
        )
        calibrator = Calibrator(method, sky, bins, self.seed, *purpose, threads=threads)
        return calibrator.calibrations(calibrator.likenesses(samples, raw), mocks)

    @cached_property
    def _fields(self) -> Fields:
        return Fields(self.footprint.resampled(self.nside))

    def _number(self, sample: str) -> int:
        return list(self.densities).index(sample) + 1

    def _path(self, kind: str, mock: int, sample: str) -> str:
        pattern = (self.flask or {})[kind]
        return pattern.replace("{mock}", str(mock)).replace("{field}", str(self._number(sample)))


def _contrasts(mocks: Mocks, number: int) -> dict[str, np.ndarray]:
    """δ of every sample. They are correlated, and so drawn together."""
    draw, turn = divmod(number - 1, len(mocks._fields.turns))
    fields = _draw(mocks, draw + 1)[turn]
    return {name: field.values - 1 for name, field in zip(mocks.densities, fields, strict=True)}


@lru_cache(maxsize=1)
def _draw(mocks: Mocks, number: int) -> list[list[SkyMap]]:
    rng = stream(mocks.seed, "mock fields", mocks.analysis, mocks.variant, number)
    spectra, fields = mocks.spectra * VARIANTS[mocks.variant], mocks._fields
    return list(fields.lognormals(spectra, rng, len(fields.turns)))
