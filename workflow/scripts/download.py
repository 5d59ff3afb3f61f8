"""Fetch a file unless it is there, and link to it."""

from wtheta.workflow.job import logged

from pathlib import Path

from wtheta.io.download import download

with logged(snakemake):
    source, path = snakemake.params.source, Path(snakemake.params.path)
    download(source["url"], path, sha256=source["sha256"], size=source["size"])
    Path(snakemake.output[0]).symlink_to(path.resolve())
