import numpy as np
import skies

from wtheta.selection.counted import CountedClusters
from wtheta.selection.recipe import Recipe
from wtheta.simulate.artificial import DEPLETION, artificial_tracers
from wtheta.validation.artificial import depletion_study, depletion_table


def test_a_som_finds_each_invented_function_and_none_in_the_dummies(rng):
    footprint = skies.box(0, -30, 12, 6, 1024)
    recipe = Recipe(list(DEPLETION), size=30, clusters=100, areas="occupied", cell=3.4, smoothing=0)
    model = CountedClusters.train(recipe, footprint, artificial_tracers(footprint, rng), rng)
    table = depletion_table(depletion_study(model, [footprint] * 3, 2, rng))
    assert np.abs(table["response"][~table["dummy"]] - 1).max() < 0.1
    assert np.abs(table["null_slope"][table["dummy"]]).max() < 0.02
