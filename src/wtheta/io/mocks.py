"""The mocks that validation uses, whether we made them or FLASK did."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from wtheta.errors import InputError
from wtheta.io import flask, store
from wtheta.seeds import stream
from wtheta.simulate.lognormal import Parent, masked
from wtheta.sky.maps import Footprint, SkyMap
from wtheta.sky.voids import check_filled

LEAST_EXCESS = 1.5


def write_fields(
    folder: Path | str, mock: int, fields: Mapping[str, SkyMap], provenance: store.Provenance
) -> None:
    """δ, in a column for each sample."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    contrasts = {name: field.values - 1 for name, field in fields.items()}
    store.write_maps(
        Path(folder, f"{mock}.fits"), next(iter(fields.values())), contrasts, provenance
    )


@dataclass(frozen=True, eq=False)
class MockSet:
    """Mocks are numbered from 1."""

    footprint: Footprint
    densities: Mapping[str, float]
    """Galaxies per arcmin² in each sample, in the order of FLASK's fields."""
    folders: Sequence[str]
    """Where `write_fields` put ours."""
    flask: Mapping[str, Any] | None
    seed: int

    def field(self, mock: int, sample: str) -> SkyMap:
        """1 + δ. For a FLASK catalogue, this is its counts in pixels of nside 512."""
        if self.flask and self.flask["maps"]:
            return flask.read_density(self._path("maps", mock, sample), self.footprint)
        if self.flask:
            grid = self.footprint.resampled(512)
            counts = self.parent(mock, sample).sample.counts(grid)
            return SkyMap(512, grid.pixels, counts / grid.values * grid.values.sum() / counts.sum())
        path = next(p for folder in self.folders if (p := Path(folder, f"{mock}.fits")).exists())
        nside, pixels, maps = store.read_maps(path, [sample])
        return SkyMap(nside, pixels, 1 + maps[sample])

    def parent(self, mock: int, sample: str) -> Parent:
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

    def _number(self, sample: str) -> int:
        return list(self.densities).index(sample) + 1

    def _path(self, kind: str, mock: int, sample: str) -> str:
        pattern = (self.flask or {})[kind]
        return pattern.replace("{mock}", str(mock)).replace("{field}", str(self._number(sample)))


def write_spectra(
    path: Path | str,
    spectra: np.ndarray,
    densities: Mapping[str, float],
    provenance: store.Provenance,
) -> None:
    store.write_arrays(
        path, {"ell": flask.ELL, "spectra": spectra}, provenance, densities=dict(densities)
    )


def read_spectra(
    path: Path | str, samples: Sequence[str] = ()
) -> tuple[np.ndarray, dict[str, float]]:
    """The galaxy spectra of some samples, or of all; and the density of every sample."""
    arrays, meta = store.read_arrays(path)
    names = list(meta["densities"])
    wanted = [names.index(name) for name in samples or names]
    return arrays["spectra"][np.ix_(wanted, wanted)], meta["densities"]
