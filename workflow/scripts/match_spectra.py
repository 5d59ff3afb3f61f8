"""One table of unique spectra with their photometry, some held out from all fits."""

from wtheta.workflow.job import job

from wtheta.io import store
from wtheta.io.spectra import matched_spectra
from wtheta.redsequence.spectra import summarise
from wtheta.seeds import stream

with job(snakemake) as provenance:
    params = snakemake.params
    spectra = matched_spectra(
        params.surveys, map(store.read_native, snakemake.input.photometry), params.layout
    )
    store.write_table(snakemake.output.table, summarise(spectra), provenance)
    spectra = spectra[spectra["unique"]]
    spectra["held_out"] = stream(params.seed, "held out").random(len(spectra)) < params.held_out
    store.write_table(snakemake.output.spectra, spectra, provenance)
