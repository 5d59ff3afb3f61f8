"""Each sample's δ_OR map, the weights that undo it, and the terms that it was made of."""

from wtheta.io import catalogues, models, products, store
from wtheta.selection.choices import select_all
from wtheta.workflow import inputs
from wtheta.workflow.job import job

with job(snakemake) as provenance:
    files, output = snakemake.input, snakemake.output
    model, samples = (
        models.read_model(files.model, *inputs.sky(snakemake)),
        inputs.samples(snakemake),
    )
    selections, terms = select_all(
        model,
        samples,
        parent=inputs.optional_sample(snakemake, "parent"),
        randoms=inputs.samples(snakemake, "randoms"),
    )
    columns = {
        path: catalogues.read_identifiers(path, *snakemake.params.id) for path in set(files.tables)
    }
    identifiers = {name: columns[path] for name, path in zip(samples, files.tables, strict=True)}
    products.write_selections(output.selection, selections, provenance)
    products.write_weights(output.weights, samples, selections, provenance, identifiers)
    store.write_table(output.terms, terms, provenance)
