"""The catalogue, mask and maps of a synthetic survey like DES."""

from wtheta.workflow.job import job

from pathlib import Path

from wtheta.io import products, store
from wtheta.simulate.wide import WideSurvey
from wtheta.sky.maps import SkyMap
from wtheta.theory import Cosmology

with job(snakemake) as provenance:
    params, output, wanted = snakemake.params, snakemake.output, snakemake.params.synthetic
    survey = WideSurvey.draw(wanted["stripes"], wanted["coverage"], params.seed)
    table, selections = survey.catalogue(
        Cosmology(**params.cosmology),
        *(wanted[key] for key in ("bias", "selection", "rms", "haloes")),
        params.seed,
    )
    store.write_table(output.catalogue, table, provenance)
    products.write_map(output.mask, survey.footprint, products.FRACTION, provenance)
    products.write_selections(output.selection, selections, provenance)
    for path in map(Path, output.maps):
        skymap = SkyMap(survey.grid.nside, survey.grid.pixels, survey.maps[path.stem])
        products.write_map(path, skymap, "SIGNAL", provenance)
