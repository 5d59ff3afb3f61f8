"""Each sample's δ_OR map, the weights that undo it, and the terms that it was made of."""

from wtheta.workflow.job import job

from dataclasses import replace

import wtheta as wt
from wtheta.io import store
from wtheta.workflow.inputs import Inputs

with job(snakemake) as provenance:
    inputs, output = Inputs(snakemake), snakemake.output
    correction = wt.correct(inputs.galaxies, inputs.method(), parent=inputs.parent)
    correction = replace(correction, provenance=provenance)
    correction.save_selections(output.selection)
    correction.save_weights(output.weights)
    store.write_table(output.terms, correction.terms, provenance)
