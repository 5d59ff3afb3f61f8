"""The report's picture of galaxies and their clones."""

import numpy as np

from wtheta.io import products
from wtheta.io.report import write_section
from wtheta.io.rows import measured
from wtheta.io.tables import open_table, take
from wtheta.report.clones import Strip, clones_section
from wtheta.workflow.job import job

with job(snakemake):
    files, params = snakemake.input, snakemake.params
    strip = Strip.of(products.read_footprint(files.footprint))
    source = open_table(files.table, params.hdu)
    z = measured(source, params.redshift)
    split = measured(source, params.split) > 0 if params.split else np.ones(len(z), bool)
    shown = []
    for table in map(open_table, (files.catalogue, files.clones)):
        rows = np.flatnonzero(strip.holds(table["RA"].data, table["DEC"].data))
        parent = take(table, "input_row", rows)
        shown.append({"ra": take(table, "RA", rows), "z": z[parent], "split": split[parent]})
    write_section(snakemake.output[0], clones_section(strip, params.split, *shown))
