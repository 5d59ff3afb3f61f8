"""Opening the inputs of the rules that calibrate the survey's correction."""

from collections.abc import Iterator
from typing import Any

from wtheta.calibration.mocks import Calibrator, Likeness
from wtheta.clustering.bins import Bins
from wtheta.io import models, products
from wtheta.workflow import inputs


def matched(snakemake: Any) -> tuple[Calibrator, Iterator[Likeness]]:
    """The maker of mocks for the input `model`, and their match to the input `raw`."""
    footprint, tracers = inputs.sky(snakemake)
    method = models.read_model(snakemake.input.model, footprint, tracers)
    bins, purpose = Bins(*snakemake.params.bins), snakemake.wildcards.analysis
    calibrator = Calibrator(
        method, footprint, bins, snakemake.params.seed, purpose, threads=snakemake.threads
    )
    raw = products.read_measurements(snakemake.input.raw)
    return calibrator, calibrator.likenesses(
        inputs.samples(snakemake), raw, inputs.samples(snakemake, "randoms")
    )
