"""The installed workflow, and working folders that run it."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel has the workflow inside the package. An editable install leaves it in the checkout.
SHIPPED = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parents[1]
WORKFLOW = str(SHIPPED / "workflow/Snakefile")

_INCLUDE = """\
# This runs the workflow of the installed wtheta. Its settings are in config/config.yaml.
from wtheta.io.folder import WORKFLOW


include: WORKFLOW"""

_IGNORED = """\
results/
resources/
.snakemake/
# The blinding key. Back it up, and keep it from those who are blind.
blinding/
"""

_GUIDE = """
# To analyse your own survey, replace everything above by the settings below. Paths start from
# the folder in which you run snakemake.
#
# name: mine # results go to results/mine
# survey:
#   catalogue: resources/galaxies.fits # FITS, Parquet, ECSV, CSV or text
#   mask: resources/mask.fits # HEALPix or HealSparse; or give `randoms`, a table of points
#   redshift: z # the column that gives n(z)
#   redshift_error: 0.02 # times 1 + z; or a column; or 0 for spectra
# tracers: # observing conditions; without any, w(theta) is not corrected
#   seeing: { map: resources/seeing.fits }
#   depth: { column: MAG_LIM_r } # averaged over the galaxies in each pixel
# samples:
#   near: z <= 0.2
#   far: z > 0.2
# measure:
#   theta: [3, 300] # arcmin
#   bins: 30
#   patches: 31 # for the jackknife
"""


def initialise(folder: Path) -> list[Path]:
    """Write the files that a working folder lacks. Returns those it has with other contents."""
    kept = []
    for name, content in _contents().items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not (path.exists() or path.is_symlink()):
            path.write_bytes(content)
        elif not path.is_file() or path.read_bytes() != content:
            kept.append(path)
    return kept


def _contents() -> dict[str, bytes]:
    copied = [SHIPPED / "Snakefile", *SHIPPED.glob("config/*.*"), *SHIPPED.glob("profiles/*/*")]
    files = {path.relative_to(SHIPPED).as_posix(): path.read_bytes() for path in sorted(copied)}
    files["Snakefile"] = files["Snakefile"].replace(
        b'include: "workflow/Snakefile"', _INCLUDE.encode()
    )
    files["config/config.yaml"] += _GUIDE.encode()
    return files | {".gitignore": _IGNORED.encode()}
