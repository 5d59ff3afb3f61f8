"""All that FLASK needs to make the mocks in our place."""

from wtheta.io import flask, mocks, products
from wtheta.simulate.lognormal import Parent
from wtheta.workflow.job import job

with job(snakemake):
    files, params = snakemake.input, snakemake.params
    spectra, densities = mocks.read_spectra(files.spectra)
    flask.write_inputs(
        snakemake.output[0],
        dict(zip(densities, map(products.read_redshifts, files.nz), strict=True)),
        {name: Parent.EXCESS * density for name, density in densities.items()},
        spectra,
        products.read_footprint(files.footprint).resampled(params.nside),
        count=params.mocks,
        seed=params.seed,
    )
