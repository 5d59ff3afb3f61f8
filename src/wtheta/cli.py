"""The `wtheta` command."""

import argparse
import logging
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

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

    about = "measure w(θ); with tracers, correct, calibrate and check it too"
    measure = commands.add_parser("measure", help=about, description=about)
    measure.set_defaults(run=_measure)
    add = measure.add_argument
    add("galaxies", type=Path, help="a FITS, Parquet, HDF5, CSV or text table")
    add("--counts", action="store_true", help="the galaxies are a HEALPix map of counts")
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
    add("--linear", action="store_true", help="space those bins evenly")
    add("--edges", nargs="+", type=float, metavar="ARCMIN", help="every edge, in place of --theta")
    patches = measure.add_mutually_exclusive_group()
    patches.add_argument(
        "--patches",
        type=lambda text: int(text) if text.isdigit() else Path(text),
        metavar="N|CENTRES",
        help="jackknife patches: their number, or TreeCorr's file of centres (default: 31)",
    )
    patches.add_argument("--patch", metavar="COLUMN", help="that gives each galaxy's patch")
    add("--save-patches", type=Path, metavar="CENTRES", help="write their centres for TreeCorr")
    add(
        "--covariance",
        choices=["auto", "jackknife", "gaussian", "lognormal", "hybrid"],
        help="of a data vector",
    )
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
    add("--ordering", choices=["ring", "nested"], help="of the mask and counts, if unstated")
    add("--frame", choices=["equatorial", "galactic", "ecliptic"], help="of the mask and counts")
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
    add("--redshift", metavar="COLUMN", help="whose histogram is the n(z) of a data vector")
    add("--nz", type=Path, metavar="TABLE", help="of z and nz, in its place")
    add("--threads", type=int, metavar="N", help="(default: every core, up to 8)")
    add(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="OUT",
        help="ECSV, .fits, .sacc or .2pt.fits",
    )
    add("--plot", type=Path, metavar="FIGURE", help="draw w(θ) in a .png, .pdf or .svg")

    add = measure.add_argument_group("correction").add_argument
    add(
        "--tracer",
        action="append",
        default=[],
        metavar="NAME=MAP",
        help="a map of an observing condition; repeat this for all that you have",
    )
    add("--tracer-nside", type=int, metavar="N", help="their resolution (default: 1024)")
    add("--tracer-ordering", choices=["ring", "nested"], help="if their headers do not say")
    add("--correction", metavar="SETUP", help="such as ridge (default: som)")
    add("--mocks", type=int, metavar="N", help="the most to calibrate on, or 0 (default: 120)")
    add("--seed", type=int, default=1, help="of the correction and the mocks (default: 1)")
    add("--save-weights", type=Path, metavar="TABLE", help="write each galaxy's weight")
    add("--id", metavar="COLUMN", help="that names the galaxies there, if it is unusual")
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
    from wtheta.io import store

    tracers = _tracers(args)
    outputs = [
        path for path in (args.output, args.save_weights, args.save_patches, args.plot) if path
    ]
    read = (args.galaxies, args.mask, args.randoms, args.patches, *tracers.values())
    taken = {path.resolve() for path in read if isinstance(path, Path)}
    for path in outputs:
        if path.resolve() in taken:
            raise InputError(f"{path} is one of the inputs, or named twice. Choose another name.")
        taken.add(path.resolve())
        path.parent.mkdir(parents=True, exist_ok=True)
    if args.counts and any((args.weight, args.cut, args.redshift, args.patch, args.save_weights)):
        raise InputError("A map of --counts has no rows to cut, weight or label. Leave those out.")
    if args.plot:
        store.suffix_among(args.plot, ".png", ".pdf", ".svg")

    how = {"ordering": args.ordering, "frame": args.frame, "hdu": args.mask_hdu}
    own = {name: getattr(args, f"randoms_{name}") for name in RANDOMS_OWN}
    survey = wtheta.Survey(
        args.mask and {"path": args.mask, "column": args.mask_column, **how},
        randoms=args.randoms and {"table": args.randoms, **own},
        tracers={n: {"path": p, "ordering": args.tracer_ordering} for n, p in tracers.items()},
        **_given(args, "tracer_nside", "cut", "patch", "ra", "dec", "unit"),
    )
    if args.counts:
        galaxies = survey.counts({"path": args.galaxies, **how, "hdu": args.hdu}, nz=args.nz)
    else:
        reading = _given(args, "weight", "redshift", "nz", "id", "hdu")
        galaxies = survey.sample(args.galaxies, **reading)
    options = (
        "correction",
        "mocks",
        "patches",
        "jackknife",
        "covariance",
        "accuracy",
        "counter",
        "seed",
        "threads",
    )
    result = wtheta.measure(galaxies, _bins(args), **_given(args, *options))

    settings = {k: v for k, v in vars(args).items() if k not in ("run", "threads", "output")}
    provenance = store.Provenance(settings, args.seed)
    if args.output.name.endswith((".sacc", ".2pt.fits")):
        replace(result, provenance=provenance).save(args.output)
    else:
        table = result.table
        table.remove_columns(["first", "second", *["w_uncalibrated", "w_uniform"] * (not tracers)])
        store.write_table(
            args.output, table, provenance, galaxies=len(galaxies), verdict=result.verdict.lines
        )
    if result.correction:
        print(result.verdict)
        if args.save_weights:
            replace(result.correction, provenance=provenance).save_weights(args.save_weights)
    if args.save_patches:
        result.save_patches(args.save_patches)
    if args.plot:
        result.plot().savefig(args.plot)


def _bins(args: argparse.Namespace) -> "wtheta.Bins":
    from wtheta.api.correlate import as_bins

    if args.edges:
        return wtheta.Bins.from_edges(args.edges)
    bins = as_bins(args.theta)
    return bins.linear(bins.min, bins.max, bins.count) if args.linear else bins


def _tracers(args: argparse.Namespace) -> dict[str, Path]:
    pairs = [text.partition("=")[::2] for text in args.tracer]
    if not all(map(all, pairs)) or len(dict(pairs)) < len(pairs):
        raise InputError("Give each --tracer as NAME=MAP, with a name of its own.")
    if args.save_weights and not pairs:
        raise InputError("Weights come from a correction. Give a --tracer.")
    return {name: Path(path) for name, path in pairs}


def _given(args: argparse.Namespace, *names: str) -> dict[str, Any]:
    """Options that are not given keep the library's defaults."""
    return {name: value for name in names if (value := getattr(args, name)) is not None}
