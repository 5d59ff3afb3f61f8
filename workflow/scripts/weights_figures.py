"""The report's section on the red samples' photometric weights."""

from wtheta.io import models, products
from wtheta.io.report import write_section
from wtheta.report.weights import weights_section
from wtheta.workflow import inputs
from wtheta.workflow.job import job

with job(snakemake):
    footprint, tracers = inputs.sky(snakemake)
    model = models.read_model(snakemake.input.model, footprint, tracers)
    patches = products.read_patches(snakemake.input.patches)
    write_section(
        snakemake.output[0], weights_section(model, inputs.samples(snakemake), footprint, patches)
    )
