"""The synthetic survey that a rule's parameters describe."""

from typing import Any

from wtheta.io.conditions import read_tile_conditions
from wtheta.seeds import stream
from wtheta.simulate.survey import Survey
from wtheta.simulate.tiles import draw_tiles


def survey(snakemake: Any) -> Survey:
    """From the parameters `layout` and `seed`."""
    layout, seed = snakemake.params.layout, snakemake.params.seed
    if layout["tiles"]:
        return Survey.draw(read_tile_conditions(layout["tiles"]), seed)
    return Survey.draw(
        draw_tiles(layout["stripes"], layout["coverage"], stream(seed, "survey tiles")), seed
    )
