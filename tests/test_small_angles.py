"""Angles far below the distance between galaxies, which the grids do not resolve."""

import healpy as hp
import numpy as np
import pytest
import reference
import skies

from wtheta.clustering import map_engine
from wtheta.clustering.bins import Bins
from wtheta.clustering.fields import Correlation
from wtheta.clustering.grids import cell_size
from wtheta.sky.maps import Footprint
from wtheta.sky.patches import make_patches

NSIDE = 2**17
BINS = Bins(1 / 60, 0.6, 10)


def deep_field(rng, kind):
    """7′ across, with round holes or with stripes, of a few arcseconds."""
    whole = skies.disc(150, 2, 0.06, NSIDE)
    if kind == "stripes":
        masked = np.sin(skies.centres(whole) @ [3, 5, 9] * 1500) > 0.8
    else:
        radii = rng.uniform(2, 12, 60) * reference.ARCMIN / 60
        places = zip(skies.scatter(whole, 60, rng), radii, strict=True)
        holes = [hp.query_disc(NSIDE, *place, nest=True) for place in places]
        masked = np.isin(whole.pixels, np.concatenate(holes))
    return Footprint(NSIDE, whole.pixels[~masked], whole.values[~masked])


@pytest.mark.parametrize(("kind", "count"), [("holes", 500), ("stripes", 1500), ("holes", 4000)])
def test_every_bin_is_within_a_tenth_of_sigma(kind, count, rng, monkeypatch):
    footprint, nsides, grids_for = deep_field(rng, kind), [], map_engine.grids_for
    monkeypatch.setattr(
        map_engine,
        "grids_for",
        lambda level, *sky: nsides.append(level[0]) or grids_for(level, *sky),
    )
    selection = skies.blotchy(footprint, rng, 8192)
    correlation = Correlation.auto(
        skies.galaxies(footprint, count, rng, selection=selection, weighted=True), selection
    )
    (result,) = map_engine.measure([correlation], footprint, make_patches(footprint, 8), BINS)
    assert 4 * cell_size(max(nsides)) > BINS.min
    exact = reference.map_w(correlation, footprint, BINS.edges, 0.004)
    assert np.abs((result.w - exact) / result.error).max() < 0.1
