"""Red-sequence redshifts for a batch of tiles, and the colours of its stars."""

from wtheta.workflow.job import job

from astropy.table import Table

from wtheta.io import store
from wtheta.redsequence import Model
from wtheta.redsequence.bands import Bands
from wtheta.redsequence.samples import find_candidates

with job(snakemake) as provenance:
    params = snakemake.params
    bands = Bands(params.layout)
    model = Model.from_arrays(store.read_arrays(snakemake.input.model)[0])
    photometry = store.read_native(snakemake.input.photometry)
    found = find_candidates(model, bands.for_template(photometry, params.bands), l_min=params.l_min)
    store.write_table(snakemake.output.candidates, found, provenance)
    stars = Table({"colours": bands.star_colours(photometry[photometry["star"]])})
    store.write_table(snakemake.output.stars, stars, provenance)
