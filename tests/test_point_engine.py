import numpy as np
import pytest
import reference
import skies
import treecorr
from hypothesis import given
from hypothesis import strategies as st

from wtheta.clustering.bins import Bins
from wtheta.clustering.pairs import count_pairs
from wtheta.clustering.point_engine import measure_with_randoms
from wtheta.sky.patches import make_patches


@given(st.integers(0, 2**32), st.floats(-89, 89), st.integers(2, 700), st.booleans())
def test_exact_counts_match_all_pairs(seed, dec, count, auto):
    rng = np.random.default_rng(seed)
    footprint = skies.disc(0, dec, 2, 256)
    patches, edges = make_patches(footprint, 3), Bins(2, 200, 9).edges
    a = skies.galaxies(footprint, count + 10, rng, weighted=True)
    b = a if auto else skies.galaxies(footprint, 300, rng, weighted=True)
    theta = np.arccos(np.clip(a.xyz @ b.xyz.T, -1, 1)) / reference.ARCMIN
    weight = np.outer(a.weights, b.weights)
    first, second = ((s.xyz @ patches.centres.T).argmax(axis=1) == 1 for s in (a, b))

    counts = count_pairs(a, b, patches, edges)
    for ours, share in [
        (counts.total, 1),
        (counts.within[1], np.outer(first, second)),
        (counts.ends[1], np.add.outer(first / 2, second / 2)),
    ]:
        np.testing.assert_allclose(
            ours, np.histogram(theta, edges, weights=weight * share)[0], atol=1e-6
        )


@pytest.fixture
def field(rng):
    footprint = skies.box(0, -30, 4, 3, 512)
    galaxies = skies.galaxies(footprint, 2000, rng, clustered=0.5, weighted=True)
    return galaxies, skies.galaxies(footprint, 6000, rng, weighted=True), make_patches(footprint, 8)


@pytest.mark.parametrize("counter", ["exact", "treecorr"])
def test_w_and_delete_one_match_the_reference(field, counter):
    (d, r, patches), bins = field, Bins(3, 100, 8)
    (result,) = measure_with_randoms(
        [(d, d, r, r)], patches, bins, jackknife="delete_one", counter=counter
    )

    def without(patch):
        kept = [s[(s.xyz @ patches.centres.T).argmax(axis=1) != patch] for s in (d, r)]
        return reference.points_w(*((s.xyz, s.weights) for s in kept), bins.edges)

    np.testing.assert_allclose(result.w, without(None), atol=1e-5)
    np.testing.assert_allclose(result.resamplings[3], without(3), atol=1e-5)


def test_match_weights_agree_with_treecorr(field):
    d, r, patches = field
    (result,) = measure_with_randoms([(d, d, r, r)], patches, Bins(3, 100, 8))
    data, randoms = (
        treecorr.Catalog(
            ra=s.angles[0],
            dec=s.angles[1],
            w=s.weights,
            ra_units="deg",
            dec_units="deg",
            patch=patches.of(s),
        )
        for s in (d, r)
    )
    dd, dr, rr = (
        treecorr.NNCorrelation(
            min_sep=3, max_sep=100, nbins=8, sep_units="arcmin", bin_slop=0, metric="Arc"
        )
        for _ in range(3)
    )
    dd.process(data)
    dr.process(data, randoms)
    rr.process(randoms)
    dd.calculateXi(rr=rr, dr=dr)
    covariance = dd.estimate_cov("jackknife", cross_patch_weight="match")
    np.testing.assert_allclose(result.error, np.sqrt(np.diag(covariance)), rtol=0.02)


def test_a_patch_without_galaxies_is_fine(field):
    d, r, patches = field
    d = d[patches.of(d) != 2]
    exact, theirs = (
        measure_with_randoms([(d, d, r, r)], patches, Bins(3, 100, 4), counter=c)[0]
        for c in ("exact", "treecorr")
    )
    np.testing.assert_allclose(exact.resamplings, theirs.resamplings, atol=1e-5)
