"""The report's section on an analysis's selections."""

from wtheta.workflow.job import job

from wtheta.io import products, store
from wtheta.report.page import write_section
from wtheta.report.selection import selection_section
from wtheta.selection.methods import tracers_in
from wtheta.workflow.inputs import Inputs

with job(snakemake):
    inputs, files = Inputs(snakemake), snakemake.input
    ((name, galaxies),) = inputs.galaxies.items()
    selections, views, terms = {}, {}, {}
    for k, setup in enumerate(snakemake.params.setups):
        method, table = inputs.method(files.models[k]), store.read_table(files.terms[k])
        selections[setup] = products.read_selections(files.selections[k])[name]
        used = tracers_in(table[[str(sample) == name for sample in table["sample"]]])
        view = method.som_view(galaxies.sample, selections[setup], used, galaxies.randoms)
        planes = view and {method.tracers.label(n): plane for n, plane in view.planes.items()}
        views[setup] = view and view._replace(planes=planes)
        terms |= {setup: (table, len(method.recipe.tracers))} if method.chooses else {}
    section = selection_section(snakemake.wildcards.analysis, name, selections, views, terms)
    write_section(snakemake.output[0], section)
