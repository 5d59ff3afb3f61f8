"""The report's section on the red samples' photometric weights."""

from wtheta.io import models, products, store
from wtheta.io.report import write_section
from wtheta.report.weights import weights_section
from wtheta.workflow import inputs
from wtheta.workflow.job import job

with job(snakemake):
    files, (footprint, tracers) = snakemake.input, inputs.sky(snakemake)
    paths = zip(snakemake.params.setups, files.selections, strict=True)
    section = weights_section(
        models.read_model(files.model, footprint, tracers),
        {setup: products.read_selections(path) for setup, path in paths},
        store.read_table(files.terms),
        inputs.samples(snakemake),
        footprint,
        products.read_patches(files.patches),
    )
    write_section(snakemake.output[0], section)
