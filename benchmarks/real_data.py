"""The default correction on BOSS CMASS and CatWISE, and fits to DES Y1 and CMASS.

Give the folder that holds cmass/, catwise/ and des_y1/: see docs/performance.md.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from common import row

import wtheta as wt

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import real_fits
from real_skies import Catwise, Cmass

folder = Path(sys.argv[1])
cmass = Cmass(folder)
row("CMASS", "Tracers used", "Density at 1,200 stars per deg²", "At 6,000")
row(*["---"] * 4)
trend = cmass.method.fit(cmass.galaxies)
for label, used, selection in (
    ("Uncorrected", [], None),
    ("Default", trend.tracers, trend.selection),
):
    row(label, ", ".join(used), *np.round(cmass.against_stars(selection), 3))

print()
catwise = Catwise(folder)
row("CatWISE", "Tracers used", "Slope, per deg² and degree", "Dipole")
row(*["---"] * 4)
row("Uncorrected", "", *(f"{value:.4f}" for value in catwise.slope_and_dipole(None)))
for label, names in (("The scan alone", ["unwisescan"]), ("All five maps", Catwise.MAPS)):
    trend = catwise.method(names).fit(catwise.quasars)
    results = catwise.slope_and_dipole(trend.selection)
    row(label, ", ".join(trend.tracers), *(f"{value:.4f}" for value in results))

print()
row("DES Y1", *(f"Bin {k}" for k in range(1, 6)), "χ² / dof")
row(*["---"] * 7)
with tempfile.TemporaryDirectory() as scratch:
    path = real_fits.write_des(folder, Path(scratch, "des.sacc"))
    alone = (real_fits.fit_des(path, samples=[f"lens{k}"], physics="limber") for k in range(1, 6))
    row("Each alone, Limber", *(f"{fit.b:.3f}" for fit in alone), "")
    joint = real_fits.fit_des(path).table
biases = (f"{r['b']:.2f} ± {r['b_err']:.2f}" for r in joint)
row("Together, full model", *biases, "{:.0f} / {}".format(*joint["chi2", "dof"][0]))

print()
for correction in (None, "som"):
    result = wt.measure(real_fits.cmass(folder), (12, 300, 14), correction=correction, patches=100)
    print(result.verdict, wt.fit_bias(result, blinding=None, cosmology=real_fits.BOSS_COSMOLOGY))
