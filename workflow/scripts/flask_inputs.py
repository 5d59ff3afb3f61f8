"""All that FLASK needs to make the mocks in our place."""

from wtheta.workflow.job import job

from wtheta.io import flask, products
from wtheta.simulate.lognormal import Parent
from wtheta.workflow.inputs import Inputs

with job(snakemake):
    mocks = Inputs(snakemake).mocks
    flask.write_inputs(
        snakemake.output[0],
        dict(zip(mocks.densities, map(products.read_redshifts, snakemake.input.nz), strict=True)),
        {name: Parent.EXCESS * density for name, density in mocks.densities.items()},
        mocks.spectra,
        mocks.footprint.resampled(mocks.nside),
        count=snakemake.params.number,
        seed=mocks.seed,
    )
