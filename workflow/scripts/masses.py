"""Absolute magnitudes and stellar masses, row for row with each sample's members."""

from wtheta.io import store
from wtheta.kids.bands import FILTERS
from wtheta.kids.presets import BANDS
from wtheta.redsequence.masses import rest_frame
from wtheta.workflow.job import job

with job(snakemake) as provenance:
    for source, path in zip(snakemake.input.members, snakemake.output, strict=True):
        members = store.read_native(source)
        table = rest_frame(
            *members["gaap", "gaap_err", "ref_mag", "z_red"].itercols(),
            filters=FILTERS,
            ref_band=BANDS.index("r"),
        )
        store.write_table(path, table, provenance)
