"""The maps that galaxies are tested against."""

from collections.abc import Mapping

import numpy as np
from scipy import sparse
from scipy.special import ndtr

from wtheta.nulls.cells import Cells
from wtheta.selection.ranks import Ranked
from wtheta.sky.pixels import sky_angles, unwrapped

BINS = 10
POSITION = ("right ascension", "declination")


class Templates:
    """Each map that varies from cell to cell, standardised, and cut into bins of equal area."""

    def __init__(self, cells: Cells, maps: Mapping[str, np.ndarray]):
        """The `maps` are on the pixels of `cells.sky`. The cells' positions are added to them."""
        ra, dec = sky_angles(cells.grid.xyz)
        values = {name: cells.mean(own) for name, own in maps.items()}
        values |= dict(zip(POSITION, (unwrapped(ra), dec), strict=True))
        ranked = {name: Ranked.of(own, cells.shares) for name, own in values.items()}
        ranked = {name: own for name, own in ranked.items() if np.ptp(own.codes)}
        self.cells, self.names = cells, list(ranked)
        self.standard = np.transpose([own.standardised() for own in ranked.values()])
        self.scores = np.transpose([own.scores() for own in ranked.values()])
        self.autos = cells.paired_correlations(self.standard, self.standard)

        columns = (ndtr(self.scores) * BINS).astype(int) + BINS * np.arange(len(ranked))
        self._members = sparse.csr_array(
            (
                np.repeat(cells.shares, len(ranked)),
                columns.ravel(),
                np.arange(len(columns) + 1) * len(ranked),
            ),
            (len(columns), BINS * len(ranked)),
        ).T
        self.areas = self._members.sum(axis=1).reshape(-1, BINS)
        """By (map, bin). Equal values share a bin, which can leave others empty."""
        self.centres = np.array(
            [self.binned(values[name][:, None])[0, k] for k, name in enumerate(ranked)]
        )

    def binned(self, maps: np.ndarray) -> np.ndarray:
        """The mean of each of some maps, by (that map, template, bin). Empty bins are NaN."""
        totals = (self._members @ maps).T.reshape(-1, *self.areas.shape)
        return totals / np.where(self.areas > 0, self.areas, np.nan)
