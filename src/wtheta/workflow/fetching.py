"""Which inputs can be downloaded, and which the user must supply.

A download is kept at the path that the config gives, and rules read it through a link under
results/. Snakemake deletes outputs before a rerun, so only the link is ever one.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from wtheta.kids.tile_lists import mask_of, read_tile_list
from wtheta.workflow import sources


def tile_downloads(tiles: Mapping[str, Any] | None, masks: bool) -> dict[str, dict[str, Any]]:
    """The source of each file that `tiles.list` names, by its path."""
    if not (tiles and tiles["list"]):
        return {}
    urls = read_tile_list(tiles["list"], tiles["url"])
    if masks:
        urls |= {mask_of(name): url and mask_of(url) for name, url in urls.items()}
    blank = {"sha256": None, "size": None, "manual": None}
    return {str(Path(tiles["folder"], name)): blank | {"url": url} for name, url in urls.items()}


def link_names(downloads: Mapping[str, Mapping[str, Any]], folder: str) -> dict[str, str]:
    """The link through which each file with an address is read."""
    return {path: f"{folder}/{Path(path).name}" for path, s in downloads.items() if s["url"]}


def relinked(settings: Any, links: Mapping[str, str]) -> Any:
    """Settings in which each path of a download has become its link."""
    if isinstance(settings, dict):
        return {key: relinked(value, links) for key, value in settings.items()}
    return links.get(settings, settings) if isinstance(settings, str) else settings


def input_paths(config: Mapping[str, Any]) -> list[str]:
    """The paths and patterns that the config names as inputs, other than the tiles."""
    lrg, paths = config["lrg"] or {}, []
    for data in sources.each_catalogue(config):
        survey = data["survey"]
        paths += [survey["catalogue"], (survey["randoms"] or {}).get("table")]
        paths += [m["path"] for m in (survey["mask"], *sources.count_maps(data)) if m]
        paths += [s["map"]["path"] if s["map"] else s["table"] for s in data["tracers"].values()]
        paths += [sample["nz"]["table"] for sample in data["samples"].values() if sample["nz"]]
    centres = (analysis["measure"]["patches"] for analysis in (config, lrg) if analysis)
    paths += [path for path in centres if isinstance(path, str)]
    paths += [s[key] for s in lrg.get("spectra", {}).values() for key in ("table", "photometry")]
    paths += [lrg.get("pivot"), (lrg.get("morphology") or {}).get("table")]
    paths += [(config["reference"] or {}).get(key) for key in ("catalogue", "randoms")]
    paths += [(config["synthetic"] or {}).get("tiles")]
    return [path for path in dict.fromkeys(paths) if path and path != sources.TILES]


def absent(patterns: Iterable[str], made: Iterable[str]) -> list[str]:
    """The files that neither exist nor are under one of the paths that rules make."""
    prefixes = tuple(made)
    wanted = (pattern for pattern in patterns if not pattern.startswith(prefixes))
    return [path for path in sources.files(wanted, ()) if not Path(path).exists()]


def shopping_list(paths: Iterable[str], downloads: Mapping[str, Mapping[str, Any]]) -> str:
    """One message for everything that the user must fetch."""
    lines = []
    for path in sorted(paths):
        advice = downloads.get(path, {}).get("manual") or "There is no such file. Check the path."
        lines.append(f"  {path}\n      {' '.join(advice.split())}")
    if len(lines) > 30:
        lines[30:] = [f"  and {len(lines) - 30} more."]
    return "\n".join(["these inputs are missing, and cannot be downloaded:", *lines])
