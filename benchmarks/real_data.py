"""The default correction on BOSS CMASS galaxies and CatWISE quasars.

Give the folder that holds cmass/ and catwise/: see docs/performance.md.
"""

import sys
from pathlib import Path

import numpy as np
from common import row

sys.path.append(str(Path(__file__).parents[1] / "tests"))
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
