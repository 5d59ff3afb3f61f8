"""Train the red-sequence model."""

from wtheta.workflow.job import job

from wtheta.io import store
from wtheta.io.spectra import read_pivot
from wtheta.redsequence import train
from wtheta.redsequence.bands import Bands

with job(snakemake) as provenance:
    params = snakemake.params
    bands = Bands(params.layout)
    spectra = bands.for_template(store.read_native(snakemake.input.spectra), params.bands)
    columns = spectra[~spectra["held_out"]]["mag", "mag_err", "ref_mag", "z_spec"].itercols()
    m_pivot = read_pivot(snakemake.input.pivot)
    model = train(*columns, z_range=tuple(params.z_range), alpha=params.alpha, m_pivot=m_pivot)
    arrays = {name: values.reshape(values.shape or 1) for name, values in model.to_arrays().items()}
    store.write_arrays(snakemake.output[0], arrays, provenance, bands=params.bands)
