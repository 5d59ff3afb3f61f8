"""w(θ) of a complete reference sample, and of the survey inside its window."""

from wtheta.clustering.bins import Bins
from wtheta.io import catalogues, products
from wtheta.validation.reference import measure_in_window, measure_reference
from wtheta.workflow.job import job

with job(snakemake) as provenance:
    files, params, own = snakemake.input, snakemake.params, snakemake.params.reference
    how, bins = {key: own[key] for key in ("hdu", "ra", "dec", "unit")}, Bins(*params.bins)
    cuts = {name: [cut] if cut else [] for name, cut in params.samples.items()}
    galaxies = {
        name: catalogues.read_sample(files.catalogue, **how, cuts=c) for name, c in cuts.items()
    }
    randoms = {
        name: catalogues.read_sample(files.randoms, **how | {"hdu": None}, cuts=c, randoms=True)
        for name, c in cuts.items()
    }
    # Samples whose cuts leave the same randoms share them, and so their pair counts.
    first = {r.points.tobytes(): r for r in reversed(randoms.values())}
    randoms = {name: first[r.points.tobytes()] for name, r in randoms.items()}
    measured = measure_reference(
        galaxies, randoms, params.pairs, bins, own["patches"], threads=snakemake.threads
    )
    products.write_measurements(
        snakemake.output.table, snakemake.output.arrays, measured, provenance
    )

    base = params.reading["cuts"] + cuts[params.main]
    versions = {"the survey's galaxies": base} | (
        {f"those with {own['cut']}": [*base, own["cut"]]} if own["cut"] else {}
    )
    survey = {
        n: catalogues.read_sample(files.survey, **params.reading | {"cuts": c})
        for n, c in versions.items()
    }
    footprint = products.read_footprint(files.footprint)
    window = measure_in_window(
        survey, footprint, randoms[params.main], bins, own["patches"], threads=snakemake.threads
    )
    products.write_measurements(
        snakemake.output.window_table, snakemake.output.window, window, provenance
    )
