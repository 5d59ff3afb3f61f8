"""The speed of `Model.estimate` on one core, against the tests' plain reference."""

import runpy
from pathlib import Path
from timeit import repeat

import numpy as np
from threadpoolctl import threadpool_limits

from wtheta.kids.synthetic.conditions import LIMITS
from wtheta.kids.synthetic.photometry import observe
from wtheta.kids.synthetic.populations import RED
from wtheta.redsequence import train

REFERENCE = Path(__file__).parents[1] / "tests" / "redsequence_reference.py"
GALAXIES, SPECTRA, CHECKED = 500_000, 10_000, 500


def main() -> None:
    rng = np.random.default_rng(0)
    z = rng.uniform(0.05, 0.9, GALAXIES)
    table = observe(RED.draw(z, rng), np.array([mean for mean, _ in LIMITS.values()]), rng)
    columns = [
        np.column_stack([table[f"{name}_{band}"] for band in "ugriZ"])
        for name in ("MAG_GAAP", "MAGERR_GAAP")
    ] + [np.asarray(table["MAG_AUTO"])]
    mag, mag_err, ref_mag = columns
    model = train(mag[:SPECTRA], mag_err[:SPECTRA], ref_mag[:SPECTRA], z[:SPECTRA])
    plain, few = runpy.run_path(str(REFERENCE))["estimate"], [c[:CHECKED] for c in columns]
    fast = GALAXIES / min(repeat(lambda: model.estimate(*columns), number=1, repeat=3))
    slow = CHECKED / min(repeat(lambda: plain(model, *few, step=0.005), number=1, repeat=3))
    print(f"Five bands, {len(model.template.z)} redshifts; galaxies a second:")
    print(f"estimate {fast:,.0f}, plain reference {slow:,.0f}, ratio {fast / slow:.0f}")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
