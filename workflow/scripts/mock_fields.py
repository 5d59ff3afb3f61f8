"""A batch of lognormal density fields, correlated between samples."""

from wtheta.io import mocks, products
from wtheta.seeds import stream
from wtheta.simulate.lognormal import Fields
from wtheta.simulate.variants import VARIANTS
from wtheta.workflow.job import job
from wtheta.workflow.sources import numbers

with job(snakemake) as provenance:
    params, wildcards = snakemake.params, snakemake.wildcards
    fields = Fields(products.read_footprint(snakemake.input.footprint).resampled(params.nside))
    spectra = (
        mocks.read_spectra(snakemake.input.spectra, params.samples)[0] * VARIANTS[wildcards.variant]
    )
    for mock in numbers(wildcards.batch):
        rng = stream(params.seed, "mock fields", wildcards.analysis, wildcards.variant, mock)
        maps = dict(zip(params.samples, fields.lognormal(spectra, rng), strict=True))
        mocks.write_fields(snakemake.output[0], mock, maps, provenance)
