"""Every candidate's red-sequence redshift, and those of the spectra, which judge them."""

from wtheta.workflow.job import job

from wtheta.io import store
from wtheta.redsequence import Model, chain
from wtheta.redsequence.bands import Bands
from wtheta.redsequence.samples import find_candidates

with job(snakemake) as provenance:
    files, params = snakemake.input, snakemake.params
    model, bands = Model.from_arrays(store.read_arrays(files.model)[0]), Bands(params.layout)
    spectra = bands.for_template(store.read_native(files.spectra), params.bands)
    judges = find_candidates(model, spectra, l_min=params.l_min)
    store.write_table(snakemake.output.spectra, judges, provenance)
    candidates = chain.stacked(map(store.read_native, files.candidates))
    store.write_table(snakemake.output.candidates, candidates, provenance, left_out=params.left_out)
