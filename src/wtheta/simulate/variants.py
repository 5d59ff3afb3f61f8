"""Changes to the mocks' clustering of which the calibration is not told."""

import numpy as np

from wtheta.theory import ELL

TILT = (ELL / 500) ** 0.25

VARIANTS = {"fiducial": np.ones(len(ELL)), "halved": 0.5, "doubled": 2.0, "tilted": TILT}
"""The factor on each spectrum."""
