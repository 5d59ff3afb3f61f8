"""The redshift bins of the red samples, with their n(z) and its prior."""

from wtheta.workflow.job import job

from astropy.table import Table

from wtheta.io import products, store
from wtheta.redsequence import chain
from wtheta.redsequence.distributions import RedshiftBin
from wtheta.sky.veto import unvetoed_sample

with job(snakemake) as provenance:
    files, output, params = snakemake.input, snakemake.output, snakemake.params
    members = dict(zip(params.samples, map(store.read_native, files.members), strict=True))
    spectra = dict(zip(params.samples, map(store.read_native, files.spectra), strict=True))
    rows, biases, veto = [], [], products.read_footprint(files.veto) if files.veto else None
    for k, z_bin in enumerate(RedshiftBin(*b) for b in params.bins):
        result = chain.describe_bin(z_bin, members[z_bin.sample], spectra[z_bin.sample])
        products.write_sample(output.samples[k], unvetoed_sample(result.sample, veto), provenance)
        products.write_redshifts(output.nz[k], result.nz, provenance, "red sequence")
        rows.append(result.row)
        biases.append(result.biases)
    store.write_table(output.bins, Table(rows), provenance)
    store.write_table(output.biases, chain.stacked(biases), provenance)
