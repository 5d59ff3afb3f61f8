"""The one pass over the tiles: sums for tracers, and bright photometry."""

from wtheta.workflow.job import job

from wtheta.io import products, store
from wtheta.io.photometry import Tile
from wtheta.io.spectra import read_pivot
from wtheta.progress import progress
from wtheta.redsequence import chain
from wtheta.workflow.sources import share_of

with job(snakemake) as provenance:
    params, red = snakemake.params, snakemake.params.red
    footprint = products.read_footprint(path) if (path := snakemake.input.footprint) else None
    paths = share_of(snakemake.input.tiles, int(snakemake.wildcards.part), params.parts)
    faintest = red and chain.faintest(
        chain.definitions(red["samples"]), read_pivot(snakemake.input.pivot)
    )
    sums, photometry = [], []
    for path in progress(paths, "tiles"):
        tile = Tile(path, params.layout, params.cut, footprint)
        sums.append(tile.sums(params.columns, params.nside))
        if red:
            photometry.append(tile.photometry(faintest, red["keep"]))
    store.write_table(snakemake.output.sums, chain.stacked(sums), provenance)
    if red:
        store.write_table(snakemake.output.photometry, chain.stacked(photometry), provenance)
