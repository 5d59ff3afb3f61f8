"""The galaxies, or the user's random points, that pass a cut."""

from wtheta.io import catalogues, products, tables
from wtheta.sky import coverage
from wtheta.workflow import inputs
from wtheta.workflow.job import job

with job(snakemake) as provenance:
    params, path = snakemake.params, snakemake.input.table
    cuts = params.reading["cuts"] + ([params.cut] if params.cut else [])
    options = params.reading | {"cuts": cuts, "columns": params.columns}
    table = tables.open_table(path, options.pop("hdu"))
    sample = catalogues.sample_from(table, **options)
    rows = {"all": len(table), "passed": len(sample)}
    sample = inputs.unvetoed(snakemake, sample)
    if not options.get("randoms"):
        footprint = products.read_footprint(snakemake.input.footprint)
        where = f"{path} that pass {cuts}" if cuts else path
        randoms = inputs.optional_sample(snakemake, "randoms")
        sample = coverage.on_footprint(sample, footprint, where, randoms=randoms)
    products.write_sample(
        snakemake.output[0], sample, provenance, rows=rows | {"kept": len(sample)}
    )
