"""Mistakes in the names of columns, found from the tops of the user's files before any job."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from wtheta.workflow import sources


class Use(NamedTuple):
    """What the config asks of one table."""

    pattern: str
    hdu: str | None
    expressions: Iterable[str | None]
    position: Mapping[str, Any] | None = None
    """The settings `ra` and `dec`, if it needs positions."""


def check_columns(config: Mapping[str, Any], tiles: Sequence[str], made: Iterable[str]) -> None:
    """The first of several files stands for all. Those `made` by rules, or absent, are skipped."""
    prefixes = tuple(made)
    for use in _uses(config):
        paths = tiles if use.pattern == sources.TILES else sources.files([use.pattern], ())
        if own := [path for path in paths if not path.startswith(prefixes) and Path(path).exists()]:
            _check(use, own[0])


def _check(use: Use, path: str) -> None:
    # These are slow to import, and a synthetic survey never needs them here.
    from wtheta.io.rows import has_columns
    from wtheta.io.tables import DEC_NAMES, RA_NAMES, find_column, open_table
    from wtheta.sky.cuts import match_name
    from wtheta.sky.expressions import columns_in

    table, names = open_table(path, use.hdu, top=True), list(filter(None, use.expressions))
    if use.position:
        names.append(use.position["ra"] or find_column(table, RA_NAMES, "right ascension", "ra"))
        names.append(use.position["dec"] or find_column(table, DEC_NAMES, "declination", "dec"))
    for expression in (name for name in names if not has_columns(table, [name])):
        for name in columns_in(expression):
            match_name(table.colnames, name, path)


def _catalogue_uses(config: Mapping[str, Any]) -> Iterator[Use]:
    survey = config["survey"]
    cuts = [sample["cut"] for sample in config["samples"].values()]
    named = [survey[key] for key in ("cut", "weight", "redshift", "split", "id", "patch")]
    named += [error for error in [survey["redshift_error"]] if isinstance(error, str)]
    if survey["catalogue"]:
        yield Use(survey["catalogue"], survey["hdu"], named + cuts, survey)
    if own := survey["randoms"]:
        yield Use(own["table"], own["hdu"], [own[key] for key in ("cut", "weight", "ra", "dec")])
    tracers = sources.tracer_sources(config).values()
    for tracer in tracers:
        if tracer["column"]:
            yield Use(tracer["table"], tracer["hdu"], [tracer["column"]], tracer)
    for skymap in (
        survey["mask"],
        *sources.count_maps(config),
        *(tracer["map"] for tracer in tracers),
    ):
        if skymap and (name := skymap["column"]) and not name.isdigit():
            yield Use(skymap["path"], skymap["hdu"], [name])
    for nz in (sample["nz"] for sample in config["samples"].values()):
        if nz and nz["column"] and nz["hdu"]:
            yield Use(nz["table"], nz["hdu"], [nz["column"]])


def _uses(config: Mapping[str, Any]) -> Iterator[Use]:
    survey, lrg, reference = config["survey"], config["lrg"], config["reference"]
    for data in sources.each_catalogue(config):
        yield from _catalogue_uses(data)
    if reference:
        cuts = [sample["cut"] for sample in config["samples"].values()]
        yield Use(reference["catalogue"], reference["hdu"], cuts, reference)
        yield Use(survey["catalogue"], survey["hdu"], [reference["cut"]])
    if tiles := config["tiles"]:
        layout = tiles["photometry"]
        named = [layout[key] for key in ("total", "galaxy", "star")]
        named += [b[key] for b in layout["bands"].values() for key in ("mag", "error", "failed")]
        yield Use(sources.TILES, layout["hdu"], [tiles["cut"], *(named if lrg else ())])
    for spectra in lrg["spectra"].values() if lrg else ():
        yield Use(spectra["table"], spectra["hdu"], [spectra["redshift"], spectra["cut"]], spectra)
