"""Writing the synthetic catalogues as the release has them."""

from collections.abc import Iterable
from pathlib import Path

from astropy.table import Table

from wtheta.io.store import Provenance, write_stream
from wtheta.progress import progress


def write_tiles(
    folder: Path | str, tiles: Iterable[tuple[str, Table]], provenance: Provenance
) -> None:
    """One file for each tile, under the release's names."""
    write_catalogues(folder, ((f"KiDS_DR4.0_{n}_ugriZYJHKs_cat", t) for n, t in tiles), provenance)


def write_catalogues(
    folder: Path | str, tables: Iterable[tuple[str, Table]], provenance: Provenance
) -> None:
    """FITS tables by name, each with its `meta` in the primary header."""
    for name, table in progress(tables, "catalogues"):
        write_stream(Path(folder, f"{name}.fits"), [table], len(table), provenance, **table.meta)
