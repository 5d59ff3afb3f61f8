import numpy as np
import pytest
import skies

from wtheta.selection.counted import CountedClusters
from wtheta.selection.recipe import Recipe
from wtheta.simulate.artificial import DEPLETION, artificial_tracers
from wtheta.validation.artificial import depletion_study, depletion_table


@pytest.mark.parametrize(("cell", "loss"), [(3.4, 0.1), (5, 0.2)])
def test_a_som_finds_each_invented_function_and_none_in_the_dummies(cell, loss, rng):
    """Cells that are coarser than the maps, as the paper's are, blur each cluster's area."""
    footprint = skies.box(0, -30, 12, 6, 1024)
    recipe = Recipe(
        list(DEPLETION), clusters=100, size=30, areas="occupied", cell=cell, smoothing=0
    )
    model = CountedClusters.train(recipe, footprint, artificial_tracers(footprint, rng), rng)
    table = depletion_table(depletion_study(model, [footprint] * 3, 2, rng))
    real = table[~table["dummy"]]
    assert np.abs(real["mapped_response"] - 1).max() < 0.1
    assert 1 - loss < real["response"].min() <= real["response"].max() < 1.1
    assert np.abs(table["null_slope"][table["dummy"]]).max() < 0.02
