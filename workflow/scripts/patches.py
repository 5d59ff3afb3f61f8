"""The jackknife patches that every measurement of one data vector shares."""

from wtheta.workflow.job import job

from wtheta.api.patches import patches_for, patches_over
from wtheta.io.patches import write_centres, write_patches
from wtheta.workflow.inputs import Inputs

with job(snakemake) as provenance:
    inputs, params = Inputs(snakemake), snakemake.params
    footprints = [part.survey.footprint for part in inputs.parts]
    if params.patches:
        shared = patches_over(footprints, params.patches)
    else:
        shared = patches_for(inputs.all_galaxies)
    write_patches(snakemake.output.patches, shared, provenance)
    write_centres(snakemake.output.centres, shared.middles)
