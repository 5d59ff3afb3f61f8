"""Write a synthetic survey in the formats of the KiDS release."""

from wtheta.io import kids, products, store
from wtheta.seeds import stream
from wtheta.simulate.survey import Survey
from wtheta.simulate.tiles import draw_tiles
from wtheta.theory import Cosmology
from wtheta.workflow.job import job

with job(snakemake) as provenance:
    params, output = snakemake.params, snakemake.output
    if snakemake.input.tiles:
        tiles = kids.read_tile_conditions(snakemake.input.tiles)
    else:
        tiles = draw_tiles(params.stripes, params.coverage, stream(params.seed, "survey tiles"))
    survey = Survey.draw(tiles, params.seed)
    bright, selection = survey.bright(Cosmology(**params.cosmology), params.bias, params.density)

    store.write_table(output.bright, bright, provenance)
    store.write_table(output.lensing, survey.lensing_catalogue(), provenance, extname="OBJECTS")
    kids.write_tile_catalogues(output.tiles, survey.tile_catalogues(), provenance)
    products.write_map(output.mask, survey.footprint, products.FRACTION, provenance)
    products.write_map(output.gaia, survey.gaia_density(), "STARDENS", provenance)
    products.write_selection(output.selection, selection, provenance)
