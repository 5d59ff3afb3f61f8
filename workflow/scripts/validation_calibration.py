"""Calibrate a recovery on a mock of its own, just as a survey is calibrated."""

from wtheta.calibration.mocks import Calibrator
from wtheta.clustering.survey import measure_survey
from wtheta.io import mocks, models, products
from wtheta.seeds import stream
from wtheta.simulate.lognormal import mock_survey
from wtheta.workflow import inputs, trials
from wtheta.workflow.job import job

with job(snakemake) as provenance:
    params, purpose = snakemake.params, ("validation", *snakemake.wildcards)
    footprint, patches, bins = inputs.geometry(snakemake)
    method = models.read_model(
        snakemake.input.model, footprint, products.read_tracers(snakemake.input.tracers)
    )
    spectra, densities = mocks.read_spectra(snakemake.input.spectra, params.samples)
    imprints = trials.imprints(snakemake.input.selection, params.samples, params.factor)
    wanted = {name: (densities[name], imprints.get(name)) for name in params.samples}
    samples = mock_survey(footprint, params.nside, spectra, wanted, stream(params.seed, *purpose))

    found = {name: method.select(sample) for name, sample in samples.items()}
    raw = measure_survey(
        samples, params.pairs, footprint, patches, bins, selections=found, apply=method.apply
    )
    calibrator = Calibrator(
        method, footprint, bins, params.seed, *purpose, threads=snakemake.threads
    )
    tables = calibrator.calibrations(calibrator.likenesses(samples, raw), params.mocks)
    models.write_calibrations(snakemake.output[0], tables, provenance)
