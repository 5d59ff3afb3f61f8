"""The mask, bright sample, PSF and stars of a synthetic KiDS."""

from wtheta.workflow.job import job

from wtheta.io import products, store
from wtheta.kids.synthetic.survey import SyntheticKids
from wtheta.theory import Cosmology

with job(snakemake) as provenance:
    params, output = snakemake.params, snakemake.output
    survey = SyntheticKids.laid_out(**params.layout, seed=params.seed)
    tables, selection = survey.bright(Cosmology(**params.cosmology), params.bias, params.density)
    for name, table in tables.items():
        store.write_table(output[name], table, provenance)
    store.write_table(output.lensing, survey.lensing_catalogue(), provenance, extname="OBJECTS")
    products.write_map(output.mask, survey.footprint, products.FRACTION, provenance)
    products.write_map(output.gaia, survey.gaia_density(), "STARDENS", provenance)
    products.write_selections(output.selection, {"known": selection}, provenance)
