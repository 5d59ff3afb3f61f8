"""Whether a SOM finds the depletion functions of invented tracers (J21 Figs. 7 and 14)."""

from collections.abc import Iterable

import numpy as np
from astropy.table import Table

from wtheta.selection.clusters import Territories
from wtheta.selection.counted import CountedClusters
from wtheta.simulate.artificial import DEPLETION
from wtheta.simulate.lognormal import poisson_points
from wtheta.sky.maps import SkyMap
from wtheta.sky.sample import Sample

FIELDS = ("lognormal", "uniform")


def depletion_study(
    model: CountedClusters, densities: Iterable[SkyMap], mean: float, rng: np.random.Generator
) -> dict[str, np.ndarray]:
    """Cluster densities over `mean`, of shape (mocks, fields, tracers, clusters).

    Each tracer's function is applied alone; `null` has none. `median` holds each cluster's tracer
    values, and `expected` the mean survival over its area. `mapped` is `depleted` with each
    cluster's area taken from the tracer maps.
    """
    values, grid = model.tracers.matrix(list(DEPLETION)), model.tracers.grid
    survival = np.array([1 - f(v) for f, v in zip(DEPLETION.values(), values.T, strict=True)])
    cluster = model.cluster_map.values
    used = np.unique(cluster)

    mapped = Territories.from_map(grid, model.cluster_map)

    def cluster_densities(galaxies: Sample) -> np.ndarray:
        """With the set-up's own areas, and with areas from the maps."""
        labels = model.labels(galaxies)
        found = (
            t.densities(labels, galaxies.weights) for t in (model.territories(galaxies), mapped)
        )
        return np.array([np.pad(f, (0, cluster.max() + 1 - len(f)))[used] for f in found]) / mean

    def one_field(density: SkyMap) -> tuple[np.ndarray, list[np.ndarray]]:
        galaxies = Sample.from_points(poisson_points(model.footprint, density, mean, rng))
        draws, pixel = rng.random(len(galaxies)), grid.index(galaxies.points)
        null = cluster_densities(galaxies)
        return null, [
            null if s.min() == 1 else cluster_densities(galaxies[draws < s[pixel]])
            for s in survival
        ]

    flat = SkyMap(grid.nside, grid.pixels, np.ones(len(grid.pixels)))
    results = [[one_field(field) for field in (density, flat)] for density in densities]
    members = [cluster == c for c in used]
    depleted = np.array([[depleted for _, depleted in mock] for mock in results])
    return {
        "null": np.array([[null[0] for null, _ in mock] for mock in results]),
        "depleted": depleted[..., 0, :],
        "mapped": depleted[..., 1, :],
        "median": np.transpose([np.median(values[m], axis=0) for m in members]),
        "expected": np.transpose([np.average(survival[:, m], 1, grid.values[m]) for m in members]),
    }


def depletion_table(study: dict[str, np.ndarray]) -> Table:
    """For each tracer, the `response` to its function (ideally 1) and the `null_slope` (0)."""
    rows = []
    for f, field in enumerate(FIELDS):
        for t, name in enumerate(DEPLETION):
            row: dict = {
                "tracer": name,
                "field": field,
                "dummy": np.ptp(study["expected"][t]) < 1e-9,
            }
            for label, x, y in (
                ("response", study["expected"][t], study["depleted"][:, f, t]),
                ("mapped_response", study["expected"][t], study["mapped"][:, f, t]),
                ("null_slope", study["median"][t], study["null"][:, f]),
            ):
                slopes = np.polyfit(x, y.T, 1)[0] if np.ptp(x) > 1e-9 else np.full(len(y), np.nan)
                row |= {label: slopes.mean(), f"{label}_err": slopes.std(ddof=1) / np.sqrt(len(y))}
            rows.append(row)
    return Table(rows)
