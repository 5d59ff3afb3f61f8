"""The inputs that FLASK (Xavier et al. 2016) needs, and the mocks that it writes."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from wtheta.errors import InputError
from wtheta.io.maps import read_map
from wtheta.io.tables import open_table, take_numbers
from wtheta.sky.coverage import check_filled
from wtheta.sky.maps import Footprint, SkyMap
from wtheta.sky.redshifts import Redshifts
from wtheta.sky.sample import Sample
from wtheta.sky.tracers import from_map
from wtheta.theory import ELL


def write_inputs(
    folder: Path | str, redshifts: Mapping[str, Redshifts], spectra: np.ndarray
) -> None:
    """FIELDS_INFO as `fields.dat`, and spectra for the CL_PREFIX `Cl-`. Sample k is field k."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    lines = ["# field, z bin, mean, shift, type (1 for galaxies), z min, z max"]
    for field, (name, nz) in enumerate(redshifts.items(), start=1):
        low, high = nz.z[nz.n > 0][[0, -1]]
        lines += [
            f"# field {field} is the sample {name}",
            f"{field} 1 0.0 1.0 1 {low:.4f} {high:.4f}",
        ]
    Path(folder, "fields.dat").write_text("\n".join(lines) + "\n")
    for i, j in zip(*np.triu_indices(len(spectra)), strict=True):
        np.savetxt(
            Path(folder, f"Cl-f{i + 1}z1f{j + 1}z1.dat"), np.c_[ELL, spectra[i, j]], "%d %.8e"
        )


def read_density(path: Path | str, footprint: Footprint) -> SkyMap:
    """1 + δ on the footprint, from a map of δ."""
    contrast = read_map(path, ordering="ring")
    grid = footprint.resampled(contrast.nside)
    values = 1 + from_map(contrast, footprint, contrast.nside, str(path))
    if values.min() < -1e-6:
        raise InputError(
            f"{path} goes below δ = −1. Simulate lognormal galaxies with a shift of 1."
        )
    return SkyMap(grid.nside, grid.pixels, values.clip(min=0))


def read_catalogue(
    path: Path | str, angular_coord: int, footprint: Footprint, field: int
) -> Sample:
    """One field's galaxies in the footprint.

    FLASK's FITS files say radians whatever they hold, so `angular_coord` is its own setting:
    0 for θ and φ in radians, 1 for them in degrees, and 2 for RA and Dec.
    """
    table = open_table(path)
    names = {name.lower() for name in table.colnames}
    columns = ("ra", "dec") if angular_coord == 2 else ("phi", "theta")
    if not names.issuperset(columns):
        raise InputError(
            f"{path} lacks the columns {' and '.join(columns)}. Check `angular_coord`."
        )
    lon, lat = (take_numbers(table, name) for name in columns)
    if angular_coord == 0:
        lon, lat = np.degrees(lon), np.degrees(lat)
    if angular_coord != 2:
        lat = 90 - lat
    wanted = (
        take_numbers(table, "galtype") == field if "galtype" in names else np.ones(len(lon), bool)
    )
    problem = f"{path} has no galaxies of field {field} over the footprint"
    if not (np.abs(lat) <= 90.001).all():
        raise InputError(f"{path} has angles out of range. Check `angular_coord`.")
    galaxies = Sample.from_angles(lon[wanted], lat[wanted])
    galaxies = galaxies[footprint.index(galaxies.points) >= 0]
    if not len(galaxies):
        raise InputError(f"{problem}. Check `angular_coord`, and that sample k is field k.")
    check_filled(galaxies, footprint, f"{path}, read with angular_coord {angular_coord}")
    return galaxies
