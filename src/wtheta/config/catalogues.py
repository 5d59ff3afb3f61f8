"""Settings of one catalogue: its galaxies, its sky, and its samples."""

from typing import Any

from wtheta.config.analysis import Analysis, preset
from wtheta.config.base import Name, Nside, Section, merged
from wtheta.config.inputs import SampleCut, Survey, Tracer
from wtheta.config.setups import MethodSettings

FOLDERS = "bright lrg sky models tiles sealed validation reference fits figures logs downloads"
"""Under results/NAME, where each further catalogue has a folder too."""


class _Own(Section):
    survey: Survey
    tracers: dict[Name, Tracer] = {}
    tracer_nside: Nside = 1024
    samples: dict[Name, SampleCut] = {}
    setups: dict[Name, MethodSettings] = {}


class Catalogue(Analysis, _Own):
    """Its settings mean what those of the same names do at the top."""


def filled_in(name: str, own: Any, top: dict[str, Any]) -> Any:
    """A catalogue's settings, with those that it takes from the `top`."""
    if not isinstance(own, dict):
        return own
    if str(name).lower() in FOLDERS.split():
        raise ValueError(f"`{name}` is a folder of the results. Give the catalogue another name.")
    if "measure" in own:
        raise ValueError(f"all catalogues share the top-level `measure`. Take it out of `{name}`.")
    shared = {"measure": top.get("measure"), "samples": own.get("samples") or {str(name): {}}}
    return (
        preset({}, top, own) | shared | {"setups": merged(top["setups"], own.get("setups") or {})}
    )
