"""One compilation from several spectroscopic surveys, matched to photometry (V20 Sect. 2.2)."""

from collections.abc import Collection, Mapping

import numpy as np
from astropy.constants import c
from astropy.table import Table, vstack
from scipy.spatial import KDTree

from wtheta.errors import InputError
from wtheta.redsequence.colours import as_floats
from wtheta.sky.pixels import chord, unit_vectors

SOLAR_SPEED = 369.82 / c.to_value("km/s")
SOLAR_APEX = unit_vectors(np.array(167.942), np.array(-6.944))
"""The Sun's motion through the CMB, from Planck's dipole."""

PERCENTILES = (16, 50, 84)


def match(
    ra: np.ndarray,
    dec: np.ndarray,
    other_ra: np.ndarray,
    other_dec: np.ndarray,
    *,
    radius: float = 1.0,
) -> tuple[np.ndarray, np.ndarray]:
    """The rows of two catalogues that are each other's nearest, within `radius` arcsec.

    Positions are in degrees. No row appears twice, and the first array is in increasing order.
    """
    rows, others, distance = _neighbours(ra, dec, other_ra, other_dec, radius)
    closest = np.argsort(distance, kind="stable")
    kept = np.sort(closest[np.unique(others[closest], return_index=True)[1]])
    return rows[kept], others[kept]


def _neighbours(
    ra: np.ndarray, dec: np.ndarray, other_ra: np.ndarray, other_dec: np.ndarray, radius: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows that have a neighbour in the other catalogue, the nearest one, and its chord."""
    xyz, other = unit_vectors(ra, dec), unit_vectors(other_ra, other_dec)
    if not (np.isfinite(xyz).all() and np.isfinite(other).all()):
        raise InputError("Some positions to be matched are not finite. Drop those rows.")
    distance, nearest = KDTree(other).query(xyz, distance_upper_bound=chord(np.array(radius / 60)))
    rows = np.flatnonzero(np.isfinite(distance))
    return rows, nearest[rows], distance[rows]


def to_cmb_frame(z: np.ndarray, ra: np.ndarray, dec: np.ndarray) -> np.ndarray:
    """1 + z_CMB = (1 + z_helio) / [γ (1 − β cos θ)], with θ the angle from the Sun's apex."""
    doppler = (1 - SOLAR_SPEED * unit_vectors(ra, dec) @ SOLAR_APEX) / np.sqrt(1 - SOLAR_SPEED**2)
    return (1 + z) / doppler - 1


def combine(
    surveys: Mapping[str, Table], *, heliocentric: Collection[str] = (), radius: float = 1.0
) -> Table:
    """`ra, dec, z_spec, survey, unique` from tables of `ra, dec, z_spec`, in order of priority.

    Redshifts are in the CMB frame: those of the surveys named in `heliocentric` are converted.
    Rows without a positive redshift are dropped. A row is `unique` unless an earlier one lies
    within `radius` arcsec.
    """
    if not surveys:
        raise InputError("No spectroscopic survey was given. The red sequence needs at least one.")
    if unknown := set(heliocentric) - set(surveys):
        raise InputError(f"{sorted(unknown)} are not among the surveys {list(surveys)}.")
    parts = []
    for name, table in surveys.items():
        ra, dec, z = (as_floats(table[column]) for column in ("ra", "dec", "z_spec"))
        valid = (z > 0) & np.isfinite(ra + dec + z)
        z = to_cmb_frame(z, ra, dec) if name in heliocentric else z
        part = Table({"ra": ra, "dec": dec, "z_spec": z, "survey": np.full(len(z), name)})
        parts.append(part[valid])
    spectra = vstack(parts)
    tree = KDTree(unit_vectors(spectra["ra"].data, spectra["dec"].data))
    repeats = tree.query_pairs(chord(np.array(radius / 60)), output_type="ndarray").max(axis=1)
    spectra["unique"] = ~np.isin(np.arange(len(spectra)), repeats)
    return spectra


def attach_photometry(spectra: Table, catalogue: Table, *, radius: float = 1.0) -> Table:
    """The spectra that have an object within `radius` arcsec, with that object's other columns.

    Both tables have `ra` and `dec`. Repeated spectra of one object all stay, for `summarise`.
    """
    positions = (as_floats(table[name]) for table in (spectra, catalogue) for name in ("ra", "dec"))
    ra, dec, other_ra, other_dec = positions
    rows, objects, _ = _neighbours(ra, dec, other_ra, other_dec, radius)
    matched = catalogue[objects]
    matched.update(spectra[rows])
    return matched


def summarise(matched: Table) -> Table:
    """V20 Table 1: each survey's counts, and percentiles of its unique redshifts and magnitudes."""
    rows = []
    for name in dict.fromkeys(matched["survey"]):
        survey = matched[matched["survey"] == name]
        unique = survey[survey["unique"]]
        row = {"survey": name, "objects": len(survey), "unique": len(unique)}
        for label, column in (("z", "z_spec"), ("m", "ref_mag")):
            values = as_floats(unique[column]) if len(unique) else [np.nan]
            row |= {f"{label}_{p}": np.percentile(values, p) for p in PERCENTILES}
        rows.append(row)
    return Table(rows)
