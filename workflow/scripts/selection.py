"""Each sample's δ_OR map, and the weights that undo it."""

from wtheta.io import models, products
from wtheta.workflow import inputs
from wtheta.workflow.job import job

with job(snakemake) as provenance:
    model = models.read_model(snakemake.input.model, *inputs.sky(snakemake))
    parent = inputs.optional_sample(snakemake, "parent")
    samples, randoms = inputs.samples(snakemake), inputs.samples(snakemake, "randoms")
    selections = {
        n: model.select(s, parent=parent, randoms=randoms.get(n)) for n, s in samples.items()
    }
    products.write_selections(snakemake.output.selection, selections, provenance)
    products.write_weights(snakemake.output.weights, samples, selections, provenance)
