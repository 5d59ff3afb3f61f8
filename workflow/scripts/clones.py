"""The master catalogue of clones."""

from wtheta.workflow.job import job

from dataclasses import replace

from wtheta.workflow.inputs import Inputs

with job(snakemake) as provenance:
    inputs, params = Inputs(snakemake), snakemake.params
    replace(inputs.correction, provenance=provenance).save_clones(
        snakemake.output[0], params.factor, parent=inputs.parent, seed=params.seed
    )
