"""The one pass over the nine-band catalogues: sums for tracers, and bright photometry."""

from pathlib import Path

from tqdm import tqdm

from wtheta.io import products, store
from wtheta.io.spectra import read_pivot
from wtheta.io.tiles import Tile
from wtheta.redsequence import chain
from wtheta.workflow.job import job

with job(snakemake) as provenance:
    params, red = snakemake.params, snakemake.params.red
    footprint = products.read_footprint(snakemake.input.footprint)
    given = map(Path, snakemake.input.tiles)
    paths = [
        p for path in given for p in (sorted(path.glob("*_cat.fits")) if path.is_dir() else [path])
    ]
    faintest = red and chain.faintest(
        chain.definitions(red["samples"]), read_pivot(snakemake.input.pivot)
    )
    sums, photometry = [], []
    for path in tqdm(paths, mininterval=10):
        tile = Tile(path, params.cut, footprint)
        sums.append(tile.sums(params.columns, params.nside))
        if red:
            photometry.append(tile.photometry(faintest, red["keep"]))
    store.write_table(snakemake.output.sums, chain.stacked(sums), provenance)
    if red:
        store.write_table(snakemake.output.photometry, chain.stacked(photometry), provenance)
