"""The final w(θ): corrected and calibrated, with the other versions beside it."""

from wtheta.calibration.verdict import assess
from wtheta.io import models, products, store
from wtheta.workflow.job import job

with job(snakemake) as provenance:
    files, output = snakemake.input, snakemake.output
    raw, uniform = products.read_measurements(files.raw), products.read_measurements(files.uniform)
    tables = models.read_calibrations(files.calibration) if files.calibration else {}
    answer = raw | {pair: c.calibrated(raw[pair], uniform[pair]) for pair, c in tables.items()}
    products.write_measurements(
        output.table, output.arrays, answer, provenance, uncalibrated=raw, uniform=uniform
    )
    store.write_table(
        output.verdict, assess({p: tables[p] for p in raw if tables}, raw, uniform), provenance
    )
