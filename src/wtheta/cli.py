"""The `wtheta` command."""

import argparse
import logging
import os
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path

import wtheta
from wtheta.errors import InputError

RANDOMS_OWN = ("cut", "weight", "hdu", "ra", "dec")


def main(argv: Sequence[str] | None = None) -> int:
    args = _parser().parse_args(argv)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("wtheta").setLevel(logging.INFO)
    try:
        args.run(args)
    except (InputError, OSError) as error:
        print(f"wtheta: error: {error}", file=sys.stderr)
        return 1
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="wtheta", description=wtheta.__doc__)
    parser.add_argument("--version", action="version", version=wtheta.__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    about = "set up a folder in which `snakemake` runs the workflow"
    init = commands.add_parser("init", help=about, description=about)
    init.set_defaults(run=_init)
    init.add_argument("folder", type=Path, metavar="DIR", help="files that it has are kept")

    about = "measure w(θ) with jackknife errors"
    measure = commands.add_parser("measure", help=about, description=about)
    measure.set_defaults(run=_measure)
    add = measure.add_argument
    add("galaxies", type=Path, help="a FITS, Parquet, HDF5, CSV or text table")
    sky = measure.add_mutually_exclusive_group(required=True)
    sky.add_argument(
        "--mask",
        type=Path,
        metavar="MAP",
        help="a HEALPix or HealSparse map of the observed fraction",
    )
    sky.add_argument("--randoms", type=Path, metavar="TABLE", help="a table of random points")
    add(
        "--theta",
        nargs=3,
        type=float,
        default=[3, 300, 30],
        metavar=("MIN", "MAX", "N"),
        help="N log bins, in arcmin (default: 3 300 30)",
    )
    add("--patches", type=int, default=31, metavar="N", help="jackknife patches (default: 31)")
    add("--weight", help="a column or an expression; also the randoms', as far as they have it")
    add("--cut", action="append", default=[], help="keep rows that pass, such as '0.2 < z < 0.5'")
    add("--hdu", help="which of the file's tables: a FITS extension, or a path in HDF5")
    add("--ra", metavar="COLUMN", help="if RA has an unusual name")
    add("--dec", metavar="COLUMN", help="if Dec has an unusual name")
    add(
        "--unit",
        choices=["deg", "rad", "hour"],
        help="of RA and Dec (default: the file's, else deg)",
    )
    for name in RANDOMS_OWN:
        add(f"--randoms-{name}", metavar=name.upper(), help=f"the randoms' own --{name}")
    add("--mask-hdu", metavar="HDU", help="the mask's FITS extension")
    add("--mask-column", metavar="COLUMN", help="the mask's column, if it has several")
    add("--ordering", choices=["ring", "nested"], help="of the mask, if its header does not say")
    add("--frame", choices=["equatorial", "galactic", "ecliptic"], help="of the mask")
    add(
        "--jackknife",
        choices=["match", "delete_one"],
        default="match",
        help="the weighting of pairs between patches (default: match)",
    )
    add(
        "--accuracy",
        type=float,
        default=0.1,
        help="with --mask: the numerical error allowed, in σ (default: 0.1)",
    )
    add(
        "--counter",
        choices=["exact", "treecorr"],
        default="exact",
        help="with --randoms: what counts the pairs (default: exact)",
    )
    add("--threads", type=int, default=min(8, os.cpu_count() or 1), metavar="N")
    add("-o", "--output", type=Path, required=True, metavar="OUT.ecsv")
    return parser


def _init(args: argparse.Namespace) -> None:
    from wtheta.io.folder import initialise

    for path in initialise(args.folder):
        print(f"Kept your {path}, which differs from this version's.")
    # The one beside this Python, which need not be on the PATH, can import wtheta.
    beside = Path(sysconfig.get_path("scripts"), "snakemake")
    snakemake = (
        beside if beside.exists() and shutil.which("snakemake") != str(beside) else "snakemake"
    )
    print("To run config/config.yaml, which starts as the demo:")
    print(f"  cd {shlex.quote(str(args.folder))} && {shlex.quote(str(snakemake))} --cores all")


def _measure(args: argparse.Namespace) -> None:
    from wtheta.clustering.bins import Bins
    from wtheta.clustering.survey import measure_survey
    from wtheta.io import catalogues, maps, products, store
    from wtheta.sky import coverage
    from wtheta.sky.patches import make_patches

    low, high, count = args.theta
    if not float(count).is_integer() or args.threads < 1 or not args.accuracy > 0:
        raise InputError("Give a whole number of bins, and positive --threads and --accuracy.")
    bins = Bins(low, high, int(count))
    if args.output.resolve() in (args.galaxies.resolve(), (args.mask or args.randoms).resolve()):
        raise InputError(f"The output {args.output} is one of the inputs. Choose another name.")
    args.output.parent.mkdir(parents=True, exist_ok=True)

    how = {
        "ra": args.ra,
        "dec": args.dec,
        "unit": args.unit,
        "weight": args.weight,
        "cuts": args.cut,
    }
    galaxies, randoms = catalogues.read_sample(args.galaxies, hdu=args.hdu, **how), None
    if args.mask:
        footprint = maps.read_footprint(
            args.mask,
            ordering=args.ordering,
            frame=args.frame,
            hdu=args.mask_hdu,
            column=args.mask_column,
        )
    else:
        own = {name: getattr(args, f"randoms_{name}") for name in RANDOMS_OWN}
        points = catalogues.read_sample(args.randoms, hdu=own["hdu"], **how, randoms=True, own=own)
        randoms = {"": points}
        footprint = coverage.footprint_of(randoms[""])
    galaxies = coverage.on_footprint(
        galaxies, footprint, str(args.galaxies), randoms=(randoms or {}).get("")
    )

    options = {name: getattr(args, name) for name in ("jackknife", "accuracy", "counter")}
    patches = make_patches(footprint, args.patches)
    results = measure_survey(
        {"": galaxies},
        [("", "")],
        footprint,
        patches,
        bins,
        randoms=randoms,
        threads=args.threads,
        **options,
    )
    settings = {k: v for k, v in vars(args).items() if k not in ("run", "threads", "output")}
    table = products.measurement_table(results["", ""])
    store.write_table(args.output, table, store.Provenance(settings), galaxies=len(galaxies))
