"""The nine-band catalogues and the spectra of a synthetic KiDS."""

from wtheta.workflow.job import job

from wtheta.kids.synthetic import files
from wtheta.kids.synthetic.survey import SyntheticKids
from wtheta.theory import Cosmology

with job(snakemake) as provenance:
    params = snakemake.params
    survey = SyntheticKids.laid_out(**params.layout, seed=params.seed)
    objects = survey.objects(Cosmology(**params.cosmology), params.bias, threads=snakemake.threads)
    files.write_tiles(snakemake.output.tiles, survey.tile_catalogues(objects), provenance)
    files.write_catalogues(snakemake.output.spectra, survey.spectra(objects), provenance)
