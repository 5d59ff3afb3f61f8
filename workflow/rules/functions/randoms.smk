def is_calibrated(analysis, setup):
    return setup == ANALYSES[analysis].correction and ANALYSES[analysis].calibration.mocks > 0


def trains_on_galaxies(setup):
    """The paper's recipe uses each galaxy's own tracer values, where it has them."""
    recipe = CONFIG.setups[setup]
    return recipe.areas == "occupied" and set(recipe.tracers) & set(sources.own_columns(config))


def parent_catalogue(w):
    """The catalogue whose galaxies occupy the paper's cells.

    A calibrated set-up must treat a sample as it treats a mock, which has no parent.
    """
    occupied = CONFIG.setups[w.setup].areas == "occupied" and w.analysis == "bright"
    return CATALOGUE if occupied and not is_calibrated(w.analysis, w.setup) else []


def source_tables(w):
    """The table that each sample was cut from."""
    if w.analysis == "bright":
        return [CONFIG.survey.catalogue for _ in CONFIG.samples]
    return [f"{OUT}/lrg/members/{name}.fits" for name, _, _ in CONFIG.lrg.bins.values()]
