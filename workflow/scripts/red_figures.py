"""The report's section on the red-sequence samples."""

from wtheta.workflow.job import job

import json

from wtheta.io import products, store
from wtheta.io.spectra import read_positions
from wtheta.redsequence.bands import Bands
from wtheta.redsequence.distributions import RedshiftBin
from wtheta.report.page import write_section
from wtheta.report.red_sequence import RedResults, red_sequence_section

with job(snakemake):
    files, params, shapes = snakemake.input, snakemake.params, snakemake.params.morphology
    by_sample = (
        dict(zip(params.samples, map(store.read_native, f), strict=False))
        for f in (files.members, files.spectra, files.masses)
    )
    stars = store.read_table(files.stars)
    results = RedResults(
        *by_sample,
        *map(store.read_table, files.tables),
        bins=[RedshiftBin(*b) for b in params.bins.values()],
        nz=[products.read_redshifts(path) for path in files.nz],
        stars=stars["colours"].data,
        line=json.loads(stars.meta["LINE"]),
        survey=Bands(params.layout),
        bands=params.bands,
        fields=params.fields,
        morphology=read_positions(shapes, "sersic", shapes["column"]) if shapes else None,
        kids=params.kids,
    )
    write_section(snakemake.output[0], red_sequence_section(results))
