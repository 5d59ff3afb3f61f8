"""Passive evolution of the bias (Fry 1996), fitted as in V20 Sect. 5.4."""

import numpy as np
from astropy.table import Table

from wtheta.theory import Cosmology, ccl_cosmology

COLUMNS = {"family": str, "fitted_to": str, "b0": float, "b0_err": float, "chi2": float, "dof": int}


def passive_bias(b0: float, z: np.ndarray, cosmology: Cosmology) -> np.ndarray:
    """b(z) = 1 + (b₀ − 1)/D(z), with the growth factor D(0) = 1 (V20 Eq. 20)."""
    return 1 + (b0 - 1) / ccl_cosmology(cosmology).growth_factor(1 / (1 + np.asarray(z)))


def passive_evolution(summary: Table, cosmology: Cosmology) -> Table:
    """b₀ of each family in a table from `summarise`, fitted to `all` bins and to the `last`.

    χ² is over all the family's bins in both cases.
    """
    table = Table(names=list(COLUMNS), dtype=list(COLUMNS.values()))
    for family in filter(None, dict.fromkeys(summary["family"].tolist())):
        members = summary[np.asarray(summary["family"]) == family]
        z, b, error = (np.asarray(members[name]) for name in ("z_mean", "b", "b_err"))
        slope = passive_bias(2, z, cosmology) - 1  # Eq. 20 is linear in b₀
        for label, used in (("all", z >= 0), ("last", z == z.max())):
            weights = used * (slope / error) ** 2
            b0 = 1 + np.average((b - 1) / slope, weights=weights)
            chi2 = np.square((b - passive_bias(b0, z, cosmology)) / error).sum()
            table.add_row((family, label, b0, weights.sum() ** -0.5, chi2, len(z) - 1))
    return table
