"""Opening the inputs that many rules have, by the names that the rules give them."""

from typing import Any

from wtheta.clustering.bins import Bins
from wtheta.io import products
from wtheta.sky.maps import Footprint
from wtheta.sky.patches import Patches
from wtheta.sky.sample import Sample
from wtheta.sky.tracers import Tracers
from wtheta.sky.veto import unvetoed_sample


def sky(snakemake: Any) -> tuple[Footprint, Tracers]:
    """The inputs `footprint` and `tracers`."""
    files = snakemake.input
    return products.read_footprint(files.footprint), products.read_tracers(files.tracers)


def geometry(snakemake: Any) -> tuple[Footprint, Patches, Bins]:
    """The inputs `footprint` and `patches`, and the parameter `bins`."""
    footprint = products.read_footprint(snakemake.input.footprint)
    return footprint, products.read_patches(snakemake.input.patches), Bins(*snakemake.params.bins)


def samples(snakemake: Any, key: str = "samples") -> dict[str, Sample]:
    """An input that has a file for each name in the parameter `samples`, or none."""
    paths = snakemake.input.get(key) or []
    return dict(zip(snakemake.params.samples, map(products.read_sample, paths), strict=False))


def unvetoed(snakemake: Any, sample: Sample) -> Sample:
    """The part of a sample outside the input `veto`, if there is one."""
    path = snakemake.input.veto
    return unvetoed_sample(sample, products.read_footprint(path)) if path else sample


def optional_sample(snakemake: Any, key: str) -> Sample | None:
    path = snakemake.input.get(key)
    return products.read_sample(path) if path else None
