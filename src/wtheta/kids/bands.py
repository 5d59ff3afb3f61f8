"""The nine KiDS and VIKING bands, and what the red sequence takes from them.

Tables of photometry have arrays over all nine in `gaap, gaap_err, limit`.
"""

from collections.abc import Sequence

import numpy as np
from astropy.table import Table

from wtheta.kids.presets import BANDS
from wtheta.redsequence import purity

FILTERS = (
    *(f"sdss_{band}0" for band in "ugri"),
    *(f"ukirt_wfcam_{band}" for band in "ZYJH"),
    "hawki_Ks1",
)
"""The curves in kcorrect that are closest to those of OmegaCAM and VIRCAM."""


def in_bands(photometry: Table, bands: Sequence[str]) -> Table:
    """The extended objects, with the template's bands as the columns `mag` and `mag_err`."""
    table, wanted = photometry[photometry["extended"]], sorted(BANDS.index(b) for b in bands)
    table["mag"], table["mag_err"] = table["gaap"][:, wanted], table["gaap_err"][:, wanted]
    return table


def star_colours(photometry: Table) -> np.ndarray:
    """(r − Z, r − Ks)."""
    return purity.star_colours(*(photometry["gaap"][:, BANDS.index(b)] for b in ("r", "Z", "Ks")))
