"""Reading, mapping and redshifts on tiles of the release's size, beside only loading them whole."""

import resource
import tempfile
from pathlib import Path

import numpy as np
from astropy.table import Table
from common import NAME, RESULTS, row, timed

from wtheta.config.tiles import Tiles
from wtheta.io import products, store
from wtheta.io.photometry import Tile
from wtheta.kids.presets import LIMITS, RED_SAMPLES
from wtheta.redsequence import Model, chain
from wtheta.redsequence.bands import Bands
from wtheta.redsequence.luminosity import SDSS_R_PIVOT
from wtheta.redsequence.samples import find_candidates

TILES, ROWS, COLUMNS = 50, 100_000, 306
FAINT = 0.7
"""The share of rows that are made 3 magnitudes fainter, as synthetic tiles have none."""

rng = np.random.default_rng(0)
source = min(Path(f"resources/{NAME}/synthetic/tiles").glob("*_cat.fits"))
table = Table.read(source)
table = table[rng.integers(len(table), size=ROWS)]
table["MAG_AUTO"][rng.random(ROWS) < FAINT] += 3
table.update(
    {f"UNUSED_{k}": np.zeros(ROWS, np.float32) for k in range(COLUMNS - len(table.columns))}
)
footprint = products.read_footprint(RESULTS / "sky/footprint.fits")
layout = Tiles(catalogues="").model_dump()["photometry"]
model = Model.from_arrays(store.read_arrays(RESULTS / "lrg/model.fits")[0])


def one_job(path: str) -> Table:
    photometry = []
    for _ in range(TILES):
        tile = Tile(path, layout, "MASK & 28668 == 0", footprint)
        tile.sums(["MU_THRESHOLD", "Level", "BackGr", "EXTINCTION_r", *LIMITS], 1024)
        photometry.append(
            tile.photometry(chain.faintest(chain.definitions(RED_SAMPLES), SDSS_R_PIVOT))
        )
    store.write_table(f"{path}.bright.fits", chain.stacked(photometry), store.Provenance())
    return find_candidates(
        model,
        Bands(layout).for_template(store.read_native(f"{path}.bright.fits"), list("ugriZ")),
        l_min=0.5,
    )


with tempfile.TemporaryDirectory() as folder:
    path = f"{folder}/tile.fits"
    store.write_stream(path, [table], len(table), store.Provenance(), DMAG_R=0)
    _, seconds = timed(lambda: one_job(path))
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    _, plain = timed(lambda: Table.read(path).to_pandas())

rate = TILES * ROWS / seconds
row(
    f"{rate:,.0f} rows/s on one core",
    f"100 million on two: {1e8 / rate / 120:.1f} min",
    f"{memory:.1f} GB",
)
row(f"{seconds / TILES / plain:.1f} times as long as astropy takes to load a tile into pandas")
