import inspect


def is_calibrated(analysis, setup):
    return setup == ANALYSES[analysis].correction and ANALYSES[analysis].calibration.mocks > 0


def trains_on_galaxies(setup):
    """The paper's recipe uses each galaxy's own tracer values, where it has them."""
    recipe = CONFIG.setups[setup]
    return recipe.needs_galaxies and set(recipe.tracers) & set(sources.own_columns(config))


def parent_catalogue(w):
    """The catalogue whose galaxies occupy the paper's cells.

    A calibrated set-up must treat a sample as it treats a mock, which has no parent.
    """
    occupied = CONFIG.setups[w.setup].needs_galaxies and w.analysis == "bright"
    return CATALOGUE if occupied and not is_calibrated(w.analysis, w.setup) else []


def source_tables(w):
    """The table that each sample was cut from."""
    if w.analysis == "bright":
        return [CONFIG.survey.catalogue for _ in CONFIG.samples]
    return [f"{OUT}/lrg/members/{name}.fits" for name, _, _ in CONFIG.lrg.bins.values()]


def source_settings(w):
    """Where those tables are in their files, and their columns of IDs and positions."""
    if w.analysis != "bright":
        return {"hdu": None, "columns": []}
    survey = CONFIG.survey
    return {"hdu": survey.hdu, "columns": [survey.id, [survey.ra, survey.dec]]}


def corrected(analysis, setup=None):
    """The inputs from which `Inputs.correction` opens a set-up; by default the analysis's own."""
    setup = setup or ANALYSES[analysis].correction
    return dict(
        tracers=TRACERS,
        model=SURVEY_MODEL.format(setup=setup),
        selection=SELECTION.format(analysis=analysis, setup=setup),
    )


def exports_of(analysis):
    files = expand(SELECTION, analysis=analysis, setup=CONFIG.corrections_of(analysis))
    if files and ANALYSES[analysis].clones:
        files.append(CLONES.format(analysis=analysis, setup=ANALYSES[analysis].correction))
    return files


def own_code(setup):
    """The file of a method from outside the package, which no digest covers."""
    outside = ":" in CONFIG.setups[setup].method
    return [inspect.getfile(CONFIG.setups[setup].kind)] if outside else []
