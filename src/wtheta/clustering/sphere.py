"""Pair counts by spherical harmonics, which stand in for grids at large angles on a wide sky.

There each small tile would need a window many times its own size.
"""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from ducc0.healpix import vec2ang
from ducc0.sht import adjoint_synthesis_general

from wtheta.clustering import kernels
from wtheta.clustering.fields import Field, values_of
from wtheta.clustering.grids import GridCounts, Product, remove_self_pairs
from wtheta.progress import progress
from wtheta.sky.counts import has_positions
from wtheta.sky.maps import Footprint
from wtheta.sky.patches import Patches
from wtheta.sky.pixels import ARCMIN, FINEST
from wtheta.sky.sample import Sample
from wtheta.theory import summed_power


class _Points(NamedTuple):
    """A field with a sum of one. A map's points are the centres of its pixels."""

    angles: np.ndarray
    weights: np.ndarray
    patch: np.ndarray

    def harmonics(self, lmax: int, patch: int | None = None) -> np.ndarray:
        rows = slice(None) if patch is None else np.flatnonzero(self.patch == patch)
        if not len(weights := self.weights[rows]):
            return np.zeros((lmax + 1) * (lmax + 2) // 2, complex)
        return adjoint_synthesis_general(
            map=weights[None], loc=self.angles[rows], lmax=lmax, spin=0, epsilon=1e-7
        )[0]


@dataclass(frozen=True, eq=False)
class Sphere:
    """Totals to ℓ = 2 `nside`. The jackknife needs less, so their split by patch is `coarse`."""

    footprint: Footprint
    patches: Patches
    edges: np.ndarray
    nside: int
    coarse: int

    def count(self, products: Sequence[Product], *, threads: int = 1, **_: bool) -> GridCounts:
        """As `Grids.count`."""
        products = list(dict.fromkeys(products))
        fields = list(dict.fromkeys(field for product in products for field in product[:2]))
        lmax = 2 * self.nside
        with ThreadPoolExecutor(threads) as pool:
            fine = pool.map(lambda f: self._points(f, self.nside).harmonics(lmax), fields)
            alm = dict(zip(fields, progress(fine, "harmonics", len(fields)), strict=True))
            pairs = self._by_patch(products, fields, pool)
        kernel = kernels.caps(self.edges, lmax)
        totals = {p: np.zeros_like(pairs[p]) for p in products if not p.within}
        for product, rows in totals.items():
            rows[0] = kernel @ summed_power(alm[product.first], alm[product.second], lmax)
        remove_self_pairs(totals, kernels.leak(kernel), self.edges, self.patches)
        factors = {p: rows.sum(axis=0) / pairs[p].sum(axis=0) for p, rows in totals.items()}
        pairs = {p: rows * factors[p._replace(within=False)] for p, rows in pairs.items()}
        blur = 1 / (np.pi * kernels.TAPER * lmax * ARCMIN)
        roughness = {field: _roughness(own, lmax) for field, own in alm.items()}
        return GridCounts(pairs, roughness, np.full(len(self.edges), blur))

    def _by_patch(
        self, products: list[Product], fields: list[Field], pool: ThreadPoolExecutor
    ) -> Mapping[Product, np.ndarray]:
        lmax, points = 2 * self.coarse, {f: self._points(f, self.coarse) for f in fields}
        kernel = kernels.caps(self.edges, lmax)
        whole = {field: own.harmonics(lmax) for field, own in points.items()}

        def count(patch: int) -> list[np.ndarray]:
            part = {field: own.harmonics(lmax, patch) for field, own in points.items()}
            return [
                kernel @ summed_power(part[a], (part if within else whole)[b], lmax)
                for a, b, within in products
            ]

        rows = progress(pool.map(count, range(self.patches.count)), "patches", self.patches.count)
        pairs = dict(zip(products, np.array(list(rows)).swapaxes(0, 1), strict=True))
        remove_self_pairs(pairs, kernels.leak(kernel), self.edges, self.patches)
        return pairs

    def _points(self, field: Field, nside: int) -> _Points:
        if isinstance(field, Sample) and has_positions(field):
            xyz, weights, patch = field.xyz, field.weights, self.patches.at(field.points, FINEST)
        else:
            sky = values_of(field, self.footprint, nside)
            xyz, weights, patch = sky.xyz, sky.values, self.patches.at(sky.pixels, nside)
        return _Points(vec2ang(xyz), weights.astype(float) / weights.sum(dtype=float), patch)


def _roughness(alm: np.ndarray, lmax: int) -> float:
    """The mean power where the kernel tapers off."""
    band = np.arange(int(0.8 * kernels.TAPER * lmax), int(1.2 * kernels.TAPER * lmax))
    return float(4 * np.pi * np.mean(summed_power(alm, alm, lmax)[band] / (2 * band + 1)))
