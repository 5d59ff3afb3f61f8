import numpy as np
import pytest
import reference
import skies
from scipy.spatial.distance import cdist

from wtheta.clustering.bins import Bins
from wtheta.clustering.fields import Correlation
from wtheta.clustering.map_engine import measure
from wtheta.clustering.point_engine import measure_with_randoms
from wtheta.selection.organised import OrganisedRandoms, Recipe
from wtheta.selection.som import Som, scaled, train_som
from wtheta.sky.maps import Selection
from wtheta.sky.patches import make_patches
from wtheta.sky.sample import Sample
from wtheta.sky.tracers import Tracers


@pytest.fixture
def survey(rng):
    """Stripes of seeing that cost distant galaxies more, and a tracer that does nothing."""
    footprint = skies.with_holes(skies.box(0, -30, 3, 2), rng)
    grid = footprint.resampled(1024)
    _, y, z = skies.centres(grid).T
    tracers = Tracers(grid, {"seeing": np.sin(500 * y), "dummy": np.cos(300 * z)})
    truth = Selection.normalised(grid, 1 + 0.4 * tracers.maps["seeing"] ** 3)
    near, far = (skies.galaxies(footprint, 4000, rng, selection=s) for s in (None, truth))
    z = np.r_[np.full(len(near), 0.1), np.full(len(far), 0.4)]
    galaxies = Sample.from_angles(*np.hstack([near.angles, far.angles]), columns={"z": z})
    return footprint, tracers, galaxies, truth


def trained(survey, **recipe):
    recipe = Recipe(
        ["seeing", "dummy"], **{"clusters": 25, "size": 15, "densities": "counted"} | recipe
    )
    return OrganisedRandoms.train(recipe, *survey[:2], np.random.default_rng(1))


def test_cells_map_to_their_clusters_on_a_map_that_is_not_square(rng):
    corners = np.array([[0, 0], [0, 1], [1, 0], [1, 1.0]])
    truth = rng.integers(4, size=3000)
    values = corners[truth] + rng.normal(0, 0.03, (3000, 2))
    som = train_som(values, (5, 14), rng)
    distance, cell = som.match(values)
    slow = cdist(scaled(values, som.limits), som.codebook.reshape(-1, 2))
    np.testing.assert_allclose(distance, slow.min(axis=1))
    cluster = som.clusters(4)[np.unravel_index(cell, (5, 14))]
    assert len(set(zip(truth, cluster, strict=True))) == len(set(cluster)) == 4


@pytest.mark.parametrize(("side", "tracers"), [(30, 2), (6, 9)])
def test_matching_is_the_same_by_tree_and_by_trying_all(rng, side, tracers):
    som = Som(np.array([[0], [1]]), rng.random((side, side, tracers)))
    values = rng.random((4000, tracers))
    np.testing.assert_array_equal(som.match(values)[1], cdist(values, som.vectors).argmin(axis=1))


def test_batch_training_is_repeatable_and_no_worse_than_minisom(rng):
    values = rng.standard_normal((5000, 3)) ** 3
    one, two, online = (
        train_som(values, (12, 12), np.random.default_rng(0), **options)
        for options in ({}, {"threads": 2}, {"training": "online"})
    )
    np.testing.assert_array_equal(one.codebook, two.codebook)
    assert one.match(values)[0].mean() <= online.match(values)[0].mean()


def test_an_outlier_does_not_flatten_a_tracer(rng):
    values = np.r_[rng.random((5000, 1)), [[1e6]]]
    assert train_som(values, (4, 4), rng).limits[1] < 1.1


def test_complete_linkage_joins_by_the_furthest_members():
    # Single linkage would chain the first four together.
    som = Som(np.array([[0], [1]]), np.array([[[0.0], [0.2], [0.45], [0.64], [0.95]]]))
    a, b, c, d, e = som.clusters(2)[0]
    assert a == b != c == d == e


@pytest.mark.parametrize("recipe", [{}, {"areas": "occupied"}, {"densities": "fitted"}])
def test_each_subsample_gets_its_own_selection(survey, recipe):
    _, _, galaxies, truth = survey
    model = trained(survey, **recipe)
    near, far = (
        model.select(galaxies[galaxies.columns["z"] == z], parent=galaxies) for z in (0.1, 0.4)
    )
    slopes = [
        np.polyfit(truth.values, s.values, 1, w=model.tracers.grid.values)[0] for s in (near, far)
    ]
    assert slopes == pytest.approx([0, 1], abs=0.25)


def test_cluster_density_is_count_over_area(survey):
    footprint, _, galaxies, _ = survey
    model = trained(survey)
    area = np.bincount(reference.lookup(model.cluster_map, skies.centres(footprint)).astype(int))
    labels = reference.lookup(model.cluster_map, galaxies.xyz).astype(int)
    expected = (np.bincount(labels) / area * area.sum() / len(galaxies))[labels]
    np.testing.assert_allclose(model.select(galaxies).at(galaxies.points), expected)


def test_unsmoothed_fine_cells_copy_the_galaxies_voids(survey):
    galaxies = survey[2]
    fine, smoothed = (
        trained(survey, areas="occupied", cell=2, smoothing=s).select(galaxies) for s in (0, 0.1)
    )
    np.testing.assert_array_equal(fine.values > 0, galaxies.counts(fine) > 0)
    assert (fine.values == 0).mean() > 0.2 > 0.01 > (smoothed.values == 0).mean()


def test_the_papers_recipe_reads_each_galaxys_own_values(survey, rng):
    galaxies = survey[2].with_columns(
        seeing=rng.choice([-1.0, 1.0], len(survey[2])), dummy=np.zeros(len(survey[2]))
    )
    assert len(np.unique(trained(survey, areas="occupied").labels(galaxies))) == 2


@pytest.mark.parametrize("densities", ["counted", "fitted"])
def test_a_users_randoms_set_the_areas(survey, rng, densities):
    footprint, _, galaxies, truth = survey
    far = galaxies[galaxies.columns["z"] == 0.4]
    randoms = skies.galaxies(footprint, 100_000, rng, selection=truth)
    selection = trained(survey, densities=densities).select(far, randoms=randoms)
    assert abs(np.polyfit(truth.values, selection.values, 1)[0]) < 0.25


def test_clones_cut_by_redshift_give_the_map_estimators_w(survey, rng):
    footprint, _, galaxies, _ = survey
    model, patches, bins = trained(survey), make_patches(footprint, 8), Bins(3, 30, 15)
    parent, points = np.hstack(list(model.clones(galaxies, 20, rng)))
    assert (np.bincount(parent) == 20).all()
    np.testing.assert_array_equal(model.cluster_map.at(points), model.labels(galaxies)[parent])

    wanted = galaxies.columns["z"] == 0.4
    far, clones = galaxies[wanted], Sample.from_points(points[wanted[parent]])
    (theirs,) = measure_with_randoms(
        [(far, far, clones, clones)], patches, bins, counter="treecorr"
    )
    (ours,) = measure(
        [Correlation.auto(far, model.select(far, parent=galaxies))], footprint, patches, bins
    )
    pairs = reference.pair_counts(far.xyz, far.weights, far.xyz, far.weights, bins.edges) / 2
    shot_noise = np.sqrt((2 / 20 + 1 / 20**2) / pairs)
    assert 0.5 < np.sqrt(np.mean(((theirs.w - ours.w) / shot_noise) ** 2)) < 1.6
