"""A survey's bands, and what the red sequence takes from them.

Tables of photometry have arrays over all of them in `gaap, gaap_err, limit`.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from astropy.table import Table

from wtheta.redsequence import purity
from wtheta.redsequence.masses import rest_frame


class Bands:
    """From the settings of `tiles.photometry`."""

    def __init__(self, layout: Mapping[str, Any]):
        self.names, self.reference = list(layout["bands"]), layout["reference"]
        self.filters = {n: band["filter"] for n, band in layout["bands"].items() if band["filter"]}
        self.star_bands = tuple((layout["star"] and layout["star_bands"]) or ())

    def for_template(self, photometry: Table, bands: Sequence[str]) -> Table:
        """The extended objects, with the template's bands as the columns `mag` and `mag_err`."""
        table, wanted = photometry[photometry["extended"]], sorted(map(self.names.index, bands))
        table["mag"], table["mag_err"] = table["gaap"][:, wanted], table["gaap_err"][:, wanted]
        return table

    def star_colours(self, photometry: Table) -> np.ndarray:
        """Like (r − Z, r − Ks), or NaN if there are no such bands."""
        if not self.star_bands:
            return np.full((len(photometry), 2), np.nan)
        columns = map(self.names.index, self.star_bands)
        return purity.star_colours(*(photometry["gaap"][:, k] for k in columns))

    def masses(self, members: Table) -> Table:
        """From the bands that have a filter."""
        known = list(map(self.names.index, self.filters))
        return rest_frame(
            members["gaap"][:, known],
            members["gaap_err"][:, known],
            members["ref_mag"],
            members["z_red"],
            filters=tuple(self.filters.values()),
            ref_band=list(self.filters).index(self.reference),
        )
