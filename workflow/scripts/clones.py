"""The master catalogue of clones."""

from wtheta.io import catalogues, models, products
from wtheta.io.clones import write_clones
from wtheta.seeds import stream
from wtheta.workflow import inputs
from wtheta.workflow.job import job

with job(snakemake) as provenance:
    params = snakemake.params
    model = models.read_model(snakemake.input.model, *inputs.sky(snakemake))
    galaxies = products.read_sample(snakemake.input.catalogue)
    rows = galaxies.columns["input_row"]
    properties = catalogues.read_properties(
        snakemake.input.table, rows, params.positions, params.hdu
    )
    rng = stream(params.seed, "clones", snakemake.wildcards.setup)
    selections = products.read_selections(snakemake.input.selection)
    samples = [(sample, selections[name]) for name, sample in inputs.samples(snakemake).items()]
    randoms = inputs.optional_sample(snakemake, "randoms")
    chunks = model.clones(galaxies, params.factor, rng, randoms=randoms, samples=samples)
    columns = properties | {"input_row": rows}
    write_clones(snakemake.output[0], chunks, columns, params.factor * len(galaxies), provenance)
