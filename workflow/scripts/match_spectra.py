"""One table of unique spectra with their photometry, some held out from all fits."""

from wtheta.io import products, store
from wtheta.kids.spectra import matched_spectra
from wtheta.redsequence.spectra import summarise
from wtheta.seeds import stream
from wtheta.sky.pixels import FINEST, pixels_of, unit_vectors
from wtheta.workflow.job import job

with job(snakemake) as provenance:
    params = snakemake.params
    spectra = matched_spectra(params.surveys, map(store.read_native, snakemake.input.photometry))
    store.write_table(snakemake.output.table, summarise(spectra), provenance)
    spectra = spectra[spectra["unique"]]
    points = pixels_of(FINEST, unit_vectors(spectra["ra"].data, spectra["dec"].data))
    spectra["region"] = products.read_patches(snakemake.input.patches).nearest(points)
    spectra["held_out"] = stream(params.seed, "held out").random(len(spectra)) < params.held_out
    store.write_table(snakemake.output.spectra, spectra, provenance)
