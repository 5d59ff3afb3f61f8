"""Spectroscopic surveys, matched to their photometry."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from astropy.table import Table

from wtheta.errors import InputError
from wtheta.io.catalogues import POSITION, read_sample
from wtheta.io.photometry import Tile
from wtheta.io.tables import open_table, take_numbers
from wtheta.redsequence.chain import stacked
from wtheta.redsequence.luminosity import SDSS_R_PIVOT
from wtheta.redsequence.spectra import attach_photometry, combine

log = logging.getLogger(__name__)


def read_positions(source: Mapping[str, Any], name: str, column: str) -> Table:
    """`ra`, `dec` and one more column, from a section of the config."""
    how = {key: source[key] for key in POSITION}
    cuts = [source["cut"]] if source.get("cut") else []
    sample = read_sample(source["table"], **how, cuts=cuts, columns={name: column})
    return Table([*sample.angles, sample.columns[name]], names=("ra", "dec", name))


def read_pivot(path: str | None) -> tuple[np.ndarray, np.ndarray]:
    """A user's table of z and m_pivot, or else the built-in one."""
    if not path:
        return SDSS_R_PIVOT
    table = open_table(path)
    return take_numbers(table, "z"), take_numbers(table, "m_pivot")


def matched_spectra(
    surveys: Mapping[str, Mapping[str, Any]], photometry: Iterable[Table], layout: Mapping[str, Any]
) -> Table:
    """Every spectrum that has an object in the survey's `photometry`, or in its own field's."""
    tables = {name: read_positions(s, "z_spec", s["redshift"]) for name, s in surveys.items()}
    spectra = combine(tables, heliocentric=[n for n, s in surveys.items() if s["heliocentric"]])
    fields = {n: s["photometry"] for n, s in surveys.items() if s["photometry"]}
    in_tiles = spectra[~np.isin(spectra["survey"], list(fields))]
    # Near objects are gathered first, so that the match does not depend on the batches.
    near = stacked(_near(chunk, in_tiles) for chunk in photometry)
    parts = [attach_photometry(in_tiles, near)]
    for name, path in fields.items():
        parts.append(
            attach_photometry(
                spectra[spectra["survey"] == name], Tile(path, layout).photometry(np.inf)
            )
        )
    matched = stacked(parts)
    for name, table in tables.items():
        count = np.sum(matched["survey"] == name)
        log.info(
            "%s: %d of %d spectra have a redshift and an object within 1″.", name, count, len(table)
        )
        if not count:
            raise InputError(
                f"No spectrum of {surveys[name]['table']} matches an object. Check its "
                "positions, or leave it out."
            )
    return matched


def _near(photometry: Table, spectra: Table, columns: Sequence[str] = ("ra", "dec")) -> Table:
    """The objects that are the nearest to some spectrum, without the survey's extra columns."""
    rows = Table({name: photometry[name] for name in columns} | {"row": np.arange(len(photometry))})
    wanted = photometry.colnames[: photometry.colnames.index("star") + 1]
    return photometry[wanted][np.unique(attach_photometry(spectra, rows)["row"])]
