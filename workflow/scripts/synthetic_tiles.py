"""The nine-band catalogues and the spectra of a synthetic KiDS."""

from wtheta.io import tiles
from wtheta.theory import Cosmology
from wtheta.workflow import synthetic
from wtheta.workflow.job import job

with job(snakemake) as provenance:
    params = snakemake.params
    survey = synthetic.survey(snakemake)
    objects = survey.objects(Cosmology(**params.cosmology), params.bias, threads=snakemake.threads)
    tiles.write_tiles(snakemake.output.tiles, survey.tile_catalogues(objects), provenance)
    tiles.write_catalogues(snakemake.output.spectra, survey.spectra(objects), provenance)
