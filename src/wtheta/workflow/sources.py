"""From the config to the files that rules read, and how to read them."""

import glob
from collections.abc import Mapping
from typing import Any

POSITION = ("ra", "dec", "unit")


def reading_options(survey: Mapping[str, Any]) -> dict[str, Any]:
    """Arguments for `read_sample`."""
    cuts = [survey["cut"]] if survey["cut"] else []
    return {key: survey[key] for key in (*POSITION, "weight")} | {"cuts": cuts}


def tracer_sources(config: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """The tracers, with the survey's catalogue as the table of those that name none."""
    survey = config["survey"]
    own = {"table": survey["catalogue"], **{key: survey[key] for key in POSITION}}
    return {
        name: tracer | own if tracer["column"] and not tracer["table"] else tracer
        for name, tracer in config["tracers"].items()
    }


def tracer_files(sources: Mapping[str, Mapping[str, Any]], generated: str) -> list[str]:
    """Every file behind the tracers. The folder `generated` stands for the files in it."""
    files = set()
    for source in sources.values():
        path = source["map"]["path"] if source["map"] else source["table"]
        if path.startswith(generated):
            files.add(generated)
        else:
            files.update(glob.glob(path) or [path])  # noqa: PTH207
    return sorted(files)
