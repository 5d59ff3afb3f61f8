"""Blind each sample's covariance, and sample its bias."""

from wtheta.inference.blinding import Blinding
from wtheta.inference.fit import fit_bias
from wtheta.io.blinding import load_key
from wtheta.io.fitted import write_fit
from wtheta.workflow import fits
from wtheta.workflow.job import job

with job(snakemake) as provenance:
    params, measurements = snakemake.params, fits.measurements(snakemake)
    blinding = Blinding(load_key(params.key), scheme=params.scheme)
    for model, path in zip(fits.models(snakemake), snakemake.output, strict=True):
        fit = fit_bias(model, measurements[model.setup.name], blinding=blinding, seed=params.seed)
        write_fit(path, fit, provenance)
