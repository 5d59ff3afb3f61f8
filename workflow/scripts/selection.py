"""Each sample's δ_OR map, and the weights that undo it."""

from wtheta.io import models, products
from wtheta.workflow import inputs
from wtheta.workflow.job import job

with job(snakemake) as provenance:
    footprint = products.read_footprint(snakemake.input.footprint)
    tracers = products.read_tracers(snakemake.input.tracers)
    model = models.read_model(snakemake.input.model, footprint, tracers)
    catalogue = products.read_sample(snakemake.input.catalogue)
    randoms = inputs.samples(snakemake, "randoms")
    for k, (name, sample) in enumerate(inputs.samples(snakemake).items()):
        selection = model.select(sample, parent=catalogue, randoms=randoms.get(name))
        products.write_selection(snakemake.output.selections[k], selection, provenance)
        products.write_weights(snakemake.output.weights[k], sample, selection, provenance)
