"""`wtheta measure`."""

import argparse
from dataclasses import replace
from pathlib import Path

import wtheta
from wtheta.cli.options import add_command, given, make_room
from wtheta.errors import InputError

RANDOMS_OWN = ("cut", "weight", "hdu", "ra", "dec")


def add_to(commands: argparse._SubParsersAction) -> None:
    about = "measure w(θ); with tracers, correct, calibrate and check it too"
    measure = add_command(commands, "measure", about, _measure)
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
        help="the numerical error allowed, in σ (default: 0.1)",
    )
    add(
        "--counter",
        choices=["auto", "exact", "treecorr"],
        default="auto",
        help="with --randoms: exact and treecorr count every pair (default: auto)",
    )
    add("--redshift", metavar="COLUMN", help="that gives the n(z) of a data vector")
    add("--redshift-error", metavar="COLUMN|X", help="its error, or X(1 + z); 0 for spectra")
    add("--nz", type=Path, metavar="TABLE", help="of z and nz, in place of both")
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
    add(
        "--check",
        action="append",
        default=[],
        metavar="NAME=MAP",
        help="a map that the galaxies are only tested against",
    )
    add("--tracer-nside", type=int, metavar="N", help="their resolution (default: 1024)")
    add("--tracer-ordering", choices=["ring", "nested"], help="if their headers do not say")
    add("--correction", metavar="SETUP", help="such as ridge (default: som)")
    add("--mocks", type=int, metavar="N", help="the most to calibrate on, or 0 (default: 120)")
    add("--seed", type=int, default=1, help="of the correction and the mocks (default: 1)")
    add("--save-weights", type=Path, metavar="TABLE", help="write each galaxy's weight")
    add("--id", metavar="COLUMN", help="that names the galaxies there, if it is unusual")


def _measure(args: argparse.Namespace) -> None:
    from wtheta.io import store

    tracers = _tracers(args)
    make_room(
        (args.output, args.save_weights, args.save_patches, args.plot),
        (args.galaxies, args.mask, args.randoms, args.patches, args.nz, *tracers.values()),
    )
    if args.counts and any((args.weight, args.cut, args.redshift, args.patch, args.save_weights)):
        raise InputError("A map of --counts has no rows to cut, weight or label. Leave those out.")
    if args.plot:
        store.suffix_among(args.plot, ".png", ".pdf", ".svg")

    how = {"ordering": args.ordering, "frame": args.frame, "hdu": args.mask_hdu}
    own = {name: getattr(args, f"randoms_{name}") for name in RANDOMS_OWN}
    survey = wtheta.Survey(
        args.mask and {"path": args.mask, "column": args.mask_column, **how},
        randoms=args.randoms and {"table": args.randoms, **own},
        tracers={
            name: {
                "map": {"path": path, "ordering": args.tracer_ordering},
                "check_only": k >= len(args.tracer),
            }
            for k, (name, path) in enumerate(tracers.items())
        },
        **given(args, "tracer_nside", "cut", "patch", "ra", "dec", "unit"),
    )
    if args.counts:
        galaxies = survey.counts({"path": args.galaxies, **how, "hdu": args.hdu}, nz=args.nz)
    else:
        reading = given(args, "weight", "redshift", "redshift_error", "nz", "id", "hdu")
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
    result = wtheta.measure(galaxies, _bins(args), **given(args, *options))

    settings = {k: v for k, v in vars(args).items() if k not in ("run", "threads", "output")}
    provenance = store.Provenance(settings, args.seed).judged(result.verdict)
    if args.output.name.endswith((".sacc", ".fits")):
        replace(result, provenance=provenance).save(args.output)
    else:
        table = result.table
        table.remove_columns(
            ["first", "second", *["w_uncalibrated", "w_uniform"] * (not args.tracer)]
        )
        store.write_table(args.output, table, provenance, galaxies=len(galaxies))
    print(result.verdict)
    if args.save_weights and result.correction:
        replace(result.correction, provenance=provenance).save_weights(args.save_weights)
    if args.save_patches:
        result.save_patches(args.save_patches)
    if args.plot:
        result.plot().savefig(args.plot)


def _bins(args: argparse.Namespace) -> wtheta.Bins:
    from wtheta.api.correlate import as_bins

    if args.edges:
        return wtheta.Bins.from_edges(args.edges)
    bins = as_bins(args.theta)
    return bins.linear(bins.min, bins.max, bins.count) if args.linear else bins


def _tracers(args: argparse.Namespace) -> dict[str, Path]:
    pairs = [text.partition("=")[::2] for text in (*args.tracer, *args.check)]
    if not all(map(all, pairs)) or len(dict(pairs)) < len(pairs):
        raise InputError("Give each --tracer and --check as NAME=MAP, with a name of its own.")
    if args.save_weights and not args.tracer:
        raise InputError("Weights come from a correction. Give a --tracer.")
    return {name: Path(path) for name, path in pairs}
