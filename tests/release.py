"""A small release with KiDS's file names and formats, and a server for it on the loopback."""

import hashlib
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import yaml
from astropy.table import Table
from mask_painter import write_mask_image
from runs import ROOT

from wtheta.io import store
from wtheta.kids.synthetic.survey import SyntheticKids
from wtheta.kids.tile_lists import mask_of
from wtheta.seeds import stream
from wtheta.simulate.tiles import BOUNDS, draw_tiles, tile_centres
from wtheta.theory import MICE, Cosmology

COLUMNS = 306
BRIGHT, LENSING = "KiDS_DR4_brightsample.fits", "KiDS_DR4.1_ugriZYJHKs_SOM_gold_WL_cat.fits"

RED_BIAS = 1.8


def with_every_column(table, names=()):
    """Padded to the release's width, with its real column names if they are given."""
    del table["z_true"]
    table["ID"] = np.char.add(b"KiDSDR4 J", np.arange(len(table)).astype("S20"))
    for name in (*names, *(f"UNUSED_{k}" for k in range(COLUMNS))):
        if len(table.columns) < COLUMNS and name not in table.colnames:
            table[name] = np.zeros(len(table), np.float32)
    return table


def write_release(served, own, names=()):
    """Write what the archive has to `served`, and what users fetch themselves to `own`."""
    rng, provenance = stream(1, "release"), store.Provenance()
    tiles = draw_tiles([(-3, 3, -32, -28)], 1, rng)
    survey = SyntheticKids.draw(tiles, 1)
    objects, listed = survey.objects(MICE, RED_BIAS), []
    for k, (name, table) in enumerate(survey.tile_catalogues(objects)):
        listed.append(f"KiDS_DR4.{k % 2}_{name}_ugriZYJHKs_cat.fits")
        whole = with_every_column(table, names)
        store.write_stream(served / listed[-1], [whole], len(whole), provenance, **table.meta)
        centre, bounds = np.transpose(tile_centres(tiles))[k], tuple(tiles[BOUNDS][k])
        write_mask_image(
            served / mask_of(listed[-1]),
            survey.footprint,
            tuple(centre),
            bounds,
            rng,
            size=1500 if k else 21000,
        )
    survey.bright(Cosmology(), 1.2, 0.2)[0]["bright"].write(served / BRIGHT)
    survey.lensing_catalogue().write(served / LENSING)
    for name, table in survey.spectra(objects):
        table["NQ"] = 4
        table.write(own / f"{name}.fits")
    stars = {"ra": rng.uniform(-4, 4, 40_000) % 360, "dec": rng.uniform(-33, -27, 40_000)}
    Table(stars | {"phot_g_mean_mag": rng.uniform(12, 18, 40_000)}).write(own / "gaia.fits")
    (own / "tiles.txt").write_text("\n".join(listed))
    return survey


def config_for(address, served, own):
    """config/kids-dr4.yaml, pointed at another server."""
    config = yaml.safe_load((ROOT / "config/kids-dr4.yaml").read_text())
    config["tiles"] |= {"list": str(own / "tiles.txt"), "url": address, "batch": 7}
    for path, source in config["downloads"].items():
        if "url" in source:
            file = served / path.rpartition("/")[2]
            digest = hashlib.sha256(file.read_bytes()).hexdigest()
            source |= {
                "url": f"{address}/{file.name}",
                "size": file.stat().st_size,
                "sha256": digest,
            }
    return config


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def serving(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
