"""Remove stars from the candidates, and cut samples of constant comoving density."""

from wtheta.workflow.job import job

from wtheta.io import products, store
from wtheta.redsequence import Model, chain
from wtheta.redsequence.bands import Bands
from wtheta.redsequence.samples import find_candidates
from wtheta.seeds import stream
from wtheta.sky.pixels import FINEST, pixels_of, unit_vectors
from wtheta.workflow.inputs import Inputs

with job(snakemake) as provenance:
    files, output, params = snakemake.input, snakemake.output, snakemake.params
    bands = Bands(params.layout)
    model, rng = Model.from_arrays(store.read_arrays(files.model)[0]), stream(params.seed, "stars")
    area, wanted = products.read_footprint(files.footprint).area, chain.definitions(params.samples)
    spectra = bands.for_template(store.read_native(files.spectra), params.bands)
    spectra = find_candidates(model, spectra, l_min=min(d.l_min for d in wanted))
    candidates, stars = (
        chain.stacked(map(store.read_native, f)) for f in (files.candidates, files.stars)
    )
    stars = stars[rng.permutation(len(stars))[: chain.MAX_STARS]]
    line, samples = chain.select_samples(
        model,
        candidates,
        spectra,
        stars["colours"].data if bands.star_bands else None,
        wanted,
        rng,
        area=area,
        star_colours=bands.star_colours,
    )

    regions = Inputs(snakemake).patches
    for k, sample in enumerate(samples.values()):
        store.write_table(output.members[k], sample.members, provenance)
        points = pixels_of(FINEST, unit_vectors(*sample.spectra["ra", "dec"].itercols()))
        sample.spectra["region"] = regions.nearest(points)
        store.write_table(output.spectra[k], sample.spectra, provenance)
    store.write_table(output.stars, stars, provenance, line=[line.intercept, line.slope])
    slices = chain.stacked(chain.slices_table(name, s, area) for name, s in samples.items())
    store.write_table(output.slices, slices, provenance)
