"""w(θ) of a complete reference sample, and of the survey inside its window."""

from wtheta.workflow.job import job

import wtheta as wt
from wtheta.clustering.bins import Bins
from wtheta.io import catalogues, products, store
from wtheta.io.measurements import measurement_table, write_measurements
from wtheta.validation.reference import measure_in_window

with job(snakemake) as provenance:
    files, params, own = snakemake.input, snakemake.params, snakemake.params.reference
    survey = wt.Survey(randoms=files.randoms, ra=own["ra"], dec=own["dec"], unit=own["unit"])
    galaxies = {
        name: survey.sample(files.catalogue, hdu=own["hdu"], cut=cut)
        for name, cut in params.samples.items()
    }
    options = {"patches": own["patches"], "threads": snakemake.threads}
    measured = wt.correlate(galaxies, Bins(*params.bins), cross=params.pairs, **options)
    cuts = {n: catalogues.read_sample(files.survey, **how) for n, how in params.versions.items()}
    footprint, randoms = products.read_footprint(files.footprint), galaxies[params.main].randoms
    window = measure_in_window(cuts, footprint, randoms, Bins(*params.bins), **options)
    for k, version in enumerate((measured, window)):
        store.write_table(snakemake.output.tables[k], measurement_table(version), provenance)
        write_measurements(snakemake.output.arrays[k], version, provenance)
