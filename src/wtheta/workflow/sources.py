"""From the config to the files that rules read, and how to read them."""

import glob
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from wtheta.io.catalogues import POSITION

TILES = "tiles"
"""In place of a path, this stands for the catalogues of `tiles` or their masks."""
LEAST_SHARE = 10
SMALLER = 5
"""A job takes so many times more synthetic tiles than real ones, since they have fewer rows."""
"""Of the synthetic tiles, so that no job is left without any when their number is overestimated."""


def each_catalogue(config: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """The sections that have a `survey`, `tracers` and `samples`."""
    return [config, *config["catalogues"].values()]


def count_maps(data: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The survey's map of counts and then each sample's, if it is not a catalogue."""
    whole = data["survey"]["counts"]
    return [whole, *(s["counts"] or whole for s in data["samples"].values())] if whole else []


def shared_options(survey: Mapping[str, Any]) -> dict[str, Any]:
    """Arguments for `Survey` that bear on its randoms and on every sample."""
    return {key: survey[key] for key in ("randoms", "cut", "patch", "ra", "dec", "unit")}


def window_versions(config: Mapping[str, Any], sample: str) -> dict[str, dict[str, Any]]:
    """Arguments for `read_sample`, for each version of a sample to set beside the reference."""
    survey, limit = config["survey"], config["reference"]["cut"]
    cuts = list(filter(None, [survey["cut"], config["samples"][sample]["cut"]]))
    versions = {"the survey's galaxies": cuts} | (
        {f"those with {limit}": [*cuts, limit]} if limit else {}
    )
    shared = {key: survey[key] for key in (*POSITION, "weight")}
    return {name: shared | {"cuts": own} for name, own in versions.items()}


def tracer_sources(config: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """The tracers, with the survey's catalogue as the table of those that name none."""
    survey = config["survey"]
    own = {"table": survey["catalogue"], **{key: survey[key] for key in POSITION}}
    return {
        name: tracer | own if tracer["column"] and not tracer["table"] else tracer
        for name, tracer in config["tracers"].items()
    }


def own_columns(config: Mapping[str, Any]) -> dict[str, str]:
    """Each galaxy's own value of any tracer, which is kept with it."""
    own = config["survey"]["catalogue"], "mean"
    sources = tracer_sources(config).items()
    return {name: s["column"] for name, s in sources if (s["table"], s["rows"]) == own}


def files(patterns: Iterable[str], generated: Sequence[str]) -> list[str]:
    """The files behind some paths or patterns. A `generated` folder stands for what it holds."""
    found = set()
    for pattern in patterns:
        folders = [folder for folder in generated if pattern.startswith(f"{folder}/")]
        found.update(folders or glob.glob(pattern) or [pattern])  # noqa: PTH207
    return sorted(found)


def tracer_files(sources: Mapping[str, Mapping[str, Any]], generated: Sequence[str]) -> list[str]:
    paths = (s["map"]["path"] if s["map"] else s["table"] for s in sources.values())
    return files((path for path in paths if path != TILES), generated)


def stamps(paths: Iterable[str | None], made: Iterable[str]) -> list[list[int]]:
    """The size and date of each of the user's files, but not of those that are `made` by rules.

    Snakemake sees only inputs that are newer than an output. As a parameter, this also shows one
    that an older file has replaced.
    """
    prefixes, found = tuple(made), []
    for path in (Path(path) for path in paths if path and not path.startswith(prefixes)):
        states = [p.stat() for p in (sorted(path.rglob("*")) or [path]) if p.is_file()]
        found += [[state.st_size, int(state.st_mtime)] for state in states]
    return found


def in_parts(paths: Sequence[str], size: int) -> dict[str, Sequence[str]]:
    """The files that each job reads, by the job's name."""
    return {f"{k // size + 1}": paths[k : k + size] for k in range(0, len(paths), size)}


def synthetic_parts(synthetic: Mapping[str, Any], size: int) -> int:
    """How many jobs share the synthetic tiles, whose names are not known until they are made."""
    area = sum((ra2 - ra1) % 360 * (dec2 - dec1) for ra1, ra2, dec1, dec2 in synthetic["stripes"])
    tiles = area * synthetic["coverage"]
    if synthetic["tiles"] and Path(synthetic["tiles"]).is_file():
        tiles = Path(synthetic["tiles"]).read_bytes().count(b"\n")
    return max(1, round(tiles / max(SMALLER * size, LEAST_SHARE)))


def share_of(paths: Sequence[str], part: int, parts: int) -> list[Path]:
    """One job's tiles: the files that it is given, or its share of the synthetic folder."""
    if not Path(paths[0]).is_dir():
        return [Path(path) for path in paths]
    tiles = sorted(Path(paths[0]).glob("*_cat.fits"))
    return tiles[len(tiles) * (part - 1) // parts : len(tiles) * part // parts]


def numbers(batch: str) -> range:
    """The mocks in a batch with a name like `1-10`."""
    first, last = map(int, batch.split("-"))
    return range(first, last + 1)
