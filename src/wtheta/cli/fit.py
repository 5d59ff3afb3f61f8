"""`wtheta fit`."""

import argparse
from pathlib import Path
from typing import Any

import wtheta
from wtheta.cli.options import add_command, given, make_room
from wtheta.errors import InputError

BY_SAMPLE = {
    "dz": "the width of the prior on a shift of n(z) (default: 0)",
    "stretch": "the same for ln of a factor that widens n(z) (default: 0)",
    "magnification": "the slope s of the counts at the limit (default: 0.4, for none)",
    "min_scale": "the smallest separation that is fitted, in Mpc/h (default: 8)",
}


def add_to(commands: argparse._SubParsersAction) -> None:
    about = "fit the galaxy bias of every sample in a data vector, together"
    fit = add_command(commands, "fit", about, _fit)
    add = fit.add_argument
    add("data", type=Path, help="SACC, two-point FITS, or a result that wtheta saved")
    secret = fit.add_mutually_exclusive_group(required=True)
    secret.add_argument("--blinding", type=Path, metavar="KEY", help="made on first use")
    secret.add_argument("--unblinded", action="store_true", help="give the true biases")
    add("--samples", nargs="+", metavar="NAME", help="fit only these")
    add("--cross", action="store_true", help="fit their cross-correlations too")
    add("--prior", nargs=2, type=float, metavar=("LOW", "HIGH"), help="on b (default: 0 10)")
    for name, text in BY_SAMPLE.items():
        option = f"--{name.replace('_', '-')}"
        add(option, nargs="+", metavar="[NAME=]X", help=f"{text}; for all, or by sample")
    add("--cosmology", nargs="+", metavar="NAME=X", help="the config's, such as omega_m=0.3")
    add("--physics", choices=["full", "limber"], help="limber: density alone (default: full)")
    add("--mask", type=Path, metavar="MAP", help="the footprint, for the integral constraint")
    add("--seed", type=int, help="of the chain (default: 1)")
    add(
        "-o",
        "--output",
        type=Path,
        nargs="+",
        required=True,
        metavar="OUT",
        help="the table as .ecsv, the chain as .txt, the likelihood as .sacc, or all as .fits",
    )
    add("--plot", type=Path, metavar="FIGURE", help="draw the posteriors in a .png, .pdf or .svg")


def _fit(args: argparse.Namespace) -> None:
    from wtheta.io import fitted, store

    make_room((*args.output, args.plot), (args.data, args.mask, args.blinding))
    for path in args.output:
        store.suffix_among(path, *fitted.SUFFIXES)
    if args.plot:
        store.suffix_among(args.plot, ".png", ".pdf", ".svg")
    numbers = {name: _numbers(name, v) for name, v in given(args, *BY_SAMPLE, "cosmology").items()}
    options = given(args, "samples", "cross", "prior", "physics", "mask", "seed")
    fit = wtheta.fit_bias(args.data, blinding=args.blinding, **numbers, **options)
    for path in args.output:
        fit.save(path)
    if args.plot:
        fit.plot().savefig(args.plot)
    for row in fit.table:
        state = " (blinded)" * fit.fit.blinded
        print(f"{row['sample']}: b = {row['b']:.3f} ± {row['b_err']:.3f}{state}")
    print(fit.verdict)


def _numbers(option: str, texts: list[str]) -> Any:
    """One number, or several by name."""
    try:
        named = {name: float(x) for name, _, x in (text.rpartition("=") for text in texts)}
    except ValueError:
        named = {}
    if len(named) < len(texts) or ("" in named and (len(named) > 1 or option == "cosmology")):
        raise InputError(f"Give --{option.replace('_', '-')} as NAME=NUMBER, once for each name.")
    return named.get("", named)
